"""Spectral moments (Forrest et al., 1988) and the spectral peak."""

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from graphphon.acoustics.multitaper import multitaper_power

MOMENTS = ("centroid", "spread", "skewness", "kurtosis")


def moments_of(power: NDArray[np.floating], hertz: NDArray[np.floating]) -> NDArray[np.float64]:
    """Return centroid (Hz), spread (Hz), skewness and excess kurtosis of each spectrum: (n, 4)."""
    share = power.astype(np.float64)
    share[:, [0, -1]] /= 2  # the end bins are half as wide
    share /= share.sum(axis=1, keepdims=True)
    centroid = share @ hertz
    distance = hertz - centroid[:, None]
    weighted = share * distance * distance
    variance = weighted.sum(axis=1)
    skewness = np.einsum("nf,nf->n", weighted, distance) / variance**1.5
    kurtosis = np.einsum("nf,nf,nf->n", weighted, distance, distance) / variance**2 - 3
    return np.column_stack([centroid, np.sqrt(variance), skewness, kurtosis])


def multitaper_moments(segments: NDArray[np.floating], sample_rate: int) -> NDArray[np.float64]:
    """Return the four moments and the peak (Hz) of each pre-emphasised spectrum: (n, 5)."""
    n_fft = 2 * fft.next_fast_len(segments.shape[1], real=True)
    power, hertz = multitaper_power(segments, n_fft), fft.rfftfreq(n_fft, 1 / sample_rate)
    return np.column_stack([moments_of(power, hertz), hertz[power.argmax(axis=1)]])
