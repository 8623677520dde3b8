"""Who said which word: all that decides which tokens are linked."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from graphphon.eigenmap.blocks import Codes
from graphphon.errors import AnalysisError, listing


@dataclass(frozen=True)
class Design:
    """Each token's talker and word, as codes into lists of names. A missing word is -1."""

    talkers: Codes
    words: Codes
    talker_names: pd.Index
    word_names: pd.Index

    @classmethod
    def from_labels(cls, talkers: ArrayLike, words: ArrayLike, *, n_tokens: int) -> Self:
        talker_codes, talker_names = pd.factorize(_labels(talkers, "talkers", n_tokens))
        word_codes, word_names = pd.factorize(_labels(words, "words", n_tokens))
        if (talker_codes < 0).any():
            raise AnalysisError(f"token {talker_codes.argmin()} has no talker. Give each one.")
        return cls(talker_codes, word_codes, talker_names, word_names)

    def encode(
        self, talkers: ArrayLike | None, words: ArrayLike | None, *, n_tokens: int
    ) -> tuple[Codes, Codes]:
        """Return the codes of new tokens: -1 for a talker or word that is absent or unknown."""

        def codes(labels: ArrayLike | None, what: str, names: pd.Index) -> Codes:
            if labels is None:
                return np.full(n_tokens, -1)
            return names.get_indexer(pd.Index(_labels(labels, what, n_tokens)))

        return codes(talkers, "talkers", self.talker_names), codes(words, "words", self.word_names)

    def coverage(self) -> sparse.csr_array:
        """Return how often each talker says each word: (talkers, words)."""
        said = self.words >= 0
        return sparse.csr_array(
            (np.ones(said.sum(), np.int64), (self.talkers[said], self.words[said])),
            shape=(len(self.talker_names), len(self.word_names)),
        )

    def shared_words(self) -> Codes:
        """Return the word codes, with -1 for a word that only one talker says."""
        n_talkers = np.bincount(self.coverage().indices, minlength=len(self.word_names))
        return np.where(np.append(n_talkers, 0)[self.words] > 1, self.words, -1)

    def count_edges(self) -> int:
        said, n = self.coverage(), len(self.talkers)
        across = np.square(said.sum(axis=0)).sum() - np.square(said.data).sum()
        return int(np.square(np.bincount(self.talkers)).sum() - n + across) // 2

    def components(self) -> NDArray[np.int32]:
        """Number each talker by the set of talkers that shared words join them to."""
        coverage = self.coverage()
        links = sparse.block_array([[None, coverage], [coverage.T, None]])
        return connected_components(links, directed=False)[1][: len(self.talker_names)]

    def main_component(self) -> NDArray[np.bool_]:
        """Say for each talker whether they are in the set that has the most tokens."""
        components = self.components()
        return components == np.bincount(components[self.talkers]).argmax()

    def take(self, rows: Codes) -> Self:
        """Return the design of some of the tokens."""
        words = pd.Categorical.from_codes(self.words[rows], self.word_names)
        return self.from_labels(self.talker_names[self.talkers[rows]], words, n_tokens=len(rows))

    def check_connected(self) -> None:
        """Refuse a graph in pieces: its smallest eigenvectors would only name the pieces."""
        main = self.main_component()
        if main.all():
            return
        cut_off, others = self.talker_names[~main], main.sum()
        one = len(cut_off) == 1
        raise AnalysisError(
            f"{'talker' if one else 'talkers'} {listing(cut_off)} {'shares' if one else 'share'} "
            f"no word with {f'the other {others}' if others > 1 else self.talker_names[main][0]}, "
            "so they cannot be aligned.\nLeave them out of the training tokens and project them "
            "instead, or use the smooth method."
        )


def _labels(labels: ArrayLike, what: str, n_tokens: int) -> pd.Series:
    if np.ndim(labels) != 1 or np.shape(labels) != (n_tokens,):
        raise AnalysisError(
            f"{what} must hold one label for each of the {n_tokens:,} patterns, "
            f"but has shape {np.shape(labels)}."
        )
    series = pd.Series(labels)
    return series.astype(object) if isinstance(series.dtype, pd.CategoricalDtype) else series
