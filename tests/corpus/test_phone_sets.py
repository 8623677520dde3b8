import shutil
from pathlib import Path

import pyarrow as pa
import pytest

import graphphon as gp
from tests.helpers import column, imported, spoken, write

ENGLISH = "tea:T,IY1 key:K,IY1 pet:P,EH1,T bit:B,IH1,?"
SAMPA = "thin:T,I,n ship:S,I,p a:@"


def sounds_of_t(corpus):
    return corpus.tokens("label = 'T'").table("talker, phone, phone.ipa").drop_duplicates()


def test_the_summary_names_the_alphabet_and_every_symbol_outside_it(tmp_path):
    odd = ",".join(f"X{number}X" for number in range(9))
    text = f"{ENGLISH} {ENGLISH} {ENGLISH} odd:{odd},tq,spn"
    corpus = imported(tmp_path, {"x.TextGrid": spoken(text)})
    assert len(corpus.tokens("phone.manner = 'stop'")) == 16
    summary = str(corpus.last_import)
    assert "Phones are read as ARPAbet." in summary
    assert "?, X0X, X1X, X2X, X3X, X4X, X5X, X6X, X7X and X8X." in summary
    assert "tq as [ʔ]" in summary


@pytest.mark.parametrize("second", ["other", "c"])
def test_adding_another_alphabet_leaves_existing_phones_as_they_are(tmp_path, second):
    write(tmp_path / "c/ann/x.TextGrid", spoken(ENGLISH))
    corpus = gp.import_corpus(tmp_path / "c", tmp_path / "s.gp")
    write(tmp_path / second / "bob/y.TextGrid", spoken(f"{SAMPA} " * 5))
    summary = gp.import_corpus(tmp_path / second, corpus.path).last_import
    corpus.restructure(pause=1)
    assert sounds_of_t(corpus).to_numpy().tolist() == [["ann", "T", "t"], ["bob", "T(xsampa)", "θ"]]
    assert summary.phone_sets == ["ARPAbet", "X-SAMPA"]
    assert "another sound so: T(xsampa)" in str(summary)


def test_a_file_of_strays_that_comes_later_changes_nothing(tmp_path):
    write(tmp_path / "c/ann/x.TextGrid", spoken("t:T k:K"))
    corpus = gp.import_corpus(tmp_path / "c", tmp_path / "s.gp")
    write(tmp_path / "c/ann/y.TextGrid", spoken("t:T,?,?,?,?,?"))
    gp.import_corpus(tmp_path / "c", corpus.path)
    assert sounds_of_t(corpus).to_numpy().tolist() == [["ann", "T", "t"]]


def test_a_phone_set_can_be_named_later_and_is_remembered(tmp_path):
    write(tmp_path / "c/ann/x.TextGrid", spoken("th:T sh:S"))
    corpus = gp.import_corpus(tmp_path / "c", tmp_path / "s.gp")
    ids = column(corpus.tokens(), "id")
    gp.import_corpus(tmp_path / "c", corpus.path, phone_set="X-SAMPA")
    assert column(corpus.tokens(), "id") == ids
    write(tmp_path / "c/ann/y.TextGrid", spoken("dh:D"))
    gp.import_corpus(tmp_path / "c", corpus.path)
    assert column(corpus.tokens(), "phone.ipa") == ["θ", "ʃ", "ð"]
    with pytest.raises(gp.InputError, match="Did you mean arpabet"):
        gp.import_corpus(tmp_path / "c", corpus.path, phone_set="arpabit")


@pytest.mark.parametrize(
    "text",
    [
        "day:d,1 no:n,5 boy:b,4 saw:s,$ chip:J,I,p jam:_,{,m car:k,#",
        "绿:l,v4 去:q,v4 吃:ch,ii1 家:j,ia1 走:z,ou3",
        "tea:T_B,IY1_E cat:K_B,AE1_I,T_E a:AH0_S",
        r"k'a:k',a ʡa:ʡ,a the:\dh,\sw",
    ],
)
def test_each_of_these_words_has_one_syllable_and_every_phone_has_features(tmp_path, text):
    corpus = imported(tmp_path, {"x.TextGrid": spoken(text)})
    assert set(column(corpus.nodes("WordToken"), "n_syllables")) == {1}
    assert None not in column(corpus.tokens(), "phone.manner")


@pytest.mark.parametrize("tones", [["˥", "˥˩", "˨˩˦"], ["1", "6", "214"]])
def test_tones_are_the_tokens_and_their_vowel_is_one_phone(tmp_path, tones):
    corpus = imported(tmp_path, {"x.TextGrid": spoken(" ".join(f"ma:m,a{t}" for t in tones))})
    corpus.restructure(pause=1)
    assert column(corpus.tokens("phone = 'a'"), "tone") == tones
    assert column(corpus.nodes("Syllable"), "tone") == tones
    assert "stress" not in corpus.tokens().table("*")


def test_a_stress_mark_on_the_onset_is_its_syllables(tmp_path):
    corpus = imported(tmp_path, {"x.TextGrid": spoken("pata:p,a,ˈt,a")})
    assert column(corpus.nodes("Syllable"), "stress") == [None, 1]
    assert column(corpus.tokens(), "stress") == [None, None, None, 1]


def test_more_labels_are_pauses_and_a_user_can_name_others(tmp_path):
    text = "tea:T,IY1 [SIL]:[SIL],sil_S key:K,IY1 #:#,_ tea:T,IY1 xx:xx,xx key:K,IY1"
    corpus = imported(tmp_path, {"x.TextGrid": spoken(text)}, pause_labels=["xx"])
    assert column(corpus.nodes("Utterance"), "speech_rate") == [5, 5, 5, 5]


def test_words_are_neither_merged_by_folding_nor_split_by_punctuation(tmp_path):
    labels = ["Maße", "Masse", "λόγος", "yes,", "Yes.", "yes"]
    words = [(float(at), at + 1.0, label) for at, label in enumerate(labels)]
    corpus = imported(tmp_path, {"x.TextGrid": {"words": words}})
    found = dict(corpus.nodes("Word").table("text, frequency").to_numpy().tolist())
    assert found == {"maße": 1, "masse": 1, "λόγος": 1, "yes": 3}
    assert column(corpus.nodes("WordToken", "word = 'Maße'"), "label") == ["Maße"]


def test_a_dictionary_that_matches_no_word_is_an_error(tmp_path):
    dictionary = write(tmp_path / "d.txt", "tea,T IY1\nkey,K IY1")
    with pytest.raises(gp.InputError, match=r"no word of the corpus.*'tea,t'"):
        imported(tmp_path, {"x.TextGrid": spoken(ENGLISH)}, dictionary=dictionary)


def test_a_store_of_format_1_keeps_its_phones_and_its_folded_words(tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "store/format1", tmp_path / "old")
    corpus = gp.open(folder / "study.gp")
    with corpus.store.transaction() as change:  # as that version stored Maße
        words = change.read("Word").to_pylist()
        words[0]["text"] = "masse"
        change.replace("Word", pa.Table.from_pylist(words))
    own = corpus.tokens("talker <> 'bob'")
    before = own.table("id, word, phone, phone.ipa, stress")

    write(tmp_path / "other/bob/y.TextGrid", spoken(SAMPA))
    gp.import_corpus(tmp_path / "other", corpus.path)
    corpus.restructure(pause=1)
    assert own.table("id, word, phone, phone.ipa, stress").equals(before)
    assert column(corpus.nodes("Word", "text = 'Maße'"), "text") == ["masse"]
