"""Spelling a word as a store does. Those that graphphon 0.1.0 stored were case-folded."""

from graphphon.phones.labels import folded_word, word_text
from graphphon.store.snapshot import Snapshot


def folded_words(snapshot: Snapshot) -> set[str]:
    """Return the words that were stored as `masse` for Maße, or with their punctuation."""
    rows = snapshot.read("Word", ["text", "is_lowered"]).to_pydict()
    return {text for text, is_lowered in zip(*rows.values(), strict=True) if not is_lowered}


class Speller:
    """Gives the text of the Word that a label or a user's query means, in one store."""

    def __init__(self, snapshot: Snapshot, folded: set[str] | None = None) -> None:
        self._snapshot, self._folded = snapshot, folded

    def __call__(self, label: str) -> str:
        text, folded = word_text(label), folded_word(label)
        if text == folded:  # nearly always, so the store is seldom read
            return text
        if self._folded is None:
            self._folded = folded_words(self._snapshot)
        return folded if folded in self._folded else text
