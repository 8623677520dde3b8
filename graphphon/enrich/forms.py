"""All that follows from a word and its phones, worked out once for each distinct form."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd

from graphphon.enrich.edits import closest_form
from graphphon.enrich.syllables import Phones, Phonotactics
from graphphon.phones.labels import is_unknown

ROLES = ("onset", "nucleus", "coda")


class DictionaryForm(NamedTuple):
    phones: Phones
    stresses: tuple[int | None, ...]


Dictionary = Mapping[str, Sequence[DictionaryForm]]


def describe_forms(
    forms: Sequence[tuple[str, Phones]], phonotactics: Phonotactics, dictionary: Dictionary
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return a table with a row for each form, and one with a row for each phone of each."""
    sizes = np.array([len(phones) for _, phones in forms], np.intp)
    first = sizes.cumsum() - sizes
    symbols = pd.Series(list(chain.from_iterable(phones for _, phones in forms)), dtype="str")
    owner = np.arange(len(forms)).repeat(sizes)

    roles, opens = [], np.zeros(len(symbols), bool)
    for at, (_, phones) in zip(first.tolist(), forms, strict=True):
        syllables = phonotactics.syllabify(phones)
        roles += [] if syllables else [-1] * len(phones)
        for start, nucleus, stop in syllables:
            roles += [0] * (nucleus - start) + [1] + [2] * (stop - nucleus - 1)
            opens[at + start] = True

    unknown = np.array([is_unknown(word) for word, _ in forms], bool)[owner]
    unknown |= symbols.isin([symbol for symbol in symbols.unique() if is_unknown(symbol)])
    occurrence = symbols.groupby([owner, symbols]).cumcount() + 1
    by_phone = pd.DataFrame(
        {
            "role": np.array(roles, np.int8),
            "opens_syllable": opens,
            "slot": symbols + "." + occurrence.astype("str"),
        }
    )
    by_form = pd.DataFrame(
        {
            "word": pd.array([word for word, _ in forms], "str"),
            "phones": pd.array([" ".join(phones) or None for _, phones in forms], "str"),
            "first": first,
        }
    )
    if dictionary:
        edits_by_form, edits_by_phone = _against(dictionary, forms, phonotactics)
        slots = edits_by_phone.pop("slot").fillna(by_phone["slot"])
        by_form, by_phone = by_form.join(edits_by_form), by_phone.join(edits_by_phone)
        by_phone["slot"] = slots.where(by_phone["edit"] != "insertion", slots + ".inserted")
    by_phone["slot"] = by_phone["slot"].where(~unknown)
    return by_form, by_phone


def _against(
    dictionary: Dictionary, forms: Sequence[tuple[str, Phones]], phonotactics: Phonotactics
) -> tuple[pd.DataFrame, pd.DataFrame]:
    by_form: list[tuple[object, ...]] = []
    by_phone: list[tuple[object, ...]] = []
    for word, said in forms:
        if not (entries := dictionary.get(word)) or not said or any(map(is_unknown, said)):
            by_form.append((None,) * 5)
            by_phone += [(None,) * 4] * len(said)
            continue
        best, places = closest_form(said, [entry.phones for entry in entries], phonotactics.nuclei)
        expected, stresses = entries[best]
        edits: Counter[str] = Counter()
        for phone, at in zip(said, places, strict=True):
            if at is None:
                by_phone.append(("insertion", None, None, None))
            else:
                slot = f"{expected[at]}.{expected[: at + 1].count(expected[at])}"
                edit = "match" if phone == expected[at] else "substitution"
                by_phone.append((edit, expected[at], stresses[at], slot))
            edits[str(by_phone[-1][0])] += 1
        deleted = [phone for at, phone in enumerate(expected) if at not in places]
        counts = edits["substitution"], edits["insertion"], len(deleted)
        by_form.append((" ".join(expected), " ".join(deleted) or None, *counts))

    counted = dict.fromkeys(("n_substitutions", "n_insertions", "n_deletions"), "Int64")
    form_types = {"dictionary_form": "str", "deleted": "str", **counted}
    phone_types = {"edit": "str", "dictionary_phone": "str", "stress": "Int64", "slot": "str"}
    return (
        pd.DataFrame(by_form, columns=list(form_types)).astype(form_types),
        pd.DataFrame(by_phone, columns=list(phone_types)).astype(phone_types),
    )
