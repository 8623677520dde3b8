"""Subsets, properties and corrections follow their nodes, or the step stops."""

import pytest

import graphphon as gp
from tests.helpers import TIERS, column, imported, noise, spoken, state, write


def import_again(corpus, tiers, **options):
    write(corpus.path.parent / "corpus/a/x.TextGrid", tiers)
    gp.import_corpus(corpus.path.parent / "corpus", corpus.path, **options)


def mark_all(corpus, *nodes):
    for node in nodes:
        corpus.nodes(node).save("kept")
        corpus.annotate(node, corpus.nodes(node).table("id, id AS remark"))


def test_work_on_every_kind_of_node_follows_a_small_move(tmp_path):
    tiers = TIERS | {"task": [(0.2, 0.7, "reading")]}
    corpus = imported(tmp_path, {"a/x.TextGrid": tiers})
    nodes = ("Token", "WordToken", "Syllable", "Utterance", "Annotation")
    mark_all(corpus, *nodes)
    moved = {
        name: [(start and start + 0.02, end + 0.02, label) for start, end, label in rows]
        for name, rows in tiers.items()
    }
    import_again(corpus, moved)
    assert column(corpus.tokens(), "start_time")[0] == pytest.approx(0.22)
    for node in nodes:
        assert len(corpus.nodes(node, "kept AND remark = id")) == len(corpus.nodes(node)), node


def test_work_does_not_pass_to_the_same_phone_of_another_word(tmp_path):
    corpus = imported(tmp_path, {"a/x.TextGrid": spoken("tea:T,IY1 toe:T,OW1")})
    corpus.tokens("word = 'tea' AND phone = 'T'").save("odd")
    before = state(corpus.path)
    with pytest.raises(gp.StoreError, match=r"Token T at 0.000 s in x: the subset odd"):
        import_again(corpus, spoken("0.01 toe:T,OW1"))
    assert state(corpus.path) == before
    import_again(corpus, spoken("0.01 toe:T,OW1"), replace=True)
    assert not len(corpus.tokens("odd"))


def test_a_tables_row_is_followed_too(tmp_path):
    table = "talker,phone,audio,start_time,end_time\nann,T,x.wav,0.1,{}\nann,T,x.wav,0.5,0.6\n"
    corpus = imported(tmp_path, {"t.csv": table.format(0.2), "x.wav": noise()}, "t.csv")
    corpus.tokens("start_time < 0.3").save("odd")
    gp.import_corpus(write(corpus.path.parent / "corpus/t.csv", table.format(0.201)), corpus.path)
    assert column(corpus.tokens("odd"), "end_time") == [0.201]


def test_utterances_hand_their_work_down_when_split_or_joined(tmp_path):
    corpus = imported(tmp_path, {"a/x.TextGrid": spoken("a:AH0 0.1 b:B,IY1 0.5 c:S,IY1")})
    first = corpus.nodes("Utterance", "position = 1")
    first.save("noisy")
    corpus.annotate("Utterance", first.table("id, 'list' AS task"))
    for pause in (0.05, 0.15):
        corpus.restructure(pause=pause)
        assert column(corpus.nodes("WordToken", "utterance.noisy"), "word") == ["a", "b"]
        assert column(corpus.nodes("WordToken"), "utterance.task") == ["list", "list", None]
    with pytest.raises(gp.StoreError, match=r"at 0.000 s in x: the subset noisy\n"):
        corpus.restructure(pause=1)
    corpus.remove_property("Utterance", "noisy")
    corpus.annotate(
        "Utterance", corpus.nodes("Utterance", "position = 2").table("id, 'talk' AS task")
    )
    with pytest.raises(gp.StoreError, match="in x: task"):
        corpus.restructure(pause=1)
    assert corpus.check()


def test_a_syllable_is_followed_by_its_nucleus(tmp_path):
    corpus = imported(tmp_path, {"a/x.TextGrid": spoken("astray:AH0,S,T,R,EY1")})
    mark_all(corpus, "Syllable")
    corpus.restructure(onsets=["S T R"])
    assert corpus.nodes("Syllable", "kept AND remark = id").table("n_phones").n_phones.tolist() == [
        1,
        4,
    ]


def test_a_property_of_a_detected_landmark_outlives_a_new_detection(unmarked):
    stops = unmarked.tokens("phone = 'T' AND word_initial AND recording = 's01_01'")
    stops.detect_landmarks()
    unmarked.annotate("Landmark", stops.table("A.id AS id, 'creaky' AS remark"))
    grid, end = unmarked.path.parent / "corpus/s01/s01_01.TextGrid", column(stops, "end_time")[0]
    grid.write_text(grid.read_text().replace(repr(end), repr(round(end + 0.001, 4))))
    gp.import_corpus(grid.parents[1], unmarked.path)
    assert column(stops, "A")[0] is None
    stops.detect_landmarks()
    assert stops.table("A, A.remark").notna().all(axis=None)
