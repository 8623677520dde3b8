"""What the network hears: levels in fixed bands, alike at any sample rate.

Time runs in frames of a millisecond, and in steps of four frames.
"""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphphon.acoustics.audio import Samples

Levels = NDArray[np.float32]

FRAME = 0.001
FRAMES_IN_A_STEP = 4
STEP = FRAME * FRAMES_IN_A_STEP
_FLOOR = np.float32(10 ** (-75 / 10))


class _Analysis(NamedTuple):
    window: float
    frames_apart: int
    hertz: NDArray[np.floating]
    band_edges: tuple[float, ...]


_HARMONICS = np.arange(2, 21) * 31.25
_ANALYSES = (
    # The burst, and each glottal pulse.
    _Analysis(
        0.004, 1, np.arange(350, 7500, 350.0), (300, 600, 1100, 1800, 2500, 3700, 5300, 7500)
    ),
    # The rise and fall of the first harmonics.
    _Analysis(0.012, 2, np.arange(125, 1100, 125.0), (100, 200, 300, 400, 700, 1100)),
    # Each harmonic apart, which tells a voice bar from hum and rumble.
    _Analysis(0.032, 4, _HARMONICS, (*_HARMONICS, np.inf)),
)
N_LEVELS = sum(
    (len(analysis.band_edges) - 1) * FRAMES_IN_A_STEP // analysis.frames_apart
    for analysis in _ANALYSES
)


def band_levels(samples: Samples, sample_rate: int) -> Levels:
    """Return (steps, N_LEVELS) in dB below the stretch's peak. Frame t is centred at t ms."""
    n_steps = int(len(samples) / sample_rate / STEP + 0.5)
    margin = sample_rate // 40
    padded = np.zeros(len(samples) + 2 * margin, np.float32)
    padded[margin:-margin] = samples
    centres = _centres(n_steps * FRAMES_IN_A_STEP, sample_rate) + margin

    powers = []
    for analysis, (probes, into_bands) in zip(_ANALYSES, _filters(sample_rate), strict=True):
        size, apart = len(probes), analysis.frames_apart
        # Every window that starts on a sample, without a copy.
        windows = np.ndarray((len(padded) - size, size), np.float32, padded, strides=(4, 4))
        parts = windows[centres[apart // 2 :: apart] - size // 2] @ probes
        powers.append((np.square(parts, out=parts) @ into_bands).reshape(n_steps, -1))
    power = np.concatenate(powers, axis=1)
    power /= max(power.max(), np.float32(1e-30))
    return 10 * np.log10(power + _FLOOR)


@lru_cache(maxsize=256)
def _centres(n_frames: int, sample_rate: int) -> NDArray[np.intp]:
    return np.rint(np.arange(n_frames) * (FRAME * sample_rate)).astype(np.intp)


@lru_cache(maxsize=16)
def _filters(sample_rate: int) -> list[tuple[Levels, Levels]]:
    """Return, for each analysis, windowed cosines and sines, and the band that each adds to."""
    filters = []
    for seconds, _, hertz, edges in _ANALYSES:
        window = np.hanning(2 * round(seconds * sample_rate / 2) + 1)
        window = window[:, None] / window.sum()
        phases = 2 * np.pi * np.outer(np.arange(len(window)) / sample_rate, hertz)
        probes = np.hstack([np.cos(phases), np.sin(phases)]) * window
        probes -= window * probes.sum(axis=0)  # deaf to a constant offset
        is_recorded = hertz < 0.47 * sample_rate
        bands = [is_recorded & (low <= hertz) & (hertz < high) for low, high in pairwise(edges)]
        filters.append((probes.astype(np.float32), np.tile(bands, 2).T.astype(np.float32)))
    return filters
