"""Multitaper power spectra of short segments (Thomson, 1982)."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import fft, linalg

from graphphon.errors import AnalysisError

N_TAPERS = 8
TIME_BANDWIDTH = 4
PREEMPHASIS = 0.95
SHORTEST_SEGMENT = 2 * TIME_BANDWIDTH + 1


def as_segments(segments: ArrayLike) -> NDArray[np.floating]:
    """Return audio of shape (n, samples), or say why it cannot be analysed."""
    audio = np.asarray(segments)
    if audio.ndim != 2 or audio.shape[1] < SHORTEST_SEGMENT:
        raise AnalysisError(
            f"segments must have shape (n, samples) with at least {SHORTEST_SEGMENT} samples, "
            f"not {audio.shape}. For one segment, pass [segment]."
        )
    if not np.isfinite(audio).all():
        raise AnalysisError("segments hold NaN or infinite samples. Leave those segments out.")
    return audio if audio.dtype.kind == "f" else audio.astype(np.float64)


def multitaper_power(
    segments: NDArray[np.floating], n_fft: int, *, preemphasis: float = PREEMPHASIS
) -> NDArray[np.float32]:
    """Return one-sided power spectra, (n, n_fft // 2 + 1), each on a scale of its own.

    Segments are pre-emphasised by `y[n] = x[n] - 0.95 x[n-1]`, with `x[-1] = 0`.
    """
    n, length = segments.shape
    emphasised = np.array(segments)
    emphasised[:, 1:] -= preemphasis * segments[:, :-1]
    # Scaling to a peak of 1 keeps the squares of quiet and loud audio inside float32's range.
    peak = np.abs(emphasised).max(axis=1, keepdims=True)
    scaled = (emphasised / np.where(peak > 0, peak, 1)).astype(np.float32, copy=False)

    tapered = np.zeros((n, N_TAPERS, n_fft), np.float32)
    np.multiply(scaled[:, None, :], _tapers(length), out=tapered[:, :, :length])
    parts = fft.rfft(tapered).view(np.float32)
    squares = np.einsum("ntf,ntf->nf", parts, parts)
    return squares[:, 0::2] + squares[:, 1::2]


@lru_cache(maxsize=512)
def _tapers(length: int) -> NDArray[np.float32]:
    """Return the Slepian sequences, as eigenvectors of Slepian's (1978) tridiagonal matrix.

    `scipy.signal` has them too, but takes a second to import.
    """
    n = np.arange(length)
    diagonal = ((length - 1) / 2 - n) ** 2 * np.cos(2 * np.pi * TIME_BANDWIDTH / length)
    _, vectors = linalg.eigh_tridiagonal(
        diagonal,
        n[1:] * (length - n[1:]) / 2,
        select="i",
        select_range=(length - N_TAPERS, length - 1),
    )
    return np.ascontiguousarray(vectors.T, np.float32)
