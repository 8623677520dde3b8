"""Syllables by maximal onset."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from graphphon.phones.ipa import Features

Phones = tuple[str, ...]


@dataclass(frozen=True)
class Phonotactics:
    nuclei: frozenset[str]
    onsets: frozenset[Phones]

    def syllabify(self, phones: Phones) -> list[tuple[int, int, int]]:
        """Return (first, nucleus, past the last) for each syllable. A word may have none."""
        peaks = [place for place, phone in enumerate(phones) if phone in self.nuclei]
        if not peaks:
            return []
        starts = [0]
        for left, right in pairwise(peaks):
            legal = (at for at in range(left + 1, right) if phones[at:right] in self.onsets)
            starts.append(next(legal, right))
        return list(zip(starts, peaks, [*starts[1:], len(phones)], strict=True))


def learn_onsets(
    forms: Iterable[Sequence[str]],
    nuclei: Collection[str],
    features_of: Callable[[str], Features | None],
) -> frozenset[Phones]:
    """Return the clusters that begin a word, and each single consonant other than [ŋ].

    Single consonants are granted because a small corpus begins no word with some of them.
    """
    onsets: set[Phones] = set()
    symbols: set[str] = set()
    for phones in forms:
        symbols.update(phones)
        for place, phone in enumerate(phones):
            if phone in nuclei:
                onsets.add(tuple(phones[:place]))
                break
    for symbol in symbols.difference(nuclei):
        features = features_of(symbol)
        if features is None or features.ipa != "ŋ":
            onsets.add((symbol,))
    return frozenset(onsets - {()})
