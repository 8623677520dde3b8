from collections import Counter

import pytest

from graphphon.phones.choosing import choose_phone_set, phone_sets_of_files
from graphphon.phones.labels import is_pause, word_text
from graphphon.phones.phone_set import PhoneSet


def readings(text):
    phone_set = choose_phone_set(Counter(text.split()))
    return [phone_set.read(label) for label in text.split()]


@pytest.mark.parametrize("stray", ["?", "t", "tq", "T?", "T_cl", "ns", "xx", "AO1R"])
@pytest.mark.parametrize("labels", ["T IY1 K IY1 P EH1", "T K P"])
def test_a_stray_label_does_not_change_the_alphabet(labels, stray):
    assert readings(f"{labels} {stray}")[0].features.ipa == "t"


@pytest.mark.parametrize(
    ("labels", "name", "sounds"),
    [
        ("d 1 n 5 b 4 s $ J _ {", "disc", "d eɪ n əʊ b ɔɪ s ɔː tʃ dʒ æ"),
        ("l v4 q ch ii1 j ia1 z ou3", "pinyin+tone", "l y tɕʰ ʈʂʰ ɨ tɕ ja ts oʊ"),
        ("zh ōng g uó", "pinyin+tone", "ʈʂ ʊŋ k wo"),
        ("T_B IY1_E AH0_S", "arpabet+positions", "t i ʌ"),
        ("t_B iy_E", "timit+positions", "t i"),
        ("t_B a:_I S_E @_S", "xsampa+positions", "t aː ʃ ə"),
        (r"r\ s_a t_S a E6 @ ts\_h t' \sw", "xsampa", "ɹ s̺ t͡ʃ a ɛɐ ə tɕʰ tʲ ə"),
        (r"k' a ʡ \sw t\sh a\:f p\^h", "ipa", "kʼ a ʡ ə tʃ aː pʰ"),
        ("t k", "ipa", "t k"),
    ],
)
def test_each_phone_set_is_recognised_and_read(labels, name, sounds):
    assert choose_phone_set(Counter(labels.split())) == PhoneSet.named(name)
    assert [reading.features.ipa for reading in readings(labels)] == sounds.split()


def test_manners_follow_from_the_whole_symbol():
    manners = [reading.features.manner for reading in readings("k' ʡ t͡ɬ' ⁿd m͡b ə")]
    assert manners == ["stop", "stop", "affricate", "stop", "stop", "vowel"]
    assert not PhoneSet("xsampa").read("s_a").features.is_vowel


@pytest.mark.parametrize("tone", ["1", "6", "214", "⁵⁵", "˥", "˨˩˦", "˦ˀ˥"])
def test_a_tone_is_kept_whole_and_apart_from_phone_and_stress(tone):
    assert readings(f"m a{tone}")[1][:3] == ("a", None, tone)


def test_digits_are_stress_where_unstressed_vowels_have_a_zero_or_the_user_says_so():
    assert [reading[:3] for reading in readings("ə0 i1")] == [("ə", 0, None), ("i", 1, None)]
    given = choose_phone_set({"i1": 1}, PhoneSet.named("IPA+stress"))
    assert given.read("i1")[:3] == ("i", 1, None)


def test_only_a_file_that_is_plainly_in_another_alphabet_gets_it():
    texts = ("T IY1 K", "T ?", "T S a: @ t")
    sets = phone_sets_of_files([Counter(text.split()) for text in texts[:2]], PhoneSet("arpabet"))
    assert [found.alphabet for found in sets] == ["arpabet", "arpabet"]
    sets = phone_sets_of_files([Counter(text.split()) for text in texts], PhoneSet("arpabet"))
    assert [found.alphabet for found in sets] == ["arpabet", "arpabet", "xsampa"]


def test_pauses_are_told_from_words_that_look_like_them():
    assert all(map(is_pause, ["[SIL]", "sil_S", "#", "_", "!SIL", "<pause>", "++BREATH++"]))
    assert not any(map(is_pause, ["silence", "pause", "noise", "p", "br"]))


def test_words_are_lower_cased_and_lose_only_a_sentences_punctuation():
    labels = ["Maße", "ΛΌΓΟΣ", "yes,", "“Yes.”", "U.S.,", "don’t", "'em", "ba:", "?a", "?"]
    words = ["maße", "λόγος", "yes", "yes", "u.s.", "don't", "'em", "ba:", "?a", "?"]
    assert [word_text(label) for label in labels] == words


def test_trigraphs_are_read_only_where_they_give_a_phone_or_a_word():
    assert PhoneSet("ipa").read(r"T$\nope$").symbol == r"T$\nope$"
    assert [word_text(r"caf\e'"), word_text(r"$\nope$")] == ["café", r"$\nope$"]


def test_six_is_a_tone_only_where_the_source_has_tones():
    cantonese = choose_phone_set(Counter(["s", "i1", "N", "O3", "h", "a6"]))
    assert cantonese.read("a6")[:3] == ("a", None, "6")
    german = choose_phone_set(Counter(["S", "i:", "N", "O", "h", "a6"]))
    assert german.read("a6")[:3] == ("a6", None, None)


def test_quotes_and_dashes_are_no_part_of_a_word_and_dots_are_a_pause():
    assert [word_text(label) for label in ("‘Well’,", "well—", "dogs’")] == [
        "well",
        "well",
        "dogs'",
    ]
    assert all(map(is_pause, ["(.)", "..."]))
