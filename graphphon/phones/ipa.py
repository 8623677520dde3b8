"""Features of IPA symbols, from the chart."""

import unicodedata
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Features:
    ipa: str
    is_vowel: bool
    syllabic: bool
    voiced: bool
    manner: str
    place: str | None = None
    height: str | None = None
    backness: str | None = None


# By manner and place: the voiceless symbols, a slash, and the voiced ones.
_CONSONANTS = {
    "stop": "bilabial p/b, alveolar t/d, retroflex ʈ/ɖ, palatal c/ɟ, velar k/ɡg, uvular q/ɢ, "
    "glottal ʔ/",
    "implosive": "bilabial /ɓ, alveolar /ɗ, palatal /ʄ, velar /ɠ, uvular /ʛ",
    "click": "bilabial ʘ/, dental ǀ/, alveolar ǃǁ/, palatal ǂ/",
    "affricate": "alveolar ʦ/ʣ, postalveolar ʧ/ʤ, alveolopalatal ʨ/ʥ",
    "nasal": "bilabial /m, labiodental /ɱ, alveolar /n, retroflex /ɳ, palatal /ɲ, velar /ŋ, "
    "uvular /ɴ",
    "trill": "bilabial /ʙ, alveolar /r, uvular /ʀ",
    "tap": "labiodental /ⱱ, alveolar /ɾɺ, retroflex /ɽ",
    "fricative": "bilabial ɸ/β, labiodental f/v, dental θ/ð, alveolar sɬ/zɮ, postalveolar ʃ/ʒ, "
    "retroflex ʂ/ʐ, alveolopalatal ɕ/ʑ, palatal ç/ʝ, velar xɧ/ɣ, labiovelar ʍ/, uvular χ/ʁ, "
    "pharyngeal ħ/ʕ, glottal h/ɦ",
    "approximant": "labiodental /ʋ, alveolar /ɹ, retroflex /ɻ, palatal /jɥ, velar /ɰ, "
    "labiovelar /w",
    "lateral": "alveolar /lɫ, retroflex /ɭ, palatal /ʎ, velar /ʟ",
}
_VOWELS = {
    "high": {"front": "iyɪʏ", "central": "ɨʉᵻᵿ", "back": "ɯuʊ"},
    "mid": {"front": "eøɛœ", "central": "ɘɵəɚɜɝɞʌ", "back": "ɤoɔ"},
    "low": {"front": "æɶ", "central": "aɐ", "back": "ɑɒ"},
}
_SYLLABIC, _NOT_SYLLABIC = {"\u0329", "\u030d"}, {"\u032f", "\u0311"}
_VOICELESS, _DENTAL = {"\u0325", "\u030a"}, "\u032a"


def _chart() -> dict[str, Features]:
    chart = {}
    for manner, row in _CONSONANTS.items():
        for place, pair in map(str.split, row.split(", ")):
            voiceless, voiced = pair.split("/")
            for symbol in voiceless + voiced:
                chart[symbol] = Features(symbol, False, False, symbol in voiced, manner, place)
    for height, columns in _VOWELS.items():
        for backness, symbols in columns.items():
            for symbol in symbols:
                chart[symbol] = Features(symbol, True, True, True, "vowel", None, height, backness)
    return chart


_CHART = _chart()


def ipa_features(ipa: str) -> Features | None:
    """Return the features of one segment, with any diacritics, or None if it is not IPA."""
    characters = unicodedata.normalize("NFD", ipa).replace("c\u0327", "ç")
    letters = [c for c in characters if unicodedata.category(c) not in {"Mn", "Lm", "Sk"}]
    parts = [_CHART[letter] for letter in letters if letter != ":" and letter in _CHART]
    if not parts or len(parts) != len(letters) - letters.count(":"):
        return None
    if len(parts) > 2 and ipa.isascii() and not all(part.is_vowel for part in parts):
        return None  # a name, such as spn
    marks = set(characters)
    features = next((part for part in parts if part.is_vowel), parts[0])
    if [part.manner for part in parts] == ["stop", "fricative"] and letters[1] not in "hɦ":
        features = replace(features, manner="affricate", place=parts[1].place)
    if _DENTAL in marks and not features.is_vowel:
        features = replace(features, place="dental")
    glide = features.is_vowel and len(parts) == 1 and bool(marks & _NOT_SYLLABIC)
    return replace(
        features,
        ipa=unicodedata.normalize("NFC", ipa),
        syllabic=(features.is_vowel and not glide) or bool(marks & _SYLLABIC),
        voiced=features.voiced and not marks & _VOICELESS,
    )
