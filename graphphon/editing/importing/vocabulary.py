"""The node types that many files share: talkers, words, pronunciations and phones."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from graphphon.editing.properties import ORIGINS, spelled_as, stored_properties
from graphphon.enrich.forms import Dictionary, DictionaryForm
from graphphon.enrich.runs import lookup
from graphphon.phones.alphabets import features_of, likeliest_alphabet
from graphphon.phones.labels import symbol_and_stress
from graphphon.store.ids import Ids
from graphphon.store.snapshot import Snapshot
from graphphon.store.transaction import Transaction

_KEYS = {"Talker": "name", "Word": "text", "Phone": "symbol"}


class Vocabulary:
    """Gives each key its id: the stored one, or a fresh one the first time it is asked for."""

    def __init__(self, change: Transaction) -> None:
        self._change = change
        self.known: dict[str, dict[Any, int]] = {}
        for node, key in _KEYS.items():
            rows = change.read(node, [key, "id"]).to_pydict()
            self.known[node] = dict(zip(rows[key], rows["id"], strict=True))
        rows = change.read("Pronunciation", ["word_id", "phones", "id"]).to_pydict()
        forms = zip(rows["word_id"], rows["phones"], strict=True)
        self.known["Pronunciation"] = dict(zip(forms, rows["id"], strict=True))

    def ids(self, node: str, keys: pd.Series | pd.Categorical) -> Ids:
        """Return an id for each key, and -1 for a missing one."""
        codes, distinct = pd.factorize(keys)
        return lookup(self._interned(node, distinct.tolist()), codes)

    def pronunciation_ids(self, words: pd.Series, phones: pd.Series) -> Ids:
        said = phones.notna().to_numpy()
        keys = zip(self.ids("Word", words[said]).tolist(), phones[said].tolist(), strict=True)
        ids = np.full(len(phones), -1)
        ids[said] = self._interned("Pronunciation", keys)
        return ids

    def _interned(self, node: str, keys: Iterable[Hashable]) -> Ids:
        known, keys = self.known[node], list(keys)
        fresh = [key for key in dict.fromkeys(keys) if key not in known]
        known.update(zip(fresh, self._change.new_ids(len(fresh)).tolist(), strict=True))
        return np.array([known[key] for key in keys], np.int64)


def nuclei_among(
    symbols: Iterable[str], alphabet: str, snapshot: Snapshot, ids: dict[str, int]
) -> frozenset[str]:
    """Return the symbols that head a syllable, by the alphabet or by the user's own word."""
    said: dict[int, bool] = {}
    for origin in reversed(ORIGINS):
        own = spelled_as(stored_properties(snapshot, "Phone", origin), ["is_vowel", "syllabic"])
        for name in own.columns.intersection(["is_vowel", "syllabic"]).sort_values():
            said |= own[name].dropna().to_dict()

    def is_nucleus(symbol: str) -> bool:
        features = features_of(symbol, alphabet)
        return said.get(ids.get(symbol, -1), bool(features and features.syllabic))

    return frozenset(filter(is_nucleus, symbols))


def dictionary_for(words: Iterable[str], alphabet: str, snapshot: Snapshot) -> Dictionary:
    """Return the attached dictionary's forms for some words, in the corpus's case of ARPAbet."""
    if not snapshot.count("Dictionary"):
        return {}
    entries = snapshot.read("Dictionary").to_pandas()
    entries = entries[entries["text"].isin(list(words))]
    labels = [text.split() for text in entries["labels"].tolist()]
    own = likeliest_alphabet({symbol_and_stress(label)[0] for form in labels for label in form})
    recase = {("arpabet", "timit"): str.lower, ("timit", "arpabet"): str.upper}.get(
        (own, alphabet), str
    )
    dictionary: dict[str, list[DictionaryForm]] = {}
    for text, form in zip(entries["text"].tolist(), labels, strict=True):
        symbols, stresses = zip(*map(symbol_and_stress, form), strict=True)
        dictionary.setdefault(text, []).append(
            DictionaryForm(tuple(map(recase, symbols)), stresses)
        )
    return dictionary
