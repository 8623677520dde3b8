"""ARPAbet, TIMIT and X-SAMPA, each as a spelling of the IPA."""

import re
from collections.abc import Callable, Collection
from functools import cache

from graphphon.phones.ipa import Features, ipa_features


def _pairs(text: str) -> dict[str, str]:
    words = text.split()
    return dict(zip(words[::2], words[1::2], strict=True))


# TIMIT and Buckeye write ARPAbet in lower case, with a few more symbols.
_ARPABET = _pairs(
    "aa ɑ  ae æ  ah ʌ  ao ɔ  aw aʊ  ax ə  ax-h ə̥  axr ɚ  ay aɪ  eh ɛ  er ɝ  ey eɪ  ih ɪ  ix ɨ "
    "iy i  ow oʊ  oy ɔɪ  uh ʊ  uw u  ux ʉ "
    "aan ɑ̃  aen æ̃  ahn ʌ̃  aon ɔ̃  awn ãʊ  ayn ãɪ  ehn ɛ̃  ern ɝ̃  eyn ẽɪ  ihn ɪ̃  iyn ĩ  own õʊ "
    "oyn ɔ̃ɪ  uhn ʊ̃  uwn ũ "
    "b b  ch tʃ  d d  dh ð  dx ɾ  el l̩  em m̩  en n̩  eng ŋ̍  f f  g ɡ  hh h  hv ɦ  jh dʒ  k k "
    "l l  m m  n n  ng ŋ  nx ɾ̃  p p  q ʔ  r ɹ  s s  sh ʃ  t t  th θ  tq ʔ  v v  w w  wh ʍ  y j "
    "z z  zh ʒ"
)
_XSAMPA = {letter: letter for letter in "abcdefhijklmnopqrstuvwxyz"} | _pairs(
    r"g ɡ  A ɑ  B β  C ç  D ð  E ɛ  F ɱ  G ɣ  H ɥ  I ɪ  J ɲ  K ɬ  L ʎ  M ɯ  N ŋ  O ɔ  P ʋ  Q ɒ "
    r"R ʁ  S ʃ  T θ  U ʊ  V ʌ  W ʍ  X χ  Y ʏ  Z ʒ  @ ə  { æ  } ʉ  1 ɨ  2 ø  3 ɜ  4 ɾ  5 ɫ  6 ɐ "
    r"7 ɤ  8 ɵ  9 œ  & ɶ  ? ʔ  @` ɚ  3` ɝ  @\ ɘ  3\ ɞ  I\ ᵻ  U\ ᵿ  ?\ ʕ "
    r"d` ɖ  l` ɭ  n` ɳ  r` ɽ  s` ʂ  t` ʈ  z` ʐ  r\` ɻ  h\ ɦ  j\ ʝ  l\ ɺ  p\ ɸ  r\ ɹ  s\ ɕ  v\ ʋ "
    r"x\ ɧ  z\ ʑ  B\ ʙ  G\ ɢ  J\ ɟ  K\ ɮ  L\ ʟ  M\ ɰ  N\ ɴ  R\ ʀ  X\ ħ  O\ ʘ  |\ ǀ  !\ ǃ  =\ ǂ "
    r"b_< ɓ  d_< ɗ  g_< ɠ  : ː  :\ ˑ  ' ʲ  ` ˞  _h ʰ  _w ʷ  _j ʲ  _G ˠ  _?\ ˤ  _> ʼ "
    "~ \u0303  _~ \u0303  = \u0329  _= \u0329  _0 \u0325  _d \u032a  _^ \u032f  _} \u031a "
    "_t \u0324  _k \u0330  _ \u0361"
)
_XSAMPA_SYMBOL = re.compile("|".join(map(re.escape, sorted(_XSAMPA, key=len, reverse=True))))


def _from_xsampa(symbol: str) -> str:
    parts = _XSAMPA_SYMBOL.findall(symbol)
    return "".join(_XSAMPA[part] for part in parts) if "".join(parts) == symbol else ""


# Where a corpus's symbols fit several alphabets equally, the first of these is taken.
ALPHABETS: dict[str, Callable[[str], str]] = {
    "arpabet": lambda symbol: _ARPABET.get(symbol.lower(), "") if symbol.isupper() else "",
    "timit": lambda symbol: _ARPABET.get(symbol, ""),
    "ipa": lambda symbol: symbol,
    "xsampa": _from_xsampa,
}


@cache
def features_in(alphabet: str, symbol: str) -> Features | None:
    return ipa_features(ALPHABETS[alphabet](symbol))


def likeliest_alphabet(symbols: Collection[str]) -> str:
    """Return the alphabet that explains most symbols: S is [s] in ARPAbet and [ʃ] in X-SAMPA."""
    return max(ALPHABETS, key=lambda name: sum(bool(features_in(name, s)) for s in symbols))


def features_of(symbol: str, alphabet: str) -> Features | None:
    """Return a symbol's features in a corpus's alphabet, or else in one that has the symbol."""
    fallbacks = ("arpabet", "timit") if alphabet == "xsampa" else ("arpabet", "timit", "ipa")
    return next(filter(None, (features_in(name, symbol) for name in (alphabet, *fallbacks))), None)
