import pytest

import graphphon as gp
from graphphon.readers.talker_layout import guess_rules
from graphphon.readers.tier_names import Heading, meanings_of
from tests.helpers import TIERS, column, imported, spoken, write


def guessed(root, paths):
    files = [((root / path).parent, (root / path).name) for path in paths.split()]
    stems = {}
    for folder, stem in files:
        stems.setdefault(str(folder), []).append(stem)
    rules = guess_rules(str(root), stems)
    if not all(rules.values()):
        return None
    return " ".join(rules[str(folder)].talker(str(folder), stem) for folder, stem in files)


@pytest.mark.parametrize(
    ("paths", "talkers"),
    [
        ("19/198/19-198-1 19/227/19-227-1 26/495/26-495-1", "19 19 26"),
        ("ann/reading/a ann/interview/a bob/reading/a bob/interview/a", "ann ann bob bob"),
        ("reading/ann/a interview/ann/a reading/bob/a", "ann ann bob"),
        ("s01/frog/a s01/pear/a s02/frog/a", "s01 s01 s02"),
        ("young/ann/a young/bob/a old/cat/a", "ann bob cat"),
        ("data/ann/a data/bob/a", "ann bob"),
        ("young/s1_a young/s1_b young/s2_a old/s3_a", "s1 s1 s2 s3"),
        ("reading/s1_a reading/s2_a interview/s1_a", "s1 s2 s1"),
        ("ann/tea_1 ann/key_1 bob/tea_1 bob/key_1", "ann ann bob bob"),
        ("ann/s1_a ann/s2_a bob/s1_a bob/s2_a", "ann ann bob bob"),
        ("ces/a run/a Post/session1/a", "ces run Post"),
        ("male/a female/a", "male female"),
        ("ann/frog/a ann/pear/a bob/frog/a bob/pear/a", None),
        ("ann/frog/frog_1 ann/pear/pear_1 bob/frog/frog_1", None),
        ("cork/ann/a cork/bob/a derry/cat/a", None),
        ("cork/ann_1 cork/bob_1 derry/cat_1", None),
        ("male/ann male/bob female/cat", None),
        ("s01 s02 s03", "s01 s02 s03"),
        ("clear/s1_a clear/s2_a casual/s1_a", "s1 s2 s1"),
        ("reading/p01 reading/p02 interview/p01", "p01 p02 p01"),
        ("ann/2020-01-01/a ann/2020-02-01/a bob/2020-01-03/a", "ann ann bob"),
        ("ann/a1-ann ann/a2-ann bob/a3-bob bob/a4-ann", "ann ann bob bob"),
        ("ann/s1/a ann/s2/a bob/s1/a bob/s2/a", None),
        ("F/s01 F/s02 M/s03", None),
        ("quiet/s01_a quiet/s02_a noise/s01_a noise/s02_a", None),
        ("reading/ann reading/bob interview/ann interview/bob", None),
        ("wordlist_s01 wordlist_s02 passage_s01", None),
    ],
)
def test_a_layout_gives_its_talkers_or_is_known_to_be_ambiguous(tmp_path, paths, talkers):
    assert guessed(tmp_path, paths) == talkers


def test_an_ambiguous_layout_stops_and_shows_what_each_choice_gives(tmp_path):
    names = ("ann/frog", "ann/pear", "bob/frog")
    files = {f"{name}/x.TextGrid": TIERS for name in names}
    with pytest.raises(gp.InputError, match=r"folder:1 +2 talkers: ann and bob\n.*frog and pear"):
        imported(tmp_path, files)
    corpus = imported(tmp_path, files, talker="folder:1")
    assert column(corpus.nodes("Utterance"), "talker") == ["ann", "ann", "bob"]

    named = {f"Cat - {name}": rows for name, rows in TIERS.items()}
    assert imported(tmp_path, dict.fromkeys(files, named)).last_import.talkers == ["Cat"]


def interview():
    return {
        f"{who} - {name}": rows
        for who in ("Speaker1", "Speaker2")
        for name, rows in spoken("tea:T,IY1").items()
    }


def test_a_rule_tells_apart_people_whose_tiers_share_a_name(tmp_path):
    files = {"int1.TextGrid": interview(), "int2.TextGrid": interview()}
    with pytest.raises(gp.InputError, match=r"Speaker1 and Speaker2(.|\n)*--talker file"):
        imported(tmp_path, files)
    talkers = imported(tmp_path, files, talker="file").last_import.talkers
    assert talkers == ["int1/Speaker1", "int1/Speaker2", "int2/Speaker1", "int2/Speaker2"]
    assert imported(tmp_path, files, talker="tier").last_import.talkers == ["Speaker1", "Speaker2"]


def test_a_second_interview_that_comes_later_is_not_merged_into_the_first(tmp_path):
    write(tmp_path / "c/int1.TextGrid", interview())
    gp.import_corpus(tmp_path / "c", tmp_path / "s.gp")
    write(tmp_path / "c/int2.TextGrid", interview())
    with pytest.raises(gp.InputError, match="may not be the same people"):
        gp.import_corpus(tmp_path / "c", tmp_path / "s.gp")


def test_a_rule_for_talkers_is_refused_for_a_table(tmp_path):
    with pytest.raises(gp.InputError, match="--talker does not apply"):
        imported(tmp_path, {"t.csv": "talker,f0\na,100"}, "t.csv", talker="file")


def meanings(names, phone_tier=None):
    headings = tuple(Heading(name, False, None) for name in names)
    return [found[:3] for found in meanings_of(headings, None, phone_tier, None, None)]


@pytest.mark.parametrize(
    "form",
    ["{0} - {1}", "{1} - {0}", "{1}@{0}", "{0} {1}", "{1} {0}", "{0}_{1}", "{1}_{0}", "{0}-{1}"],
)
def test_every_spelling_of_a_talkers_tier_gives_its_owner(form):
    roles = {"words": "word", "phones": "phone", "pos": None}
    names = [form.format(who, tier) for who in ("Ann", "Bo") for tier in roles]
    assert meanings(names) == [(t, who, role) for who in ("Ann", "Bo") for t, role in roles.items()]


@pytest.mark.parametrize(
    "form", ["{0} – {1}", "{0}|{1}", "{0}@{1}", "{0}{1}", "{1}{0}", "{0} - {1}"]
)
@pytest.mark.parametrize("talkers", [("Ann", "Bo"), ("CHI", "MOT")])
def test_rarer_spellings_and_a_talker_named_like_a_tier(form, talkers):
    roles = {"Words": "word", "Phones": "phone"}
    names = [form.format(who, tier) for who in talkers for tier in roles]
    assert meanings(names) == [(t, who, role) for who in talkers for t, role in roles.items()]


def test_a_tier_that_is_only_named_after_words_is_nobodys():
    assert meanings(["words", "word_class", "phone notes"])[1:] == [
        ("word_class", None, None),
        ("phone notes", None, None),
    ]
    assert meanings(["mfa_words", "mfa_phones"]) == [
        ("words", None, "word"),
        ("phones", None, "phone"),
    ]
    with pytest.raises(gp.InputError, match="no tier is named like"):
        meanings(["word_class", "word_gloss"])


def test_the_first_of_several_tier_names_that_a_file_has_is_taken():
    roles = [role for _, _, role in meanings(["phones", "Broad", "Narrow"], "Narrow,Broad")]
    assert roles == [None, None, "phone"]


@pytest.mark.parametrize("phone_tier", ["Narrow", "phones,phone,Narrow"])
def test_a_phone_tier_may_have_another_name_in_some_files(tmp_path, phone_tier):
    tiers = spoken("tea:T,IY1")
    files = {
        f"s1/{name}_.TextGrid": {"words": tiers["words"], name: tiers["phones"]}
        for name in ("phones", "phone", "Narrow")
    }
    assert len(imported(tmp_path, files, phone_tier=phone_tier).tokens()) == 6


@pytest.mark.parametrize("word_tier", [None, "A"])
def test_utterances_are_never_taken_for_words(tmp_path, word_tier):
    tiers = {"A": [(0.0, 1.0, "a cup of tea")], "B": [(1.0, 2.0, "yes")]}
    with pytest.raises(gp.InputError, match=r"hold utterances.*graphphon align"):
        imported(tmp_path, {"x.TextGrid": tiers}, word_tier=word_tier)


@pytest.mark.parametrize("names", [["words1", "phones1"], ["WordLevel", "PhoneLevel"]])
def test_a_lone_number_or_a_word_for_tier_names_no_talker(names):
    assert [row[1:] for row in meanings(names)] == [(None, "word"), (None, "phone")]
