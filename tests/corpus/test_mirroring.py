"""After any change to a source, importing again gives what a fresh import gives."""

import shlex
import shutil
import uuid

import pandas as pd
import pytest

import graphphon as gp
from tests.helpers import column, graph_of, noise, spoken, state, write

TEXTS = {
    "ann/one": "tea:T,IY1 0.2 cat:K,AE1,T",
    "ann/two": "key:K,IY1 is:IH1,Z",
    "bob/one": "0.1 toe:T,OW1 sea:S,IY1",
    "bob/three": "0.3 cap:K,AE1,P top:T,AA1,P",
}


def grid(text):
    tiers = spoken(text)
    return {"words": tiers["words"], "narrow": tiers["phones"]}


def make_corpus(folder, *, with_audio=True):
    for seed, (name, text) in enumerate(TEXTS.items()):
        write(folder / f"c/{name}.TextGrid", grid(text))
        if with_audio:
            write(folder / f"c/{name}.wav", noise(1.5, seed=seed))
    return gp.import_corpus(folder / "c", folder / "s.gp", phone_tier="narrow")


@pytest.fixture
def corpus(tmp_path):
    return make_corpus(tmp_path)


def fresh(source, **options):
    return gp.import_corpus(source, source.parent / f"{uuid.uuid4()}.gp", **options)


def outline(corpus, paths="talker, recording, word, word.frequency, phone, start_time"):
    """Return the tokens and the count of every node type: quicker than the whole graph."""
    rows = corpus.tokens().table(paths).drop(columns="id", errors="ignore").to_dict("records")
    return sorted(map(str, rows)), corpus.info()["nodes"]


def rename(folder, old, new):
    for path in list(folder.glob(f"{old}.*")):
        (folder / new).parent.mkdir(exist_ok=True)
        path.rename(folder / f"{new}{path.suffix}")


def rename_source(folder):
    return folder.rename(folder.with_name("renamed"))


def rename_talker(folder):
    (folder / "ann").rename(folder / "anne")


def rename_and_edit(folder):
    rename(folder, "ann/one", "ann/first")
    write(folder / "ann/first.TextGrid", grid(TEXTS["ann/one"] + " a:AH0"))


def swap_names(folder):
    for old, new in (("one", "x"), ("two", "one"), ("x", "two")):
        rename(folder, f"ann/{old}", f"ann/{new}")


def move_to_another_talker(folder):
    rename(folder, "bob/three", "ann/three")


def rename_all(folder):
    rename_and_edit(folder)
    rename_talker(folder)
    return rename_source(folder)


@pytest.mark.parametrize(
    ("change", "with_audio"),
    [
        (rename_source, True),
        (rename_talker, True),
        (rename_and_edit, True),
        (swap_names, True),
        (move_to_another_talker, False),
        (rename_all, False),
    ],
)
def test_renames_and_moves_carry_a_users_work_over(tmp_path, change, with_audio):
    corpus = make_corpus(tmp_path, with_audio=with_audio)
    corpus.annotate("Token", corpus.tokens().table("id, label || word AS was"))
    corpus.annotate("Talker", pd.DataFrame({"talker": ["ann", "bob"], "age": [20, 70]}))
    n_tokens = len(corpus.tokens())

    source = change(tmp_path / "c") or tmp_path / "c"
    gp.import_corpus(source, corpus.path)
    assert len(corpus.tokens("was = label || word")) == n_tokens
    assert column(corpus.tokens("word = 'tea'"), "talker.age") == [20, 20]
    assert outline(corpus) == outline(fresh(source, phone_tier="narrow"))


def test_many_identical_files_that_are_renamed_each_keep_their_talker(tmp_path):
    for number in range(50):
        write(tmp_path / f"c/s{number % 2}/a{number}.TextGrid")
    corpus = gp.import_corpus(tmp_path / "c", tmp_path / "s.gp")
    before = corpus.tokens().table("id, talker")
    for number in range(50):
        rename(tmp_path / "c", f"s{number % 2}/a{number}", f"s{number % 2}/b{number}")
    gp.import_corpus(tmp_path / "c", corpus.path)
    assert corpus.tokens().table("id, talker").equals(before)


def test_a_store_that_was_copied_elsewhere_knows_its_source_and_options(corpus, tmp_path):
    copy = shutil.copytree(corpus.path, tmp_path / "else/where/s.gp")
    again = gp.import_corpus(tmp_path / "c", copy)
    assert column(again.tokens(), "id") == column(corpus.tokens(), "id")
    assert again.check()


def test_an_exported_store_is_completed_by_its_corpus_and_not_doubled(corpus, tmp_path, caplog):
    part = corpus.tokens("word IN ('tea', 'cap')")
    part.export(tmp_path / "part.gp", "store")
    gp.open(tmp_path / "part.gp").restructure(pause=0.16)
    assert "are not built again" in caplog.text
    whole = gp.import_corpus(tmp_path / "c", tmp_path / "part.gp", phone_tier="narrow")
    assert column(whole.tokens("word IN ('tea', 'cap')"), "id") == column(part, "id")
    assert outline(whole) == outline(corpus)


def test_a_deleted_file_goes_with_the_command_that_brings_it_back(corpus, tmp_path, run):
    before = outline(corpus)
    (tmp_path / "c/ann/two.TextGrid").unlink()
    kept = gp.import_corpus(tmp_path / "c", corpus.path, keep_missing=True)
    assert outline(kept) == before

    summary = str(gp.import_corpus(tmp_path / "c", corpus.path).last_import)
    assert "3 unchanged, 1 removed" in summary
    assert graph_of(corpus) == graph_of(fresh(tmp_path / "c", phone_tier="narrow"))
    assert run(*shlex.split(summary.partition("To undo this: graphphon ")[2]))[0] is None
    assert outline(corpus) == before


def test_a_file_deleted_from_a_moved_source_goes_too(corpus, tmp_path):
    (tmp_path / "c/ann/two.TextGrid").unlink()
    summary = gp.import_corpus(rename_source(tmp_path / "c"), corpus.path).last_import
    assert (summary.added, summary.removed) == (0, 1)


def test_importing_a_part_or_a_copy_of_a_part_removes_nothing_else(corpus, tmp_path):
    count = len(corpus.tokens())
    (tmp_path / "c/bob/one.TextGrid").unlink()
    gp.import_corpus(tmp_path / "c/ann", corpus.path)
    gp.import_corpus(shutil.copytree(tmp_path / "c/ann", tmp_path / "copy/ann"), corpus.path)
    assert len(corpus.tokens()) == count


def test_a_broken_file_that_is_skipped_is_not_taken_for_deleted(corpus, tmp_path):
    count = len(corpus.tokens())
    write(tmp_path / "c/ann/two.TextGrid", "broken")
    assert len(gp.import_corpus(tmp_path / "c", corpus.path, skip_bad=True).tokens()) == count


def test_the_import_stops_before_work_or_most_of_a_source_would_go(corpus, tmp_path):
    corpus.annotate("Token", corpus.tokens("word = 'key'").table("id, 'good' AS rating"))
    before = state(corpus.path)
    (tmp_path / "c/ann/two.TextGrid").unlink()
    with pytest.raises(gp.StoreError, match=r"Token K at 0.000 s in two: rating"):
        gp.import_corpus(tmp_path / "c", corpus.path)
    shutil.rmtree(tmp_path / "c/bob")
    with pytest.raises(gp.StoreError, match=r"3 of this source's 4 files.*--keep-missing"):
        gp.import_corpus(tmp_path / "c", corpus.path)
    assert state(corpus.path) == before
    assert gp.import_corpus(tmp_path / "c", corpus.path, replace=True).last_import.removed == 3


TABLE = """talker,audio,phone,start_time,end_time,f0,talker.age
ann,x.wav,t,0.1,0.2,200,20
ann,x.wav,k,0.3,0.4,210,20
bob,x.wav,t,0.5,0.6,100,70
bob,x.wav,k,0.7,0.8,110,70
"""


@pytest.mark.parametrize(
    ("old", "new"),
    [(",210,", ",,"), (",70", ","), ("bob", "rob"), ("talker.age", "talker.years"), ("f0", "F0hz")],
)
def test_a_table_that_was_edited_renamed_and_moved_is_mirrored(tmp_path, old, new):
    write(tmp_path / "a/x.wav", noise())
    corpus = gp.import_corpus(write(tmp_path / "a/t.csv", TABLE), tmp_path / "s.gp")
    ids = column(corpus.tokens(), "id"), column(corpus.nodes("Recording"), "id")
    (tmp_path / "a/t.csv").unlink()
    table = write(rename_source(tmp_path / "a") / "final.csv", TABLE.replace(old, new))
    gp.import_corpus(table, corpus.path)
    assert (column(corpus.tokens(), "id"), column(corpus.nodes("Recording"), "id")) == ids
    expected = fresh(table)
    assert outline(corpus, "*") == outline(expected, "*")
    talkers = [store.nodes("Talker").table("*").drop(columns="id") for store in (corpus, expected)]
    assert talkers[0].equals(talkers[1])


def test_an_edited_dataframe_is_mirrored_and_another_sitting_is_added(tmp_path):
    rows = pd.DataFrame({"talker": "ann", "word": ["tea", "key", "toe"], "f0": [200, 210, 220]})
    for version in (rows, edited := rows.assign(f0=[200, 210, 225]), edited.assign(F1=[1, 2, 3])):
        corpus = gp.import_corpus(version, tmp_path / "s.gp")
        assert column(corpus.tokens(), "f0") == version["f0"].tolist()
    assert len(gp.import_corpus(rows.assign(f0=[1, 2, 3]), corpus.path).tokens()) == 6


def test_a_table_that_lost_most_of_its_rows_stops_the_import(tmp_path):
    table = write(tmp_path / "t.csv", TABLE)
    gp.import_corpus(table, tmp_path / "s.gp")
    write(table, "\n".join(TABLE.splitlines()[:2]))
    with pytest.raises(gp.StoreError, match="3 of this source's 4 rows are gone"):
        gp.import_corpus(table, tmp_path / "s.gp")
    summary = gp.import_corpus(table, tmp_path / "s.gp", replace=True).last_import
    assert "Removed 3 tokens that the table has no longer. To undo" in str(summary)


def test_a_file_that_moves_after_its_audio_was_edited_keeps_its_tokens(corpus, tmp_path):
    ids = column(corpus.tokens(), "id")
    write(tmp_path / "c/ann/one.wav", noise(1.5, seed=0) / 2)
    rename(tmp_path / "c", "ann/one", "ann/session2/one")
    corpus = gp.import_corpus(tmp_path / "c", tmp_path / "s.gp")
    assert sorted(column(corpus.tokens(), "id")) == sorted(ids)


def test_a_table_saved_under_a_new_name_with_a_new_column_is_not_doubled(tmp_path):
    first = write(tmp_path / "t.csv", "talker,word,f0\nann,tea,200\nann,key,210\nann,toe,220")
    second = "talker,note,word,f0\nann,ok,tea,200\nann,ok,key,210\nann,creak,toe,110"
    gp.import_corpus(first, tmp_path / "s.gp")
    corpus = gp.import_corpus(write(tmp_path / "checked.csv", second), tmp_path / "s.gp")
    assert column(corpus.tokens(), "f0") == [200, 210, 110]
