"""A track's shape, as coefficients of the discrete cosine transform."""

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]


def dct_coefficients(track: Values, count: int) -> Values:
    """Return `c` of the least-squares fit `x[n] ≈ Σ c[k] cos(πk(n + ½) / N)`, in the track's unit.

    `c[0]` is the mean, `c[1]` is positive for a fall, and `c[2]` for a dip. Without gaps this is
    the DCT-II. A cosine is ill fixed by a part of its span, so all are NaN unless two thirds of the
    points have values, and at least `count` of them.
    """
    is_known = np.isfinite(track)
    if is_known.sum() < max(count, 2 * len(track) / 3):
        return np.full(count, np.nan)
    shares = (np.flatnonzero(is_known) + 0.5) / len(track)
    return np.linalg.lstsq(np.cos(np.pi * np.outer(shares, np.arange(count))), track[is_known])[0]
