"""Steps 4 and 5: solve `L γ = λ D γ` for `A = W / sqrt(d dᵀ)`, where d is W's row sums."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.linalg import ArpackNoConvergence, LinearOperator, eigsh

from graphphon.eigenmap.design import Design
from graphphon.eigenmap.similarity import Patterns
from graphphon.eigenmap.weights import Weights
from graphphon.errors import AnalysisError
from graphphon.parallel.threads import blas

Coordinates = NDArray[np.float64]

_TOLERANCE = 1e-6  # on the residual: about what float32 blocks can give
_MOST_RESTARTS = 300


@dataclass(frozen=True)
class Embedding:
    """A fitted eigenmap, with what is needed to place new tokens in it."""

    patterns: Patterns
    design: Design
    mu: float
    degrees: NDArray[np.float64]
    eigenvalues: NDArray[np.float64]
    coordinates: Coordinates


def check_components(n_components: int, *, n_tokens: int) -> None:
    if not (isinstance(n_components, Integral) and n_components >= 1):
        raise AnalysisError(f"n_components must be a whole number from 1, not {n_components!r}.")
    if n_components >= n_tokens:
        raise AnalysisError(
            f"{n_components} dimensions need at least {n_components + 1} tokens, and there are "
            f"{n_tokens}. Select more tokens, or ask for fewer dimensions."
        )


def embed(weights: Weights, *, n_components: int) -> Embedding:
    """Return the eigenvectors of the smallest non-zero eigenvalues.

    They are D-orthonormal, and each one's entry of largest size is positive.
    """
    n = len(weights)
    check_components(n_components, n_tokens=n)
    weights.design.check_connected()
    with blas().limit(limits=1):  # waking threads for each small product costs more than it saves
        degrees = weights @ np.ones(n)
        root_d = np.sqrt(weights @ degrees**-0.5 / np.sqrt(degrees))
        cosines, vectors = _leading(weights, 1 / (np.sqrt(degrees) * root_d), root_d, n_components)
    coordinates = vectors / root_d[:, None]
    coordinates *= np.sign(coordinates[np.abs(coordinates).argmax(axis=0), range(n_components)])
    return Embedding(
        weights.patterns, weights.design, weights.mu, degrees, 1 - cosines, coordinates
    )


def _leading(
    weights: Weights, scale: NDArray[np.float64], root_d: NDArray[np.float64], count: int
) -> tuple[NDArray[np.float64], Coordinates]:
    """Return the largest eigenpairs of `D^-½ A D^-½` after its first, whose vector is `√D`.

    Its eigenvalues are 1 - λ, and Lanczos finds the largest ones without solving any system.
    """
    n = len(weights)
    trivial = root_d / np.linalg.norm(root_d)

    def product(vector: NDArray[np.float64]) -> NDArray[np.float64]:
        # Adding the identity keeps eigenvalues from 0, where a relative tolerance cannot be met.
        return scale * (weights @ (scale * vector)) + vector - 2 * trivial * (trivial @ vector)

    try:
        values, vectors = eigsh(
            LinearOperator((n, n), product, dtype=np.float64),
            k=count,
            which="LA",
            tol=_TOLERANCE / 2,
            maxiter=_MOST_RESTARTS,
            v0=np.random.default_rng(0).normal(size=n),
        )
    except ArpackNoConvergence:
        raise AnalysisError(
            "the graph is nearly in pieces, so its first dimensions cannot be told apart. "
            "Leave out talkers who share few words, or move mu toward 1/6."
        ) from None
    return values[::-1] - 1, vectors[:, ::-1]
