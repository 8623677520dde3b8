import pytest

from graphphon.aligning.speech_tiers import speech_tiers
from graphphon.aligning.words import words_of
from graphphon.errors import InputError
from graphphon.readers.tier import Tier

KNOWN = {"a", "cup", "don't", "'em", "em", "goin'", "u.s.", "test", "run", "no", "uh-huh"}


def look_up(word):
    return ((word.upper(),),) if word in KNOWN else ()


@pytest.mark.parametrize(
    ("text", "known", "unknown"),
    [
        ("“A cup,” -- no…NO!\r\n", ["a", "cup", "no", "no"], []),
        ("Don’t 'em goin', 'no' U.S., no.", ["don't", "'em", "goin'", "no", "u.s.", "no"], []),
        ("uh-huh, test-run (a cup)", ["uh-huh", "test-run", "a", "cup"], []),
        ("cup- 1,500 café & test-zz", [], ["cup-", "1,500", "café", "&", "test-zz"]),
        ("a [clears\nthroat] <sil> ((no idea))", ["a"], ["[clears throat]", "((no idea))"]),
    ],
)
def test_text_as_people_type_it_becomes_words(text, known, unknown):
    words = words_of(text, look_up)
    assert [word.text for word in words if word.pronunciations] == known
    assert [word.text for word in words if not word.pronunciations] == unknown


def tiers(*names):
    return [Tier.from_rows(name, [(at, at + 1, "a cup")]) for at, name in enumerate(names)]


@pytest.mark.parametrize(
    ("names", "wanted", "talkers"),
    [
        (["Ann", "Bo", "notes"], [], {"Ann": "Ann", "Bo": "Bo"}),
        (["Utterances", "syntax"], [], {"Utterances": None}),
        (["tx@Ann", "ft@Ann", "Bo - text"], [], {"tx@Ann": "Ann", "Bo - text": "Bo"}),
        (["Ann", "Interviewer"], ["ann"], {"Ann": "Ann"}),
        (["said@Ann", "en@Ann", "said@Bo"], ["said"], {"said@Ann": "Ann", "said@Bo": "Bo"}),
    ],
)
def test_tiers_of_speech_are_told_from_others(names, wanted, talkers):
    assert {tier.name: tier.talker for tier in speech_tiers(tiers(*names), wanted)} == talkers


def test_a_translation_is_not_taken_for_a_second_talker():
    (english,) = tiers("English")
    with pytest.raises(InputError, match="both 'English' and 'German' could hold one talker's"):
        speech_tiers([english, english._replace(name="German")], [])
