"""From sounds to a few principal components, and the tokens that anchor a kernel there."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import linalg

from graphphon.eigenmap.blocks import Codes
from graphphon.eigenmap.smooth.sounds import Comparison, Sounds, Vectors, row_chunks, sampled_rows
from graphphon.errors import AnalysisError
from graphphon.parallel.threads import thread_map

# Chosen by cross-validation over the training talkers of benchmarks/cases.py.
N_COMPONENTS = 32
WHITENING = 0.25  # each component is divided by this power of its standard deviation
N_ANCHORS = 128
SHARPNESS = 0.5  # components are scaled to make this the median squared distance between anchors

Matrix = NDArray[np.floating]


@dataclass(frozen=True)
class Reduction:
    """`z(x) = (x - centre) @ axes`.

    Attributes:
        strength: how much of a talker's voice is taken off x first, from 0 to 1.
    """

    comparison: Comparison
    strength: float
    centre: NDArray[np.float64]
    axes: NDArray[np.float64]

    @classmethod
    def fit(cls, sounds: Sounds, comparison: Comparison, strength: float) -> tuple[Self, Codes]:
        """Return the reduction, and the rows of the anchors."""
        sample = np.arange(len(sounds))[rows := sampled_rows(len(sounds))]
        points = sounds[rows].points(comparison, strength)
        centre = points.mean(axis=0, dtype=np.float64)
        points = points - centre.astype(points.dtype)
        spreads, axes = principal_axes(points, N_COMPONENTS)
        axes = axes / spreads**WHITENING

        # Evenly through the first component: they cover the tokens, whatever their order.
        order = np.argsort(points @ axes[:, 0].astype(points.dtype), kind="stable")
        count = min(len(order), N_ANCHORS)
        anchors = order[((np.arange(count) + 0.5) * len(order) / count).astype(int)]
        scale = np.sqrt(SHARPNESS / typical_distance(points[anchors] @ axes))
        return cls(comparison, strength, centre, axes * scale), sample[anchors]

    def components(self, sounds: Sounds, dtype: type = np.float32) -> Matrix:
        """Return z for each sound."""
        found: Matrix = np.empty((len(sounds), self.axes.shape[1]), dtype)
        precision = np.promote_types(dtype, sounds.values.dtype)
        centre, axes = self.centre.astype(precision), self.axes.astype(precision)

        def fill(rows: slice) -> None:
            found[rows] = (sounds[rows].points(self.comparison, self.strength) - centre) @ axes

        list(thread_map(fill, row_chunks(len(sounds))))
        return found


def typical_distance(anchors: Matrix) -> float:
    """Return the median squared distance between those points that differ."""
    distances = squared_distances(anchors, anchors)
    apart = distances[distances > 1e-9 * np.square(anchors).max()]
    return float(np.median(apart)) if len(apart) else 1.0


def principal_axes(centred: Matrix, most: int) -> tuple[Matrix, Matrix]:
    """Return the standard deviations along the first principal axes, and the axes as columns."""
    covariance = (centred.T @ centred).astype(np.float64) / len(centred)
    size = len(covariance)
    variances, axes = linalg.eigh(covariance, subset_by_index=(max(size - most, 0), size - 1))
    if not np.ptp(centred, axis=0).any():
        raise AnalysisError("all of these tokens have the same features, so they have no map.")
    kept = np.flatnonzero(variances > 1e-6 * variances[-1])[::-1]
    variances, axes = variances[kept], axes[:, kept]
    axes *= np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(len(kept))])
    return np.sqrt(variances), axes


def squared_distances(first: Matrix | Vectors, second: Matrix | Vectors) -> Matrix:
    distances = first @ (-2 * second.T)
    distances += np.einsum("nc,nc->n", first, first)[:, None]
    distances += np.einsum("nc,nc->n", second, second)
    return np.maximum(distances, 0, out=distances)
