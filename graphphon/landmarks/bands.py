"""Levels in fixed bands, one frame a millisecond, alike at any sample rate."""

from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from graphphon.acoustics.audio import Samples

Levels = NDArray[np.float32]

FRAME = 0.001
FLOOR_DB = -75
# A short window shows the burst and each glottal pulse; a long one, the first harmonics.
# Each has its length, the frequencies that it is probed at, and the edges of its bands.
_ANALYSES = (
    (0.004, np.arange(350, 7500, 350), (300, 600, 1100, 1800, 2500, 3700, 5300, 7500)),
    (0.012, np.arange(125, 1100, 125), (100, 200, 300, 400, 700, 1100)),
)
MIDDLE_BANDS, LOW_BANDS = slice(1, 5), slice(7, 10)
N_BANDS = sum(len(edges) - 1 for _, _, edges in _ANALYSES)


def band_levels(samples: Samples, sample_rate: int) -> Levels:
    """Return (frames, bands) in dB below the stretch's peak. Frame t is centred at t ms."""
    count = int(len(samples) / sample_rate / FRAME)
    centres = np.rint(np.arange(count) * (FRAME * sample_rate)).astype(np.intp)
    margin = sample_rate // 100
    padded = np.zeros(len(samples) + 2 * margin, np.float32)
    padded[margin:-margin] = samples - samples.mean()
    powers = []
    for probes, into_bands in _filters(sample_rate):
        frames = sliding_window_view(padded, len(probes))[centres + (margin - len(probes) // 2)]
        parts = frames @ probes
        powers.append(np.square(parts, out=parts) @ into_bands)
    power = np.hstack(powers)
    power /= max(power.max(), np.float32(1e-30))
    return 10 * np.log10(power + np.float32(10 ** (FLOOR_DB / 10)))


@lru_cache(maxsize=16)
def _filters(sample_rate: int) -> list[tuple[Levels, Levels]]:
    """Return, for each analysis, windowed cosines and sines, and the band that each adds to."""
    filters = []
    for seconds, hertz, edges in _ANALYSES:
        window = np.hanning(2 * round(seconds * sample_rate / 2) + 1)
        phases = 2 * np.pi * np.outer(np.arange(len(window)) / sample_rate, hertz)
        probes = np.hstack([np.cos(phases), np.sin(phases)]) * window[:, None] / window.sum()
        heard = hertz < 0.47 * sample_rate
        bands = [heard & (low <= hertz) & (hertz < high) for low, high in pairwise(edges)]
        filters.append((probes.astype(np.float32), np.tile(bands, 2).T.astype(np.float32)))
    return filters
