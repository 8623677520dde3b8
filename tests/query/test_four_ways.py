"""One question through a selection, SQL, Cypher and a walk over the exported graph."""

import sys

import pandas as pd
import pytest

import graphphon as gp
from graphphon.studies.synthetic import write_synthetic_corpus
from tests.helpers import column, imported, spoken, state


@pytest.fixture(params=["an4", 1, 2])
def corpus(request, tmp_path):
    if request.param == "an4":
        return request.getfixturevalue("an4")
    write_synthetic_corpus(
        tmp_path / "c", n_talkers=3, repetitions=1, sample_rate=8000, seed=request.param
    )
    return gp.import_corpus(tmp_path / "c", tmp_path / "s.gp", vot_tier="vot")


def rows(frame):
    return sorted(map(tuple, frame.to_numpy().tolist()))


def test_four_ways_give_the_same_rows(corpus):
    graph = corpus.tokens().subgraph().to_networkx()
    tokens = [node for node, kind in graph.nodes(data="node_type") if kind == "Token"]

    def along(node, edge):
        ends = (end for _, end, kind in graph.out_edges(node, data="edge_type") if kind == edge)
        return next(ends, None)

    def of(node, edge, name):
        return node and graph.nodes[along(node, edge)][name]

    walked = sorted(
        (t, of(t, "IN_WORD", "text"), of(t, "SPOKEN_BY", "name"), graph.nodes[t]["duration"])
        for t in tokens
        if of(t, "INSTANCE_OF", "manner") == "stop"
        and graph.nodes[t]["word_initial"]
        and of(along(t, "NEXT"), "INSTANCE_OF", "is_vowel")
    )
    stops = corpus.tokens("phone.manner = 'stop' AND word_initial AND next.phone.is_vowel")
    assert len(walked) > 100
    assert walked == rows(stops.table("id, word, talker, duration"))
    assert walked == rows(
        corpus.sql(
            """SELECT t.id, w.text, s.name, t.duration FROM Token t
            JOIN Phone p ON p.id = t.phone_id JOIN Word w ON w.id = t.word_id
            JOIN Talker s ON s.id = t.talker_id JOIN NEXT e ON e.source = t.id
            JOIN Token n ON n.id = e.target JOIN Phone v ON v.id = n.phone_id
            WHERE p.manner = $manner AND t.word_initial AND v.is_vowel""",
            manner="stop",
        )
    )
    assert walked == rows(
        corpus.cypher(
            """MATCH (p:Phone {manner: $manner})<-[:INSTANCE_OF]-(t:Token)-[:NEXT]->(:Token)
            -[:INSTANCE_OF]->(v:Phone), (t)-[:IN_WORD]->(w:Word), (t)-[:SPOKEN_BY]->(s:Talker)
            WHERE t.word_initial AND v.is_vowel RETURN t.id, w.text, s.name, t.duration""",
            manner="stop",
        )
    )
    gaps = "MATCH (t:Token) WHERE t.gap_after IS NULL RETURN t.id"
    assert rows(corpus.cypher(gaps)) == rows(corpus.tokens("gap_after IS NULL").table("id"))


def test_cypher_follows_the_store_and_neither_language_can_write(study, tmp_path):
    landmarks = "MATCH (t:Token)-[:HAS_LANDMARK]->(l:Landmark {kind: 'A'}) RETURN max(t.vot)"
    assert study.cypher(landmarks).iloc[0, 0] == column(study.tokens(), "max(vot)")[0]
    study.annotate("Talker", pd.DataFrame({"talker": ["s01"], "my.note": ["'; DROP ʃ"]}))
    assert rows(study.cypher("MATCH (t:Talker {name: 's01'}) RETURN t.`my.note`;")) == [
        ("'; DROP ʃ",)
    ]

    before, out = state(study.path), (study.path / "out.csv").as_posix()
    for statement in (
        f"COPY (SELECT 1) TO '{out}'",
        "SELECT 1; SELECT 2",
        "DROP VIEW Token",
        f"ATTACH '{out}'",
        f"FROM enable_logging(storage = 'file', storage_path = '{out}')",
        f"FROM '{(study.path.parent / 'corpus/talkers.csv').as_posix()}'",
        "SELEC 1",
    ):
        with pytest.raises(gp.QueryError):
            study.sql(statement)
    for statement in (
        f"COPY (MATCH (t:Talker) RETURN t.name) TO '{out}'",
        f"RETURN 1; EXPORT DATABASE '{out}'",
        f"RETURN 1 /* ' */; COPY (RETURN 1) TO '{out}' /* ' */",
        f"WITH 1 AS x LOAD FROM '{out}' RETURN *",
        "MATCH (t:Talker) DETACH DELETE t",
        "MATCH (t:Talker) SET t.name = 'x'",
    ):
        with pytest.raises(gp.QueryError, match="read-only"):
            study.cypher(statement)
    assert state(study.path) == before


def test_without_the_extra_the_error_says_what_to_install(study, monkeypatch):
    monkeypatch.setitem(sys.modules, "ladybug", None)
    with pytest.raises(gp.QueryError, match=r"\[cypher\]"):
        study.cypher("RETURN 1")


def test_sequences_give_spans_or_one_member(run, tmp_path):
    corpus = imported(tmp_path, {"x.TextGrid": spoken("a:AH b:B c:K a:AH 0.3 c:K a:AH c:K")})
    matches = corpus.sequences("word = $w", "*{0,1}", "word = 'c'", nodes="WordToken", w="A")
    assert rows(matches.table()[["labels", "start_time", "duration"]]) == [
        ("a b c", 0, 0.3),
        ("a c", 0.8, 0.2),
    ]
    assert column(matches.member(2), "word") == ["b"]
    assert column(matches.member(3), "start_time") == [0.2, 0.9]
    assert len(corpus.sequences("phone = 'AH'", "*")) == 2
    steps = "--step", "phone = 'K'", "--step", "*", "--member", "2", "--select", "start_time"
    assert run("query", corpus.path, *steps)[1] == "start_time\n0.3\n0.8\n"
    with pytest.raises(gp.QueryError, match="1 to 24 nodes"):
        corpus.sequences("*{0,99}")


def test_samples_are_seeded_and_subsets_are_kept(study):
    vowels = study.tokens("phone.is_vowel")
    drawn = vowels.sample(4, by="talker", seed=1)
    assert column(drawn, "id") == column(vowels.sample(4, by="talker", seed=1), "id")
    assert column(drawn, "id") != column(vowels.sample(4, by="talker", seed=2), "id")
    drawn.save("checked")
    assert (
        gp.open(study.path).tokens("checked").table("talker, count(*) AS n").n.tolist() == [4] * 5
    )
    assert len(vowels.where("checked = false")) == len(vowels) - 20
    with pytest.raises(gp.StoreError, match="cannot name a subset"):
        drawn.save("duration")
    study.remove_property("Token", "checked")
    assert "checked" not in study.info()["properties"]["Token"]
    assert "LEFT JOIN" in vowels.explain()


def test_a_result_too_large_is_refused_with_its_size_but_can_be_streamed(
    study, tmp_path, monkeypatch
):
    monkeypatch.setattr("graphphon.parallel.memory._ALWAYS_FITS", 0)
    monkeypatch.setattr("graphphon.parallel.memory.memory_budget", lambda: 10_000)
    with pytest.raises(gp.QueryError, match=f"{len(study.tokens()):,} rows would take"):
        study.tokens().table()
    with pytest.raises(gp.QueryError, match="GB of memory"):
        study.sql("FROM Token, Word")
    study.tokens().write(tmp_path / "all.csv")
    assert len(pd.read_csv(tmp_path / "all.csv")) == len(study.tokens())
