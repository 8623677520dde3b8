import numpy as np
import pytest

import graphphon as gp
from tests.helpers import column, imported, spoken


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    ann = spoken("Stop:S,T,AA1,P it:IH0,T 0.3 top:T,AA1,P")
    ann["style"] = [(0.0, 0.42, "read"), (0.9, 1.2, "chat")]
    ann["tone"] = [(0.25, "H*")]
    files = {"001/a.TextGrid": ann, "1/a.TextGrid": spoken("it's:IH1,T,S top:T,AA1,P")}
    corpus = imported(
        tmp_path_factory.mktemp("q"), files | {"t.csv": "talker,group,age\n001,x,30\n1,y,\n"}
    )
    corpus.annotate("Talker", corpus.path.parent / "corpus" / "t.csv")
    return corpus


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("phone = 'T' AND word_initial AND next.phone.is_vowel", ["top", "top"]),
        ("phone = 'T' AND talker.group = 'y'", ["it's", "top"]),
        ("next.next.next.next.word.text = 'it' AND PHONE.Symbol = 'S'", ["stop"]),
        ("word = 'STOP' AND position = 1", ["stop"]),
        ("word = 'it''s' AND word_final", ["it's"]),
        ("word ~ '^s.*p$' AND syllable.nucleus.id = id", ["stop"]),
        ("word_final AND annotation.style = 'read'", ["stop"]),
        ("annotation.tone = 'H*'", ["stop"]),
        ("word_initial AND duration >= 0.1 AND talker = '1'", ["it's", "top"]),
    ],
)
def test_paths_select(corpus, condition, expected):
    assert column(corpus.tokens(condition), "word") == expected


@pytest.mark.parametrize(
    "condition",
    [
        "prev.phone != 'S'",
        "NOT prev.phone = 'S'",
        "prev.phone NOT IN ('S', 'Q')",
        "prev.phone NOT LIKE 'S%'",
        "prev.phone !~ 'S'",
        "NOT (prev.phone = 'S' AND prev.duration > 0)",
    ],
)
def test_a_missing_value_is_unequal_to_everything(corpus, condition):
    after_no_s = corpus.tokens(f"phone = 'T' AND talker = '001' AND {condition}")
    assert column(after_no_s, "word") == ["it", "top"]


def test_values_are_parameters_of_any_kind(corpus):
    assert len(corpus.tokens("word = $w", w="x' OR true --")) == 0
    assert len(corpus.tokens("word IN $w", w={"Top", "it"})) == 8
    assert len(corpus.tokens("word NOT IN $w", w=[])) == len(corpus.tokens())
    assert len(corpus.tokens("position IN $p", p=np.arange(4, 400))) == 1
    assert len(corpus.tokens("word = $w", w="top").where("talker = $w", w="1")) == 3


def test_columns_are_named_by_path_and_aggregates_group(corpus):
    table = corpus.tokens().table("talker.group, count(*) AS n", "max(talker.age)", "sum(position)")
    assert table.to_dict("list") == {
        "talker.group": ["x", "y"],
        "n": [9, 6],
        "max(talker.age)": [30, None],
        "sum(position)": [19, 12],
    }


def test_only_the_tables_named_are_joined(corpus):
    assert "JOIN" not in sql_of(corpus.tokens("duration > 0 AND next IS NOT NULL"), "talker.id")
    assert sql_of(corpus.tokens("phone.voiced"), "phone, phone.ipa").count("JOIN") == 1


@pytest.mark.parametrize(
    ("node", "condition", "path", "expected"),
    [
        ("WordToken", "any(tokens.phone = 'S')", "word", ["stop", "it's"]),
        ("WordToken", "all(NOT tokens.phone.voiced OR tokens.stress = 0)", "word", ["it"]),
        ("Word", "count(DISTINCT word_tokens.talker) >= 2", "text", ["top"]),
        ("Talker", "any(count(word_tokens.tokens) > 3)", "name", ["001"]),
        ("Talker", "count(tokens) FILTER (tokens.phone = 'T') = 2", "name", ["1"]),
        ("Token", "count(word_token.tokens) = 2", "phone", ["IH", "T"]),
        ("WordToken", "any(tokens.phone = next.first_token.phone)", "word", ["it's"]),
        ("Word", "any(neighbors.contrast = '/S')", "text", ["it", "top"]),
    ],
)
def test_aggregates_range_over_to_many_relations(corpus, node, condition, path, expected):
    assert sorted(column(corpus.nodes(node, condition), path)) == sorted(expected)


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("talker.grup = 'x'", "Did you mean talker.group"),
        ("is_vowel", "Did you mean phone.is_vowel"),
        ('phone = "T"', "single quotes: 'T'"),
        ("talker IN (1, 2)", r"talker IN \('1', '2'\)"),
        ("1 = talker", "talker = '1'"),
        ("talker BETWEEN 1 AND 2", "is text"),
        ("duration > '0.1'", "is a number"),
        ("AC > 0", "no Token in this corpus has a value for AC"),
        ("vot > 0", "--vot-tier"),
        ("edit = 'match'", "--dictionary"),
        ("annotation.styl = 'x'", "Did you mean style"),
        ("phone = 'T", "quote is not closed"),
        ("phone = ", "cannot read"),
        ("phone = 'T' word_initial", "AND"),
        ("phone", "not true or false"),
        ("", "empty"),
        ("phone = $p", r"no value was given for \$p"),
        ("word_token.tokens.phone = 'T'", "leads to many"),
        ("count(*) > 1", "needs a to-many path"),
        ("true); DROP TABLE x; (true", "not one expression"),
        ("id IN (SELECT 1 FROM read_text('x'))", "not one expression"),
    ],
)
def test_a_wrong_selection_says_how_to_put_it_right(corpus, condition, message):
    with pytest.raises(gp.QueryError, match=message):
        corpus.tokens(condition)


def test_wrong_parameters_and_columns_are_errors_too(corpus):
    with pytest.raises(gp.QueryError, match="is text"):
        corpus.tokens("talker IN $t", t=[1, 2])
    with pytest.raises(gp.QueryError, match="nothing uses"):
        corpus.tokens(phone="T")
    with pytest.raises(gp.QueryError, match="needs a comma"):
        corpus.tokens().table("talker word")
    with pytest.raises(gp.QueryError, match="cannot be run"):
        corpus.tokens().table("no_such_function(duration)")
    with pytest.raises(gp.QueryError, match="Did you mean Token"):
        corpus.nodes("Tokens")


def sql_of(selection, columns):
    return selection.explain(columns).partition("\n\n")[0]


def test_a_wildcard_beyond_any_integer_is_refused(study):
    with pytest.raises(gp.QueryError, match="a sequence may have"):
        study.sequences("phone = 'T'", "*{0,99999999999999999999}")


def test_a_path_that_is_not_measured_yet_names_its_measure(study):
    with pytest.raises(gp.QueryError, match="measure STORE formants"):
        study.tokens("F1 > 500")


def test_every_way_to_compare_text_with_a_word_ignores_case(study):
    right = study.tokens("word = 'tea'").ids().tolist()
    for condition in (
        "word = ('Tea')",
        "word = ANY(['Tea'])",
        "regexp_matches(word, '^Tea$')",
        "regexp_full_match(word, 'TEA') AND NOT regexp_matches(word, '\\W')",
        "starts_with(word, 'TE') AND ends_with(word, 'EA') AND contains(word, 'E')",
    ):
        assert study.tokens(condition).ids().tolist() == right != [], condition
    assert study.tokens("regexp_matches(word, $p)", p="^Tea$").ids().tolist() == right


def test_all_is_not_true_of_a_set_that_the_path_does_not_reach(study):
    assert not len(study.tokens("all(next.word_token.tokens.phone = 'ZZ')"))
    holds = study.tokens("all(next.word_token.tokens.duration > 0)")
    assert len(holds) == len(study.tokens("next IS NOT NULL"))
