"""Step 3: the weighted graph.

W(x, y) = mu S(x, y)          for one talker (so a token's own edge weighs mu)
          (1 - mu) S(x, y)    for one word and two talkers
          0                   otherwise
"""

import copy
from collections.abc import Iterator
from numbers import Real
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from graphphon.eigenmap.blocks import Blocks, Codes, Edges
from graphphon.eigenmap.design import Design
from graphphon.eigenmap.similarity import Patterns
from graphphon.errors import AnalysisError

DEFAULT_MU = 1 / 6


def check_mu(mu: float) -> None:
    if not (isinstance(mu, Real) and 0 < mu < 1):
        raise AnalysisError(
            f"mu must lie strictly between 0 and 1, not {mu!r}. It is the weight of edges within "
            "a talker, against 1 - mu for edges between talkers; the poster uses 1/6."
        )


class Weights:
    """W, as something to multiply vectors by."""

    def __init__(self, patterns: Patterns, design: Design, *, mu: float) -> None:
        check_mu(mu)
        self.patterns, self.design, self.mu = patterns, design, float(mu)
        self.same_talker = Blocks(patterns, design.talkers)
        self.same_word = Blocks(patterns, design.shared_words(), apart=design.talkers)

    def with_mu(self, mu: float) -> Self:
        """Return the same similarities, weighed otherwise."""
        check_mu(mu)
        other = copy.copy(self)
        other.mu = float(mu)
        return other

    def __len__(self) -> int:
        return len(self.patterns)

    def __matmul__(self, vector: NDArray[np.floating]) -> NDArray[np.float64]:
        return self.mu * (self.same_talker @ vector) + (1 - self.mu) * (self.same_word @ vector)

    def edges(self) -> Iterator[Edges]:
        """Yield `(i, j, W[i, j])` in batches, for each edge with i < j."""
        for blocks, factor in ((self.same_talker, self.mu), (self.same_word, 1 - self.mu)):
            yield from ((i, j, factor * similarities) for i, j, similarities in blocks.pairs())

    def to_sparse(self, i: Codes, j: Codes, values: NDArray[np.float64]) -> sparse.csr_array:
        """Return the matrix of some of those edges, and of each token's own."""
        places = i.astype(np.int32), j.astype(np.int32)
        upper = sparse.csr_array((values, places), shape=(len(self), len(self)))
        return upper + upper.T + self.mu * sparse.eye_array(len(self), format="csr")
