"""The one rule from seconds to samples."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def to_samples(seconds: ArrayLike, sample_rate: float) -> NDArray[np.int64]:
    """Return the nearest sample, halves up, whatever rounding the seconds have suffered."""
    return np.floor(np.asarray(seconds) * sample_rate + 0.500001).astype(np.int64)
