"""A few exemplars as the dense signal that they stand for. It is only ever built to be drawn."""

import numpy as np
from numpy.typing import NDArray

from graphphon.exemplar.encoding import Encoded
from graphphon.exemplar.kernels import gaussian
from graphphon.exemplar.presets import FORGETTING_SD, PADDING


def dense_signal(
    tokens: Encoded, *, encoding_sd: float, age: int = 0
) -> tuple[NDArray[np.float64], list[int]]:
    """Return (landmarks × dimensions, samples), and the sample of each token's label."""
    window = gaussian(encoding_sd) / np.linalg.norm(gaussian(encoding_sd))
    for _ in range(age):
        window = np.convolve(window, gaussian(FORGETTING_SD))
    pieces: list[NDArray[np.float64]] = []
    labels = []
    for units, offsets in zip(*tokens, strict=True):
        samples = offsets - offsets.min() + PADDING
        points = np.zeros((*units.shape, samples.max() + PADDING + 1))
        points[np.arange(len(samples)), :, samples] = units
        labels.append(int(samples[0]) + sum(piece.shape[1] for piece in pieces))
        pieces.append(points.reshape(units.size, -1))
    return np.array([np.convolve(row, window, "same") for row in np.hstack(pieces)]), labels
