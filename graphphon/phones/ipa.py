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
    "stop": "bilabial p/b, alveolar t/d, retroflex ʈ/ɖ, palatal c/ɟ, velar k/ɡ, uvular q/ɢ, "
    "alveolopalatal ȶ/ȡ, epiglottal ʡ/, glottal ʔ/",
    "implosive": "bilabial /ɓ, alveolar /ɗ, retroflex /ᶑ, palatal /ʄ, velar /ɠ, uvular /ʛ",
    "click": "bilabial ʘ/, dental ǀ/, alveolar ǃǁ/, palatal ǂ/",
    "affricate": "alveolar ʦ/ʣ, postalveolar ʧ/ʤ, alveolopalatal ʨ/ʥ",
    "nasal": "bilabial /m, labiodental /ɱ, alveolar /n, retroflex /ɳ, palatal /ɲ, velar /ŋ, "
    "alveolopalatal /ȵ, uvular /ɴ",
    "trill": "bilabial /ʙ, alveolar /r, uvular /ʀ",
    "tap": "labiodental /ⱱ, alveolar /ɾɺ, retroflex /ɽ",
    "fricative": "bilabial ɸ/β, labiodental f/v, dental θ/ð, alveolar sɬ/zɮ, postalveolar ʃ/ʒ, "
    "retroflex ʂ/ʐ, alveolopalatal ɕ/ʑ, palatal ç/ʝ, velar xɧ/ɣ, labiovelar ʍ/, uvular χ/ʁ, "
    "pharyngeal ħ/ʕ, epiglottal ʜ/ʢ, glottal h/ɦ",
    "approximant": "labiodental /ʋ, alveolar /ɹ, retroflex /ɻ, palatal /jɥ, velar /ɰ, "
    "labiovelar /w",
    "lateral": "alveolar /lɫ, retroflex /ɭ, palatal /ʎ, velar /ʟ",
}
_VOWELS = {
    "high": {"front": "iyɪʏ", "central": "ɨʉᵻᵿɿʅ", "back": "ɯuʊ"},
    "mid": {"front": "eøɛœ", "central": "ɘɵəɚɜɝɞʌ", "back": "ɤoɔ"},
    "low": {"front": "æɶ", "central": "aɐ", "back": "ɑɒ"},
}
_SYLLABIC, _NOT_SYLLABIC = {"\u0329", "\u030d"}, {"\u032f", "\u0311"}
_VOICELESS, _VOICED, _DENTAL = {"\u0325", "\u030a"}, "\u032c", "\u032a"
_TYPED = str.maketrans({"'": "ʼ", "’": "ʼ", "g": "ɡ", ":": "ː"})
_DIGRAPHS = {"ch", "sh", "zh", "ng"}  # spelling: nobody means [cʰ] or [sʰ] by them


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


def ipa_features(written: str) -> Features | None:
    """Return the features of one segment, with any diacritics, or None if it is not IPA."""
    ipa = written.translate(_TYPED)
    characters = unicodedata.normalize("NFD", ipa).replace("c\u0327", "ç")
    letters = [c for c in characters if unicodedata.category(c) not in {"Mn", "Lm", "Sk"}]
    if not letters or written in _DIGRAPHS or any(letter not in _CHART for letter in letters):
        return None
    if "_" in written or "^" in written or "`" in written:  # X-SAMPA's, though Unicode's modifiers
        return None
    parts = [_CHART[letter] for letter in letters]
    if len(parts) > 2 and written.isascii() and not all(part.is_vowel for part in parts):
        return None  # a name, such as spn
    marks = set(characters)
    features = _head(parts)
    if _DENTAL in marks and not features.is_vowel:
        features = replace(features, place="dental")
    glide = features.is_vowel and len(parts) == 1 and bool(marks & _NOT_SYLLABIC)
    return replace(
        features,
        ipa=unicodedata.normalize("NFC", ipa),
        syllabic=(features.is_vowel and not glide) or bool(marks & _SYLLABIC),
        voiced=(features.voiced or _VOICED in marks) and not marks & _VOICELESS,
    )


def _head(parts: list[Features]) -> Features:
    """Return the features that a segment of one or more letters has as a whole."""
    for part in parts:
        if part.is_vowel:
            return part
    manners = [part.manner for part in parts]
    if manners[0] == "nasal" and manners[1:2] in (["stop"], ["affricate"], ["fricative"]):
        return _head(parts[1:])  # prenasalised
    if manners == ["stop", "fricative"] and parts[1].place != "glottal":
        return replace(parts[0], manner="affricate", place=parts[1].place)
    if manners == ["stop", "stop"] and {part.place for part in parts} == {"velar", "bilabial"}:
        return replace(parts[0], place="labiovelar")
    return next((part for part in parts if part.manner == "click"), parts[0])
