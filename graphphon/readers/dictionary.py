"""Pronunciation dictionaries in the forms of CMUdict and of the Montreal Forced Aligner."""

import logging
import re
from collections import Counter
from itertools import chain, pairwise
from statistics import median_high
from typing import NamedTuple

import pandas as pd

from graphphon.errors import InputError
from graphphon.phones.alphabets import features_in
from graphphon.phones.choosing import choose_phone_set, is_strange
from graphphon.phones.labels import word_text
from graphphon.readers.files import decode, read_bytes

log = logging.getLogger(__name__)

_VARIANT_NUMBER = re.compile(r"(?<=.)\(\d+\)$")
_DECIMAL = re.compile(r"\d*[.,]\d+(e[-+]?\d+)?|\d+e[-+]\d+", re.IGNORECASE)
_WORD_OR_COUNT = re.compile(r"\(?([A-Za-z]{4,}|\d\d[\d/-]*)[.,:)]?")


class _Entry(NamedTuple):
    place: str
    word: str
    fields: list[str]

    @property
    def labels(self) -> list[str]:
        return " ".join(self.fields).split()

    @property
    def text(self) -> str:
        return " ".join([self.word, *self.labels])


def read_dictionary(path: str, encoding: str | None = None) -> pd.DataFrame:
    """Return `text` and `labels` for each form, in the file's order."""
    try:
        text, note = decode(read_bytes(path), encoding)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if note:
        log.warning("%s is %s.", path, note)

    entries = []
    for number, line in enumerate(text.splitlines(), start=1):
        if entry := _without_comment(line).strip():
            word, *fields = _fields(entry)
            entries.append(_Entry(f"{path}, line {number}", word.strip(), fields))
    entries = _without_titles(entries)
    if not entries:
        raise InputError(f"{path} has no entries. Each line needs a word and then its phones.")

    words = [word_text(_VARIANT_NUMBER.sub("", entry.word)) for entry in entries]
    forms = _without_probabilities([_labels_after_columns(entry) for entry in entries])
    _check_probabilities(entries, forms)
    _check_last_column(entries)
    pairs = zip(words, map(" ".join, forms), strict=True)
    return pd.DataFrame(dict.fromkeys(pairs).keys(), columns=["text", "labels"])


def _without_titles(entries: list[_Entry]) -> list[_Entry]:
    """Leave out a title or header above the entries, and a total below them."""
    first, end = 0, len(entries)
    while first < end and _is_prose(entries[first]):
        first += 1
    while first < end and _is_prose(entries[end - 1]):
        end -= 1
    others = entries[:first] + entries[end:]
    # Where phones are written without spaces, entries look like prose too.
    if first == end or (others and any(map(_is_prose, entries[first:end]))):
        return entries
    for entry in others:
        log.warning(
            "%s is no word with its phones, and is passed over: %r.", entry.place, entry.text
        )
    return entries[first:end]


def _is_prose(entry: _Entry) -> bool:
    prose = [
        label
        for label in entry.labels
        if _WORD_OR_COUNT.fullmatch(label) and not features_in("pinyin", label)
    ]
    return bool(prose) and len(prose) >= sum(not _is_number(label) for label in entry.labels) / 3


def _labels_after_columns(entry: _Entry) -> list[str]:
    fields = list(entry.fields)
    while len(fields) > 1 and (_is_number(fields[0].strip()) or not fields[0].strip()):
        del fields[0]  # MFA's probabilities, in columns of their own
    labels = " ".join(fields).split()
    if not labels or _DECIMAL.fullmatch(labels[-1]):
        raise InputError(f"{entry.place}: {entry.word!r} has no phones after it.")
    return labels


def _check_probabilities(entries: list[_Entry], forms: list[list[str]]) -> None:
    """Raise if something else than a number stands where most entries have a probability."""
    counts = [len(entry.labels) - len(form) for entry, form in zip(entries, forms, strict=True)]
    usual_count = median_high(counts)
    if not usual_count:
        return
    phone_set = choose_phone_set(Counter(chain.from_iterable(forms)))
    has_one_cell_of_phones = any(" " in entry.fields[-1] for entry in entries)
    for entry, form, count in zip(entries, forms, counts, strict=True):
        if count >= usual_count or len(form) == 1:
            continue
        n_filled = sum(bool(field.strip()) for field in entry.fields)
        has_cell_too_many = has_one_cell_of_phones and n_filled > count + 1
        if has_cell_too_many or is_strange(phone_set, form[0]):
            raise InputError(
                f"{entry.place}: {form[0]!r} stands where other entries have a probability. "
                "Give a number there, or nothing."
            )


def _check_last_column(entries: list[_Entry]) -> None:
    for entry in entries:
        for cell in entry.fields[:-1]:
            if " " in cell.strip():
                raise InputError(
                    f"{entry.place}: {entry.fields[-1]!r} stands in a column after the phones. "
                    "Delete that column."
                )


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
