"""From labels as written to words, phone symbols and stress."""

import re
import unicodedata
from functools import cache

from graphphon.phones.alphabets import ALPHABETS, features_in

_PAUSE = re.compile(
    r"|sp|sil|h#|pau|epi|</?s>|<(p:?|eps|sil|nib|noise|vocnoise|iver.*|laugh)>"
    r"|\{(ns|sl|lg|br|cg|ls|sp|sil|[be]_trans)\}",
    re.IGNORECASE,
)
_UNKNOWN = re.compile(
    r"spn|\[(bracketed|laughter)\]|<(unk|oov|usb|unknown|cutoff|exclude|error|hes)(-.*)?>",
    re.IGNORECASE,
)
_STRESS_MARKS = {"ˈ": 1, '"': 1, "'": 1, "ˌ": 2, "%": 2}


def is_pause(label: str) -> bool:
    return _PAUSE.fullmatch(label.strip()) is not None


def is_unknown(label: str) -> bool:
    """Say whether a label stands for speech that the aligner could not name."""
    return _UNKNOWN.fullmatch(label.strip()) is not None


def word_text(label: str) -> str:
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
    readings = (features_in(alphabet, symbol) for alphabet in ALPHABETS)
    return not symbol.isdigit() and any(found and found.syllabic for found in readings)
