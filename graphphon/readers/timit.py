"""TIMIT's .phn and .wrd files, in the layout of the discs or of NLTK's sample."""

import re

from graphphon.errors import InputError
from graphphon.phones.alphabets import features_in
from graphphon.readers.files import decode
from graphphon.readers.tier import Parsed, Tier

_SAMPLE_RATE = 16_000
_CLOSURE_OF = {release: f"{release}cl" for release in "bdgptk"} | {"jh": "dcl", "ch": "tcl"}
_TALKER_FOLDER = re.compile(
    r"(?:(?P<part>train|test)[/\\])?(?P<dialect>dr\d)[-/\\](?P<name>[fm][a-z]{3}\d)$"
)

Row = tuple[float, float, str]


def parse_timit(phone_file: bytes, word_file: bytes, encoding: str | None = None) -> Parsed:
    """Join each closure to its release. The release marks the burst, and before a vowel the VOT."""
    phone_text, word_text = decode(phone_file, encoding), decode(word_file, encoding)
    marked = _rows(phone_text.text, ".phn")
    phones: list[Row] = []
    vots: list[Row] = []
    bursts: list[Row] = []
    closure_start = {}
    for (start, end, label), following in zip(marked, [*marked[1:], None], strict=False):
        if label in _CLOSURE_OF:
            features = following and features_in("timit", following[2])
            (vots if features and features.is_vowel else bursts).append((start, end, label))
            if phones and phones[-1][2] == _CLOSURE_OF[label]:
                closure_start[start] = phones.pop()[0]
        phones.append((closure_start.get(start, start), end, label))
    # A word that begins at a release begins at its closure, so that it holds the whole stop.
    words = [
        (closure_start.get(s, s), end, label) for s, end, label in _rows(word_text.text, ".wrd")
    ]
    rows = {"word": words, "phone": phones, "vot": vots, "burst": bursts}
    tiers = [Tier.from_rows(role, found, role=role) for role, found in rows.items()]
    return Parsed(tiers, (phone_text.note or word_text.note,))


def timit_talker(folder: str, stem: str) -> dict[str, str] | None:
    """Return the name, gender, dialect region and, on the discs, the part that a path gives."""
    if not (match := _TALKER_FOLDER.search(folder.lower())):
        return None
    known = {key: value for key, value in match.groupdict().items() if value}
    return known | {"gender": match["name"][0].upper()}


def _rows(text: str, extension: str) -> list[Row]:
    rows = []
    for number, line in enumerate(text.splitlines(), start=1):
        if match := re.fullmatch(r"\s*(\d{1,12})\s+(\d{1,12})\s+(\S.*)", line):
            start, end, label = match.groups()
            rows.append((int(start) / _SAMPLE_RATE, int(end) / _SAMPLE_RATE, label.strip()))
        elif line.strip():
            raise InputError(
                f"line {number} of its {extension} file: expected a first sample, a last sample "
                f"and a label, found {line[:40]!r}."
            )
    return rows
