"""Spectra in broad auditory bands, averaged over stretches of a token or over voiced speech."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from graphphon.acoustics.audio import Samples
from graphphon.acoustics.multitaper import PREEMPHASIS

N_BANDS = 40
FRAME = 0.02
"""The length in seconds of the Hann windows whose power is averaged."""

_LOWEST, _HIGHEST = 100, 16_000  # Hz
_BAND_SPREAD = 1.0  # a band's standard deviation, in ERB
_HOP, _MOST_FRAMES = 0.005, 12
_RANGE = 50  # dB below a token's strongest band, where the recording's own noise would show
_VOICING_BELOW = 1000  # Hz
_FRAMES_AT_ONCE = 512

Levels = NDArray[np.float32]


def erb_rate(hertz: NDArray[np.floating] | float) -> NDArray[np.float64]:
    """Return Glasberg and Moore's (1990) ERB-rate."""
    return 21.4 * np.log10(1 + 0.00437 * np.asarray(hertz))


@lru_cache(maxsize=8)
def band_centres(sample_rate: int) -> NDArray[np.float64]:
    """Return the bands' centres in ERB-rate: evenly from 100 Hz to near Nyquist, or 16 kHz."""
    return np.linspace(erb_rate(_LOWEST), erb_rate(min(0.45 * sample_rate, _HIGHEST)), N_BANDS)


def window_spectra(
    samples: Samples,
    sample_rate: int,
    starts: NDArray[np.float64],
    ends: NDArray[np.float64],
) -> Levels:
    """Return a spectrum for each window of each token, in dB from that token's mean level.

    A window's spectrum is the mean power of pre-emphasised frames, centred evenly through it.

    Args:
        samples: audio that reaches half a `FRAME` and a sample beyond every window.
        sample_rate: in Hz. Spectra are comparable only at one rate.
        starts: (tokens, windows), in seconds from the first sample.
        ends: likewise.

    Returns:
        Shape (tokens, windows, N_BANDS).

    >>> noise = np.random.default_rng(0).normal(size=16_000).astype(np.float32)
    >>> window_spectra(noise, 16_000, np.array([[0.1, 0.2]]), np.array([[0.2, 0.3]])).shape
    (1, 2, 40)
    """
    lengths = (ends - starts).ravel()
    counts = np.ceil(lengths / _HOP - 1e-6).clip(1, _MOST_FRAMES).astype(int)
    firsts = np.cumsum(counts) - counts
    windows = np.repeat(np.arange(len(counts)), counts)
    shares = (np.arange(counts.sum()) - firsts[windows] + 0.5) / counts[windows]
    power = _band_power(samples, sample_rate, starts.ravel()[windows] + shares * lengths[windows])
    power = (np.add.reduceat(power, firsts) / counts[:, None]).reshape(*starts.shape, N_BANDS)
    return _levels(power)


def voiced_spectrum(samples: Samples, sample_rate: int) -> Levels | None:
    """Return the mean spectrum in dB of the voiced frames, less its level, or None for no voice.

    A frame counts as voiced if its power below 1 kHz is within 10 dB of the most that any has,
    and is not dwarfed by the rest of it, as a sibilant's is.
    """
    margin = FRAME / 2 + 2 / sample_rate
    times = np.arange(margin, len(samples) / sample_rate - margin, FRAME / 2)
    if not len(times):
        return None
    power = _band_power(samples, sample_rate, times)
    low = power[:, band_centres(sample_rate) < erb_rate(_VOICING_BELOW)].sum(axis=1)
    is_voiced = (low > 0.1 * low.max()) & (low > 0.02 * power.sum(axis=1))
    if not is_voiced.any():
        return None
    return _levels(power[is_voiced, None])[:, 0].mean(axis=0)


def _levels(power: NDArray[np.floating]) -> Levels:
    peaks = power.max(axis=(1, 2), keepdims=True)
    levels = 10 * np.log10(power / np.where(peaks > 0, peaks, 1) + 10 ** (-_RANGE / 10))
    return (levels - levels.mean(axis=(1, 2), keepdims=True)).astype(np.float32)


def _band_power(samples: Samples, sample_rate: int, times: NDArray[np.float64]) -> Levels:
    """Return the power in each band of the frame that is centred on each time."""
    taper, n_fft, bands = _analysis(sample_rate)
    emphasised = samples[1:] - np.float32(PREEMPHASIS) * samples[:-1]
    frames = np.lib.stride_tricks.sliding_window_view(emphasised, len(taper))
    # The offset keeps a time that falls between two samples from rounding either way by chance.
    firsts = np.floor(times * sample_rate + 0.501).astype(int) - len(taper) // 2 - 1
    power = np.empty((len(times), N_BANDS), np.float32)
    for first in range(0, len(times), _FRAMES_AT_ONCE):
        some = slice(first, first + _FRAMES_AT_ONCE)
        spectra = fft.rfft(frames[firsts[some]] * taper, n_fft)
        power[some] = (np.square(spectra.real) + np.square(spectra.imag)) @ bands
    return power


@lru_cache(maxsize=8)
def _analysis(sample_rate: int) -> tuple[Levels, int, Levels]:
    """Return the taper, the FFT's size, and each bin's weight in each Gaussian band."""
    taper = np.hanning(round(FRAME * sample_rate)).astype(np.float32)
    n_fft = fft.next_fast_len(len(taper), real=True)
    bins = erb_rate(fft.rfftfreq(n_fft, 1 / sample_rate))
    spreads = (bins[:, None] - band_centres(sample_rate)) / _BAND_SPREAD
    bands = np.where(np.abs(spreads) < 4, np.exp(-0.5 * spreads**2), 0)
    return taper, n_fft, bands.astype(np.float32)
