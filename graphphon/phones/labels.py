"""Labels that are pauses or placeholders, and the word that a label spells."""

import re
import unicodedata
from functools import cache

from graphphon.phones.alphabets import features_in
from graphphon.phones.trigraphs import without_trigraphs

UNNAMED = "<unk>"
POSITION_SUFFIX = re.compile(r"(?<=.)_[BIES]$")
"""Kaldi's mark of a phone's place in its word."""

_NOT_SPEECH = r"sil|silence|sp|pause?|p:?|eps|nib|noise|vocnoise|nsn|breath|br|iver.*|laugh"
_PAUSE = re.compile(
    rf"|[#_]|(!?sil|sp|h#|pau|epi|nsn)(_[bies])?|</?s>|<({_NOT_SPEECH})>"
    r"|[\[({_*+]+(sil|silence|sp|pause?|noise|breath)[\])}_*+]+"
    r"|\{(ns|sl|lg|br|cg|ls|[be]_trans)\}",
    re.IGNORECASE,
)
_UNKNOWN = re.compile(
    r"spn(_[bies])?|oov_[bies]|\[(bracketed|laughter|unk)\]"
    r"|<(unk|oov|usb|unknown|cutoff|exclude|error|hes)(-.*)?>",
    re.IGNORECASE,
)
_STRESS_MARKS = {"ˈ": 1, '"': 1, "'": 1, "ˌ": 2, "%": 2}

# Apostrophes and hyphens belong to words. So do a leading ? or !, which are sounds in some
# spellings, and a colon after a vowel, which is length.
_OPENING = '"“”„«»‹›¿¡「『（.,…'
_CLOSING = '"“”„«»‹›」』）.,;!?…。、，；：！？،؟।'
_LENGTHENED = tuple(f"{vowel}:" for vowel in "aeiouyæøœɐɑɒɔəɛɜɤɨɪɯʉʊʌʏ@")
_ABBREVIATION = re.compile(r"(\w\.)+\w")


def is_pause(label: str) -> bool:
    return _PAUSE.fullmatch(label.strip()) is not None


def is_unknown(label: str) -> bool:
    """Say whether a label stands for speech that the aligner could not name."""
    return _UNKNOWN.fullmatch(label.strip()) is not None


def lower_case(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip().lower())


def word_text(label: str) -> str:
    """Return the word that a label spells: in lower case, without a sentence's punctuation.

    >>> word_text("Maße,"), word_text("U.S.")
    ('maße', 'u.s.')
    """
    text = lower_case(without_trigraphs(label))
    if text.isalnum():
        return text
    opened = text.lstrip(_OPENING).replace("’", "'")
    bare = opened.rstrip(_CLOSING).strip()
    if not bare.endswith(_LENGTHENED):
        bare = bare.removesuffix(":")
    if _ABBREVIATION.fullmatch(bare) and opened.startswith(f"{bare}."):
        return f"{bare}."
    return bare or text


def folded_word(label: str) -> str:
    """Return the word that graphphon 0.1.0 stored for a label."""
    return unicodedata.normalize("NFC", label.strip().casefold())


@cache
def symbol_and_stress(label: str) -> tuple[str, int | None]:
    """Split `AH0` or `ˈa` in two. A digit counts only after a vowel: X-SAMPA's 2 is a phone."""
    symbol = unicodedata.normalize("NFC", label.strip())
    if re.fullmatch("[bdgptk]cl", symbol):  # TIMIT's closure, here a stop with no release
        return symbol[0], None
    if len(symbol) > 1 and symbol[0] in _STRESS_MARKS:
        return symbol[1:], _STRESS_MARKS[symbol[0]]
    # Digits up to 5 are taken, so that all tones of a vowel are one phone too.
    if len(symbol) > 1 and symbol[-1] in "012345" and _is_syllabic(symbol[:-1]):
        return symbol[:-1], int(symbol[-1])
    return symbol, None


def _is_syllabic(symbol: str) -> bool:
    readings = (features_in(alphabet, symbol) for alphabet in ("arpabet", "timit", "ipa", "xsampa"))
    return not symbol.isdigit() and any(found and found.syllabic for found in readings)
