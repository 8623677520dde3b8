import pytest

from tests.helpers import column, imported, spoken

FEATURES = "ipa, is_vowel, syllabic, voiced, manner, place, height, backness"


@pytest.mark.parametrize(
    "labels",
    [
        "SH,TH,Y,JH,NG,AE1,UW0,AY2,EL",
        "sh,th,y,jh,ng,ae,uw,ay,el",
        "ʃ,θ,j,dʒ,ŋ,ˈæ,u,aɪ,l̩",
        "S,T,j,dZ,N,{,u,aI,l=",
    ],
)
def test_four_alphabets_give_the_same_features(tmp_path, labels):
    phones = imported(tmp_path, {"x.TextGrid": spoken(f"w:{labels}")}).nodes("Phone")
    assert phones.table(FEATURES).fillna("").to_numpy().tolist() == [
        ["ʃ", False, False, False, "fricative", "postalveolar", "", ""],
        ["θ", False, False, False, "fricative", "dental", "", ""],
        ["j", False, False, True, "approximant", "palatal", "", ""],
        ["dʒ", False, False, True, "affricate", "postalveolar", "", ""],
        ["ŋ", False, False, True, "nasal", "velar", "", ""],
        ["æ", True, True, True, "vowel", "", "low", "front"],
        ["u", True, True, True, "vowel", "", "high", "back"],
        ["aɪ", True, True, True, "vowel", "", "low", "central"],
        ["l̩", False, True, True, "lateral", "alveolar", "", ""],
    ]


def test_diacritics_are_understood_and_strange_symbols_have_no_features(tmp_path):
    phones = imported(tmp_path, {"x.TextGrid": spoken("w:tʰ,t̪,n̥,t͡s,iː,ç,spn,??")}).tokens()
    assert column(phones, "phone.manner") == [
        "stop",
        "stop",
        "nasal",
        "affricate",
        "vowel",
        "fricative",
        None,
        None,
    ]
    assert column(phones, "phone.place")[:2] == ["alveolar", "dental"]
    assert column(phones, "phone.voiced")[2] is False
