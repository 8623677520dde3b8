"""A phone set: how one source writes its phones, and so what each label means."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple, Self

from graphphon.errors import InputError, suggestion
from graphphon.phones.alphabets import ALPHABETS, features_in, features_of
from graphphon.phones.ipa import Features
from graphphon.phones.labels import POSITION_SUFFIX, is_pause
from graphphon.phones.trigraphs import without_trigraphs

_OTHER_NAMES = {"arpa": "arpabet", "cmu": "arpabet", "sampa": "xsampa", "celex": "disc"}
_OTHER_NAMES |= {"celexdisc": "disc", "buckeye": "timit"}
_LONGEST_PHONE = 60  # characters; a longer label is a remark
_HABITS = ("stress", "tone", "positions")

_STRESS_MARKS = {"ˈ": 1, "'": 1, '"': 1, "ˌ": 2, "%": 2}
_DISC_STRESS_MARKS = {"'": 1, '"': 2}
_TONE_LETTERS = re.compile("[˥-˩꜈-꜖][˥-˩꜈-꜖ˀ]*")
_TONE_DIGITS = re.compile(r"(?P<symbol>[^\d⁰¹²³⁴-⁹]+?)_?(?P<tone>[0-9⁰¹²³⁴-⁹]+)(?P<length>[ː:]?)")
# In X-SAMPA most digits are also phones, and a6 is a diphthong unless the source has tones.
_XSAMPA_TONE = re.compile(
    r"(?P<symbol>.+?)(?:(?P<tone>[0-5]+)|_(?P<marks>[1-6TBHLMRF/\\](?:_[TBHLM])*))"
)
_PINYIN_TONES = {"\u0304": "1", "\u0301": "2", "\u030c": "3", "\u0300": "4"}


class Reading(NamedTuple):
    """What one label means. A pause has an empty symbol."""

    symbol: str
    stress: int | None = None
    tone: str | None = None
    features: Features | None = None


class PhoneSet(NamedTuple):
    """An alphabet, and a source's habits in it. As text: `ipa`, or `xsampa+stress+positions`."""

    alphabet: str
    digits: str | None = None
    """`stress` or `tone`: what a digit after a vowel is. In ARPAbet it is always stress."""
    has_positions: bool = False
    """Labels end in Kaldi's _B, _I, _E or _S, which in X-SAMPA could also be part of a phone."""

    @classmethod
    def named(cls, name: str) -> Self:
        first, *habits = re.sub(r"[-_ ]", "", name.lower()).split("+")
        alphabet = _OTHER_NAMES.get(first, first)
        if alphabet not in ALPHABETS:
            raise InputError(f"there is no phone set {name!r}. {suggestion(first, ALPHABETS)}")
        for habit in habits:
            if habit not in _HABITS:
                raise InputError(f"a phone set cannot have +{habit}. {suggestion(habit, _HABITS)}")
        digits = next((habit for habit in habits if habit != "positions"), None)
        return cls(alphabet, digits, "positions" in habits)

    def __str__(self) -> str:
        positions = "positions" if self.has_positions else None
        return "+".join(filter(None, (self.alphabet, self.digits, positions)))

    @property
    def title(self) -> str:
        digits = {"stress": " with digits for stress", "tone": " with digits for tones"}
        return ALPHABETS[self.alphabet].title + digits.get(self.digits or "", "")

    def read(self, label: str) -> Reading:
        """Split a label into its symbol, stress and tone, and give the symbol's features.

        >>> PhoneSet("arpabet").read("AH0_S")[:3]
        ('AH', 0, None)
        """
        return _read(self, label)


@lru_cache(maxsize=1 << 16)
def _read(phone_set: PhoneSet, label: str) -> Reading:
    alphabet, symbol = phone_set.alphabet, label.strip()
    if is_pause(symbol) and not (alphabet == "disc" and features_in("disc", symbol)):
        return Reading("")
    if len(symbol) > _LONGEST_PHONE:
        return Reading(unicodedata.normalize("NFC", symbol))
    if phone_set.has_positions or alphabet != "xsampa":
        symbol = POSITION_SUFFIX.sub("", symbol)
    if re.fullmatch("[bdgptk]cl", symbol):  # TIMIT's closure, here a stop with no release
        symbol = symbol[0]

    reading = _split(phone_set, symbol)
    if "\\" in symbol and reading.features is None:  # so it is not X-SAMPA's r\
        shown = _split(phone_set, without_trigraphs(symbol))
        return shown if shown.features else reading
    return reading


def _split(phone_set: PhoneSet, written: str) -> Reading:
    alphabet, stress = phone_set.alphabet, None
    symbol = unicodedata.normalize("NFC", written)
    marks = _DISC_STRESS_MARKS if alphabet == "disc" else _STRESS_MARKS
    if len(symbol) > 1 and symbol[0] in marks:
        symbol, stress = symbol[1:], marks[symbol[0]]

    symbol, tone = _without_tone(phone_set, symbol)
    digits_are_stress = phone_set.digits == "stress" or alphabet in ("arpabet", "timit")
    if digits_are_stress and tone is not None and re.fullmatch("[0-9]", tone):
        stress, tone = int(tone), None
    return Reading(symbol, stress, tone, features_of(symbol, alphabet))


def _without_tone(phone_set: PhoneSet, symbol: str) -> tuple[str, str | None]:
    """Take off tone letters, or digits that follow something which can bear a tone."""
    alphabet = phone_set.alphabet
    if (letters := _TONE_LETTERS.findall(symbol)) and (rest := _TONE_LETTERS.sub("", symbol)):
        return unicodedata.normalize("NFC", rest), "".join(letters)
    if alphabet == "pinyin":
        parts = unicodedata.normalize("NFD", symbol)
        for accent, tone in _PINYIN_TONES.items():
            if accent in parts:
                return unicodedata.normalize("NFC", parts.replace(accent, "")), tone

    if alphabet == "xsampa" and (match := _XSAMPA_TONE.fullmatch(symbol)):
        rest, tone = match["symbol"], match["tone"] or match["marks"]
    elif (alphabet != "xsampa" or phone_set.digits == "tone") and (
        match := _TONE_DIGITS.fullmatch(symbol)
    ):
        rest, tone = match["symbol"] + match["length"], match["tone"]
    else:
        return symbol, None
    features = features_of(rest, alphabet)
    if features is None:
        return symbol, None
    is_tonal_nasal = features.manner == "nasal" and alphabet in ("ipa", "pinyin")
    return (rest, tone) if features.syllabic or is_tonal_nasal else (symbol, None)
