"""Solve `(FᵀLF + T + ρI) a = λ FᵀDF a`, where F holds the tokens' kernel features, for `γ = F a`.

F is Nyström's: `k(x) K^-½`, with K the kernel among some anchors, so no dimension can belong to
one token or word. T charges again for the misfit that all of a talker's words share. As ρ grows,
the solution becomes kernel PCA.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import linalg

from graphphon.eigenmap.blocks import Codes
from graphphon.eigenmap.embedding import Coordinates
from graphphon.eigenmap.smooth.graph import BalancedWeights
from graphphon.eigenmap.smooth.reduction import Matrix, squared_distances, typical_distance
from graphphon.eigenmap.smooth.sounds import row_chunks
from graphphon.parallel.threads import thread_map

SMALLEST_EIGENVALUE = 1e-4  # of K. Below it, float32 features hold only rounding

_LARGEST_EXPONENT = 30  # beyond it lie subnormal numbers, which are slow

Vector = NDArray[np.float64]


@dataclass(frozen=True)
class Layer:
    """`γ(x) = exp(-sharpness |x - anchors|²) @ coefficients - origin`."""

    anchors: Coordinates
    sharpness: float
    coefficients: Coordinates
    origin: Vector

    def __call__(self, points: Matrix) -> Coordinates:
        return _kernel(points, self.anchors, self.sharpness) @ self.coefficients - self.origin


def fit_layer(
    weights: BalancedWeights,
    points: Matrix,
    anchor_rows: Codes,
    *,
    sharpness: float,
    ridge: float,
    most: int,
) -> tuple[Layer, Vector, Matrix]:
    """Return the smoothest functions of the points on the graph, their λ, and their values.

    Weighted by degree, each has mean 0 and variance `1 / λ`, so that a dimension that the edges
    support less also counts for less in a distance. Its entry of largest size is positive.

    Args:
        sharpness: the kernel is `exp(-sharpness)` at the median distance between anchors.
        ridge: ρ, as a share of the trace of FᵀLF.
        most: how many functions to return, if the points differ in so many ways.
    """
    anchors, degrees = points[anchor_rows].astype(np.float64), weights.degrees
    sharpness /= typical_distance(anchors)
    among_anchors = _kernel(anchors, anchors, sharpness)
    values, vectors = linalg.eigh(among_anchors)
    is_clear = values > SMALLEST_EIGENVALUE
    basis, usual = vectors[:, is_clear] / np.sqrt(values[is_clear]), among_anchors.mean(axis=0)
    features = _features(points, anchors, sharpness, usual, basis)

    mean, squares = _moments(features, degrees)
    spread = squares - degrees.sum() * np.outer(mean, mean)
    roughness = squares - weights.quadratic(features)
    misfits = weights.same_word.talker_misfits(features)
    # If linked tokens are copies of each other, the roughness is nothing but rounding.
    ridge *= max(np.trace(roughness), 1e-3 * np.trace(spread), 1e-12)
    cost = roughness + misfits.T @ misfits + ridge * np.eye(len(spread))
    inverses, solutions = linalg.eigh(spread, cost)

    available = int((inverses > 1e-6 * max(inverses[-1], 1)).sum())
    kept = np.arange(-1, -1 - min(available, most), -1)
    solutions = solutions[:, kept] * np.sqrt(degrees.sum())
    coordinates = features @ solutions.astype(np.float32)
    coordinates -= mean @ solutions
    signs = np.where(coordinates.max(axis=0) >= -coordinates.min(axis=0), 1, -1)
    coordinates *= signs
    solutions *= signs
    layer = Layer(anchors, sharpness, basis @ solutions, (usual @ basis + mean) @ solutions)
    return layer, 1 / inverses[kept], coordinates


def _kernel(points: Matrix, anchors: Matrix, sharpness: float) -> Matrix:
    exponents = squared_distances(points, anchors)
    exponents *= -sharpness
    return np.exp(np.maximum(exponents, -_LARGEST_EXPONENT, out=exponents), out=exponents)


def _features(
    points: Matrix, anchors: Matrix, sharpness: float, usual: Matrix, basis: Matrix
) -> Matrix:
    """Return F in float32. Taking the usual kernel off first keeps its sums from cancelling."""
    features = np.empty((len(points), basis.shape[1]), np.float32)
    anchors, usual, basis = (part.astype(np.float32) for part in (anchors, usual, basis))

    def fill(rows: slice) -> None:
        kernel = _kernel(points[rows], anchors, sharpness)
        kernel -= usual
        np.matmul(kernel, basis, out=features[rows])

    list(thread_map(fill, row_chunks(len(features))))
    return features


def _moments(features: Matrix, degrees: Matrix) -> tuple[Matrix, Matrix]:
    """Return the features' mean weighted by degree, and `FᵀDF`."""
    roots = np.sqrt(degrees).astype(np.float32)

    def sums(rows: slice) -> tuple[Matrix, Matrix]:
        weighted = features[rows] * roots[rows, None]
        return roots[rows] @ weighted, weighted.T @ weighted

    total, squares = np.zeros(features.shape[1]), np.zeros((features.shape[1],) * 2)
    for own_total, own_squares in thread_map(sums, row_chunks(len(features))):
        total += own_total
        squares += own_squares
    return total / degrees.sum(), squares
