"""Pronunciation dictionaries in the forms of CMUdict and of the Montreal Forced Aligner."""

import logging
import re
from itertools import pairwise

import pandas as pd

from graphphon.errors import InputError
from graphphon.phones.labels import word_text
from graphphon.readers.files import decode, read_bytes

log = logging.getLogger(__name__)

_VARIANT_NUMBER = re.compile(r"(?<=.)\(\d+\)$")
_DECIMAL = re.compile(r"\d*[.,]\d+(e[-+]?\d+)?|\d+e[-+]\d+", re.IGNORECASE)


def read_dictionary(path: str, encoding: str | None = None) -> pd.DataFrame:
    """Return `text` and `labels` for each form, in the file's order."""
    try:
        text, note = decode(read_bytes(path), encoding)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if note:
        log.warning("%s is %s.", path, note)

    words, forms = [], []
    for number, line in enumerate(text.splitlines(), start=1):
        entry = _without_comment(line).strip()
        if not entry:
            continue
        word, *fields = _fields(entry)
        while len(fields) > 1 and (_is_number(fields[0].strip()) or not fields[0].strip()):
            del fields[0]  # MFA's probabilities, in columns of their own
        if not (labels := " ".join(fields).split()):
            raise InputError(f"{path}, line {number}: {word!r} has no phones after it.")
        words.append(word_text(_VARIANT_NUMBER.sub("", word.strip())))
        forms.append(labels)
    if not forms:
        raise InputError(f"{path} has no entries. Each line needs a word and then its phones.")
    entries = zip(words, map(" ".join, _without_probabilities(forms)), strict=True)
    return pd.DataFrame(dict.fromkeys(entries).keys(), columns=["text", "labels"])


def _fields(entry: str) -> list[str]:
    if "\t" not in entry:
        return entry.split(maxsplit=1)
    # A spreadsheet may put a cell in quotes. One that only starts with a quote has a stress mark.
    return [
        field[1:-1].replace('""', '"') if len(field) > 2 and field[0] == field[-1] == '"' else field
        for field in entry.split("\t")
    ]


def _without_comment(line: str) -> str:
    if line.lstrip().startswith((";;;", "##", "# ")):
        return ""
    entry, _, comment = line.partition(" # ")
    # In DISC # is a vowel, and each phone is one character.
    return line if all(len(label) == 1 for label in comment.split()) else entry


def _without_probabilities(forms: list[list[str]]) -> list[list[str]]:
    """Take off the numbers before the phones, where only spaces set them apart.

    In X-SAMPA and DISC a digit can be a phone. There a bare 1 is a probability only if every
    entry starts with a number.
    """
    has_digit_phones = any(form[-1].isdigit() or _has_inner_digit(form) for form in forms)
    all_have_one = all(len(form) > 1 and _is_number(form[0]) for form in forms)

    def is_probability(label: str, place: int) -> bool:
        if _DECIMAL.fullmatch(label):
            return True
        return label.isdigit() and (not has_digit_phones or (all_have_one and place == 0))

    def phones(form: list[str]) -> list[str]:
        place = 0
        while place < len(form) - 1 and is_probability(form[place], place):
            place += 1
        return form[place:]

    return [phones(form) for form in forms]


def _has_inner_digit(form: list[str]) -> bool:
    return any(label.isdigit() and not _is_number(before) for before, label in pairwise(form))


def _is_number(text: str) -> bool:
    return text.isdigit() or _DECIMAL.fullmatch(text) is not None
