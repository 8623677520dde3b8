"""Placing tokens by their sound alone: kernel ridge regression from patterns to coordinates.

The kernel is `S ** sharpness`. Sharpness and ridge are chosen by how well each training
talker's coordinates are predicted from the other talkers', so no label and no new token has
any say in them.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import linalg

from graphphon.eigenmap.blocks import Codes
from graphphon.eigenmap.embedding import Coordinates, Embedding
from graphphon.eigenmap.similarity import Factors, Patterns

_SHARPNESSES = np.array([0.5, 1, 2, 4])  # times the reciprocal of the median divergence
_RIDGES = (0.03, 0.1, 0.3, 1.0)
_FOLDS = 8
_MOST_ANCHORS = 1024
_MOST_TOKENS_TO_TUNE_ON = 640
_ROWS_AT_ONCE = 4096

Matrix = NDArray[np.float64]


@dataclass(frozen=True)
class SoundMap:
    """A smooth function from patterns to coordinates: a weighted sum of kernels at anchors."""

    anchors: Codes
    coefficients: Coordinates
    sharpness: float
    ridge: float

    @classmethod
    def fit(cls, embedding: Embedding) -> Self:
        sharpness, ridge = _cross_validated(embedding)
        anchors = _sample(len(embedding.patterns), _MOST_ANCHORS)
        root, targets = _ridge_system(embedding, anchors, sharpness, ridge)
        return cls(anchors, root @ targets, sharpness, ridge)

    def place(self, embedding: Embedding, patterns: Patterns) -> Coordinates:
        kernels = _kernels(patterns, embedding.patterns[self.anchors], self.sharpness)
        return np.vstack([kernel @ self.coefficients for _, kernel in kernels])

    def place_left_out(self, embedding: Embedding) -> Coordinates:
        """Return where each training token falls when the regression has not seen it."""
        root, _ = _ridge_system(embedding, self.anchors, self.sharpness, self.ridge)
        patterns, placed = embedding.patterns, np.empty_like(embedding.coordinates)
        for rows, kernel in _kernels(patterns, patterns[self.anchors], self.sharpness):
            leverage = np.square(kernel @ root).sum(axis=1, keepdims=True)
            own_share = leverage * embedding.coordinates[rows]
            placed[rows] = (kernel @ self.coefficients - own_share) / (1 - leverage)
        return placed


def _ridge_system(
    embedding: Embedding, anchors: Codes, sharpness: float, ridge: float
) -> tuple[Matrix, Matrix]:
    """Return R and T, such that the coefficients are `R T` and a token's leverage is `|k R|²`.

    Features are Nyström's, so with every token an anchor this is exact kernel ridge regression.
    """
    at = embedding.patterns[anchors]
    basis = _basis(np.vstack([kernel for _, kernel in _kernels(at, at, sharpness)]))
    gram = np.zeros((len(at), len(at)))
    moments = np.zeros((len(at), embedding.coordinates.shape[1]))
    for rows, kernel in _kernels(embedding.patterns, at, sharpness):
        gram += kernel.T @ kernel
        moments += kernel.T @ embedding.coordinates[rows]
    lower = np.linalg.cholesky(basis.T @ gram @ basis + ridge * np.eye(basis.shape[1]))
    root = linalg.solve_triangular(lower, basis.T, lower=True).T
    return root, root.T @ moments


def _cross_validated(embedding: Embedding) -> tuple[float, float]:
    """Return the sharpness and ridge that best predict held-out talkers' coordinates."""
    chosen = _sample(len(embedding.patterns), _MOST_TOKENS_TO_TUNE_ON)
    patterns, targets = embedding.patterns[chosen], embedding.coordinates[chosen]
    talkers = np.unique(embedding.design.talkers[chosen], return_inverse=True)[1]
    folds = (talkers if talkers.any() else np.arange(len(chosen))) % _FOLDS
    held_out = [np.flatnonzero(folds == fold) for fold in np.unique(folds)]
    factors = Factors(patterns, patterns.mean(axis=0))
    divergences = -factors.log_similarity(factors).astype(np.float64)
    typical = max(float(np.median(divergences[np.triu_indices(len(chosen), 1)])), 1e-3)

    errors = {}
    for sharpness in (_SHARPNESSES / typical).tolist():
        values, vectors = np.linalg.eigh(np.exp(-sharpness * divergences))
        for ridge in _RIDGES:
            # With G = (K + ridge I)⁻¹, a held-out set's residuals are G[set, set]⁻¹ (G y)[set].
            root = vectors / np.sqrt(np.maximum(values, 0) + ridge)
            dual = root @ (root.T @ targets)
            errors[sharpness, ridge] = sum(
                np.square(np.linalg.solve(root[rows] @ root[rows].T, dual[rows])).sum()
                for rows in held_out
            )
    return min(errors, key=errors.__getitem__)


def _kernels(
    patterns: Patterns, anchors: Patterns, sharpness: float
) -> Iterator[tuple[slice, Matrix]]:
    reference = anchors.mean(axis=0)
    known = Factors(anchors, reference)
    for start in range(0, len(patterns), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        logarithms = Factors(patterns[rows], reference).log_similarity(known)
        yield rows, np.exp(logarithms * np.float64(sharpness))


def _basis(kernel: Matrix) -> Matrix:
    """Return `K^-½` on K's clearly positive part. S is not quite a positive definite kernel."""
    values, vectors = np.linalg.eigh(kernel)
    clear = values > 1e-3
    return vectors[:, clear] / np.sqrt(values[clear])


def _sample(n: int, most: int) -> Codes:
    return np.sort(np.random.default_rng(0).permutation(n)[:most])
