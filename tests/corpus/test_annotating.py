import pandas as pd
import pytest

import graphphon as gp
from tests.helpers import column, imported, spoken, state, write


@pytest.fixture
def corpus(tmp_path):
    return imported(
        tmp_path, {f"{who}/x.TextGrid": spoken("Brno:B,R,N,OW1") for who in ("001", "1", "NA")}
    )


def test_keys_match_as_text_and_unmatched_ones_are_listed(corpus, tmp_path, caplog):
    table = "Speaker;Age;Height;code\n001;31;1,75;007\n1;NA;1,6;8\nNA;50;;9\n2;0;1;1\n1;NA;1,6;8"
    corpus.annotate("talker", write(tmp_path / "t.csv", table))
    found = corpus.nodes("Talker").table("age, height, code").astype(object).fillna("-")
    assert found.to_numpy().tolist() == [[31, 1.75, "007"], ["-", 1.6, "8"], [50, "-", "9"]]
    assert "No Talker matches 1 key" in caplog.text
    assert "1 duplicated row" in caplog.text


def test_any_node_type_takes_a_table(corpus):
    corpus.annotate("Word", pd.DataFrame({"word": ["BRNO"], "is_place": [True]}))
    corpus.annotate("Recording", pd.DataFrame({"recording": ["1/x"], "mic": ["head"]}))
    corpus.annotate("Syllable", corpus.nodes("Syllable").table("id, 2 * duration AS twice"))
    assert (
        column(corpus.tokens("word.is_place AND recording.mic = 'head'"), "syllable.twice")
        == [0.8] * 4
    )


def test_a_users_phone_features_come_first_and_syllables_follow(corpus):
    corpus.annotate(
        "Phone", pd.DataFrame({"phone": ["R"], "syllabic": [True], "manner": ["trill"]})
    )
    assert column(corpus.tokens("talker = '1'"), "phone.manner") == [
        "stop",
        "trill",
        "nasal",
        "vowel",
    ]
    assert column(corpus.nodes("WordToken"), "n_syllables") == [2] * 3
    corpus.remove_property("Phone", "syllabic")
    assert column(corpus.nodes("WordToken"), "n_syllables") == [1] * 3


def test_a_property_can_be_extended_replaced_and_removed(run, corpus, tmp_path):
    def annotate(rows, *options):
        return run(
            "annotate",
            corpus.path,
            "Talker",
            write(tmp_path / "t.csv", f"talker,age\n{rows}"),
            *options,
        )[0]

    assert annotate("001,30") is annotate("1,40.5") is None
    assert "--replace" in annotate("001,31")
    assert annotate("001,31\n1,", "--replace") is None
    assert column(corpus.nodes("Talker"), "age") == [31, None, None]
    assert run("annotate", corpus.path, "Talker", "--remove", "AGE")[0] is None
    assert "age" not in corpus.info()["properties"]["Talker"]


@pytest.mark.parametrize(
    ("node", "table", "message"),
    [
        ("Talker", "talker,age\n1,30\n1,31", "row 3.*again, with other values"),
        ("Talker", "talker,age\nx,30", "nothing in column talker names a Talker"),
        ("Talker", "who,age\n1,30", "--key"),
        ("Word", "word,frequency\nbrno,3", "already has frequency"),
        ("Talker", "talker\n1", "nothing to attach"),
    ],
)
def test_a_conflict_is_an_error_and_changes_nothing(corpus, tmp_path, node, table, message):
    before = state(corpus.path)
    with pytest.raises(gp.InputError, match=message):
        corpus.annotate(node, write(tmp_path / "t.csv", table))
    assert state(corpus.path) == before
