"""Pronunciation dictionaries in the forms of CMUdict and of the Montreal Forced Aligner."""

import re

import pandas as pd

from graphphon.errors import InputError
from graphphon.phones.labels import word_text
from graphphon.readers.files import decode, read_bytes

_VARIANT_NUMBER = re.compile(r"(?<=.)\(\d+\)$")
# MFA's probabilities. Without a tab they need a point, to differ from X-SAMPA's digit phones.
_PROBABILITIES = re.compile(r"^(?:\d+\.\d+(?:e-?\d+)?\s+|\d+\t(?=.*\t|\S+ ))+")


def read_dictionary(path: str) -> pd.DataFrame:
    """Return `text` and `labels` for each form, in the file's order."""
    try:
        lines = decode(read_bytes(path)).splitlines()
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    entries = []
    for number, line in enumerate(lines, start=1):
        entry = line.partition(" # ")[0].strip()
        if not entry or entry.startswith((";;;", "##", "# ")):
            continue
        word, *rest = entry.split("\t" if "\t" in entry else None, maxsplit=1)
        labels = _PROBABILITIES.sub("", "".join(rest).strip()).split()
        if not labels:
            raise InputError(f"{path}, line {number}: {word!r} has no phones after it.")
        entries.append((word_text(_VARIANT_NUMBER.sub("", word)), " ".join(labels)))
    if not entries:
        raise InputError(f"{path} has no entries. Each line needs a word and then its phones.")
    return pd.DataFrame(dict.fromkeys(entries).keys(), columns=["text", "labels"])
