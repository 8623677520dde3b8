"""ARPAbet, TIMIT, X-SAMPA, DISC and pinyin, each as a spelling of the IPA."""

import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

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
    r"H\ ʜ  <\ ʢ  >\ ʡ  |\|\ ǁ  J\_< ʄ  G\_< ʛ  _l ˡ  _n ⁿ "
    r"b_< ɓ  d_< ɗ  g_< ɠ  : ː  :\ ˑ  ' ʲ  ` ˞  _h ʰ  _w ʷ  _j ʲ  _G ˠ  _?\ ˤ  _> ʼ "
    "~ \u0303  _~ \u0303  = \u0329  _= \u0329  _0 \u0325  _d \u032a  _^ \u032f  _} \u031a "
    "_t \u0324  _k \u0330  _a \u033a  _m \u033b  _N \u033c  _v \u032c  _+ \u031f  _- \u0320 "
    '_" \u0308  _x \u033d  _r \u031d  _o \u031e  _A \u0318  _q \u0319  _O \u0339  _c \u031c '
    "_e \u0334  _X \u0306  _ \u0361"
)
_XSAMPA_SYMBOL = re.compile("|".join(map(re.escape, sorted(_XSAMPA, key=len, reverse=True))))
# CELEX's one character a phone: English, and then what German and Dutch add.
_DISC = {letter: letter for letter in "pbtdkmnlfvszjxhw"} | _pairs(
    "g ɡ  r ɹ  R ɹ  N ŋ  T θ  D ð  S ʃ  Z ʒ  J tʃ  _ dʒ  C ŋ̍  F m̩  H n̩  P l̩ "
    "I ɪ  E ɛ  { æ  V ʌ  Q ɒ  U ʊ  @ ə  i iː  # ɑː  $ ɔː  u uː  3 ɜː "
    "1 eɪ  2 aɪ  4 ɔɪ  5 əʊ  6 aʊ  7 ɪə  8 ɛə  9 ʊə  c æ̃  q ɑ̃ː  0 æ̃ː  ~ ɒ̃ː "
    "+ pf  = ts  G ɣ  a aː  e eː  o oː  y yː  | øː  ) ɛː  W ai  B au  X ɔy  Y ʏ  / œ  & a "
    "A ɑ  O ɔ  } ʉ  K ɛi  L œy  M ɑu  ! iːː  ( yːː  * œː  < ɒː  ^ œ̃ː"
)
# Initials and finals. Dictionaries write ü as v, and the vowels of zi and zhi as ii and iii.
_PINYIN = _pairs(
    "b p  p pʰ  m m  f f  d t  t tʰ  n n  l l  g k  k kʰ  h x  j tɕ  q tɕʰ  x ɕ  zh ʈʂ  ch ʈʂʰ "
    "sh ʂ  r ɻ  z ts  c tsʰ  s s  y j  w w  ng ŋ "
    "a a  o o  e ɤ  i i  u u  v y  ii ɨ  iii ɨ  er ɚ  ai aɪ  ei eɪ  ao aʊ  ou oʊ "
    "ia ja  ie jɛ  io jo  iao jaʊ  iu joʊ  iou joʊ  ua wa  uo wo  uai waɪ  ui weɪ  uei weɪ "
    "ue wə  va ɥɛ  ve ɥɛ  an an  en ən  in in  un wən  uen wən  vn yn  ian jɛn  uan wan  van ɥɛn "
    "ang aŋ  eng əŋ  ing iŋ  ong ʊŋ  iang jaŋ  iong jʊŋ  uang waŋ  ueng wəŋ"
)


def _from_xsampa(symbol: str) -> str:
    parts = _XSAMPA_SYMBOL.findall(symbol)
    if "".join(parts) != symbol or symbol.endswith("_") or symbol in ("ch", "sh", "zh", "ng"):
        return ""
    if len(parts) > 2 and symbol.isalpha() and symbol.islower():
        return symbol  # perhaps a name, such as spn, which the IPA's reader tells from a phone
    return "".join(_XSAMPA[part] for part in parts)


class Alphabet(NamedTuple):
    title: str
    to_ipa: Callable[[str], str]


ALPHABETS = {
    "arpabet": Alphabet("ARPAbet", lambda s: _ARPABET.get(s.lower(), "") if s.isupper() else ""),
    "ipa": Alphabet("IPA", lambda symbol: symbol),
    "timit": Alphabet("TIMIT's ARPAbet", lambda symbol: _ARPABET.get(symbol, "")),
    "pinyin": Alphabet("pinyin", lambda symbol: _PINYIN.get(symbol.replace("ü", "v"), "")),
    "disc": Alphabet("CELEX DISC", lambda symbol: _DISC.get(symbol, "")),
    "xsampa": Alphabet("X-SAMPA", _from_xsampa),
}


@cache
def features_in(alphabet: str, symbol: str) -> Features | None:
    return ipa_features(ALPHABETS[alphabet].to_ipa(symbol))


def features_of(symbol: str, alphabet: str) -> Features | None:
    """Return a symbol's features in an alphabet, or those of a stray that can mean one thing only.

    Such a stray is a plain vowel, a letter that only the IPA has, or ARPAbet in the other case.
    """
    if found := features_in(alphabet, symbol):
        return found
    if not symbol.isascii() or symbol in ("a", "e", "i", "o", "u"):
        return features_in("ipa", symbol)
    if alphabet in ("arpabet", "timit") and symbol not in ("y", "q"):
        return features_in("timit", symbol.lower())
    return None
