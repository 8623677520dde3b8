"""Linear prediction under many ceilings from one spectrum (selective linear prediction).

Praat resamples the audio for each ceiling. Here the autocorrelation of the band under a ceiling is
the cosine transform of that part of the power spectrum, so one FFT serves every ceiling. The
window and pre-emphasis are Praat's. Under a window that falls to zero, Burg's method and the
autocorrelation method find nearly the same poles, so the formants are nearly Praat's too.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from graphphon.acoustics.audio import Stretch
from graphphon.schema.time import to_samples

Values = NDArray[np.float64]

WINDOW = 0.05  # seconds: a Gaussian, whose effective length is half of this
N_FORMANTS = 5

_ORDER = 2 * N_FORMANTS
_PRE_EMPHASIS_FROM = 50.0


class Resonances(NamedTuple):
    """Hertz, each as (ceilings, times, 5), lowest formant first. NaN where there are fewer."""

    frequencies: Values
    bandwidths: Values


def resonances(stretch: Stretch, times: Values, ceilings: tuple[float, ...]) -> Resonances:
    """Return the formants at each time, as five formants under each ceiling would give them.

    Audio that ends below a ceiling is fitted with as many poles as its share of that band holds.
    A time within 25 ms of either end of the stretch has no formants.
    """
    from graphphon.acoustics.poles import formants_from  # other measures need not load numba

    window, transform, bands, orders = _design(stretch.sample_rate, ceilings)
    samples = stretch.samples.astype(np.float64)
    samples[1:] -= _emphasis_factor(stretch.sample_rate) * samples[:-1]
    firsts = to_samples(times - stretch.start, stretch.sample_rate) - len(window) // 2
    fits = (firsts >= 0) & (firsts + len(window) <= len(samples))

    segments = samples[firsts[fits, None] + np.arange(len(window))]
    # A recorder's constant offset would take up a pole, and so mislead the choice of a ceiling.
    segments -= (segments @ window / window.sum())[:, None]
    frames = np.zeros((len(times), _fft_size(len(window))))
    frames[fits, : len(window)] = window * segments
    spectra = fft.rfft(frames)[:, : len(transform)]
    correlations = (spectra.real**2 + spectra.imag**2) @ transform
    correlations = correlations.reshape(len(times), len(ceilings), _ORDER + 1)
    return Resonances(*formants_from(correlations, bands, orders))


def _emphasis_factor(sample_rate: float) -> float:
    return float(np.exp(-2 * np.pi * _PRE_EMPHASIS_FROM / sample_rate))


def _emphasis_gain(hertz: Values, sample_rate: float) -> Values:
    factor = _emphasis_factor(sample_rate)
    return 1 + factor**2 - 2 * factor * np.cos(2 * np.pi * hertz / sample_rate)


def _fft_size(count: int) -> int:
    return 2 * fft.next_fast_len((count + 1) // 2, real=True)


@lru_cache(maxsize=32)
def _design(
    sample_rate: int, ceilings: tuple[float, ...]
) -> tuple[Values, Values, Values, NDArray[np.int64]]:
    """Return the window, a matrix from power to autocorrelations, and each band and order."""
    count = int(WINDOW * sample_rate)
    edge = np.exp(-12)
    gaussian = np.exp(-48 * ((np.arange(count) - (count - 1) / 2) / (count + 1)) ** 2)
    window = (gaussian - edge) / (1 - edge)

    bands = np.minimum(ceilings, sample_rate / 2).astype(float)
    orders = np.round(_ORDER * bands / ceilings).astype(np.int64)
    hertz = fft.rfftfreq(_fft_size(count), 1 / sample_rate)
    spacing = hertz[1]
    hertz = hertz[hertz < bands.max() + spacing]
    blocks = []
    for band in bands:
        share_inside = np.clip((band - hertz) / spacing + 0.5, 0, 1)
        share_inside[0] = 0.5
        # Trade the pre-emphasis at the audio's own rate for that at twice the ceiling.
        weights = (
            share_inside * _emphasis_gain(hertz, 2 * band) / _emphasis_gain(hertz, sample_rate)
        )
        cosines = np.cos(np.pi * np.outer(hertz / band, np.arange(_ORDER + 1)))
        blocks.append(weights[:, None] * cosines)
    return window, np.hstack(blocks), bands, orders
