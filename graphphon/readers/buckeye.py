"""The Buckeye corpus's .words and .phones files, which give each label's end time."""

import re

from graphphon.errors import InputError
from graphphon.readers.files import decode
from graphphon.readers.tier import Parsed, Tier

_ENTRY = re.compile(r"\s*(-?\d+\.?\d*)\s+\d+(?:\s+(.*))?")
_WORD_IN_TAG = re.compile(r"<(?:LAUGH|NOISE|VOCNOISE|EXT|HES)[-_]([^>]+)>", re.IGNORECASE)
_NOT_PHONES = {"SIL", "NOISE", "VOCNOISE", "IVER", "IVER-LAUGH", "LAUGH", "UNKNOWN", "EXCLUDE"}

Entry = tuple[float, float, list[str]]


def parse_buckeye(word_file: bytes, phone_file: bytes, encoding: str | None = None) -> Parsed:
    word_text, phone_text = decode(word_file, encoding), decode(phone_file, encoding)
    words = _entries(word_text.text, ".words")
    said = [entry for entry in words if not entry[2][0].startswith(("<", "{"))]
    phones = [(start, end, _phone(f[0])) for start, end, f in _entries(phone_text.text, ".phones")]
    spelled = [(start, end, _WORD_IN_TAG.sub(r"\1", f[0])) for start, end, f in words]
    return Parsed(
        [
            Tier.from_rows("words", spelled, role="word"),
            Tier.from_rows("phones", phones, role="phone"),
            Tier.from_rows("citation", [(s, e, f[1]) for s, e, f in said if len(f) > 1]),
            Tier.from_rows("pos", [(s, e, f[-1]) for s, e, f in said if len(f) > 2]),
        ],
        (word_text.note or phone_text.note,),
    )


def buckeye_talker(folder: str, stem: str) -> dict[str, str] | None:
    return {"name": stem[:3]} if re.fullmatch(r"s\d{4}[a-z]", stem) else None


def _phone(label: str) -> str:
    symbol = label.partition("+")[0]
    return f"<{symbol}>" if symbol in _NOT_PHONES else symbol


def _entries(text: str, extension: str) -> list[Entry]:
    lines = [line.strip() for line in text.splitlines()]
    if lines and "#" not in lines:
        raise InputError(f"its {extension} file has no line with # to end its header.")
    first = lines.index("#") + 1 if lines else 0
    entries: list[Entry] = []
    for number, line in enumerate(lines[first:], start=first + 1):
        if match := _ENTRY.fullmatch(line):
            fields = [field.strip() for field in (match[2] or "").split(";")]
            entries.append((entries[-1][1] if entries else 0.0, float(match[1]), fields))
        elif line:
            raise InputError(
                f"line {number} of its {extension} file: expected a time, a colour and a label, "
                f"found {line[:40]!r}."
            )
    return entries
