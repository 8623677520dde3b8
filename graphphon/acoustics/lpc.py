"""Linear prediction under many ceilings from one spectrum (selective linear prediction).

Praat resamples the audio for each ceiling. Here the autocorrelation of the band under a ceiling is
the cosine transform of that part of the power spectrum, so one FFT serves every ceiling. The
window and pre-emphasis are Praat's. Under a window that falls to zero, Burg's method and the
autocorrelation method find nearly the same poles, so the formants are nearly Praat's too.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy import fft

from graphphon.acoustics.audio import Stretch
from graphphon.schema.time import to_samples

Values = NDArray[np.float64]

WINDOW = 0.05  # seconds: a Gaussian, whose effective length is half of this
N_FORMANTS = 5

_ORDER = 2 * N_FORMANTS
_PRE_EMPHASIS_FROM = 50.0
_MARGIN = 50.0  # a pole this near 0 Hz or the ceiling only shapes the spectrum's tilt
_MOST_ITERATIONS = 60


class Resonances(NamedTuple):
    """Hertz, each as (ceilings, times, 5), lowest formant first. NaN where there are fewer."""

    frequencies: Values
    bandwidths: Values


def resonances(stretch: Stretch, times: Values, ceilings: tuple[float, ...]) -> Resonances:
    """Return the formants at each time, as five formants under each ceiling would give them.

    Audio that ends below a ceiling is fitted with as many poles as its share of that band holds.
    A time within 25 ms of either end of the stretch has no formants.
    """
    window, transform, bands, orders = _design(stretch.sample_rate, ceilings)
    samples = stretch.samples.astype(np.float64)
    samples[1:] -= _emphasis_factor(stretch.sample_rate) * samples[:-1]
    firsts = to_samples(times - stretch.start, stretch.sample_rate) - len(window) // 2
    fits = (firsts >= 0) & (firsts + len(window) <= len(samples))

    frames = np.zeros((len(times), _fft_size(len(window))))
    frames[fits, : len(window)] = window * samples[firsts[fits, None] + np.arange(len(window))]
    spectra = fft.rfft(frames)[:, : len(transform)]
    correlations = (spectra.real**2 + spectra.imag**2) @ transform
    return Resonances(*_solve(correlations.reshape(len(times), len(ceilings), -1), bands, orders))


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


@njit(cache=True, nogil=True)
def _solve(correlations: Values, bands: Values, orders: NDArray[np.int64]) -> tuple[Values, Values]:
    n_times, n_ceilings, _ = correlations.shape
    frequencies = np.full((n_ceilings, n_times, N_FORMANTS), np.nan)
    bandwidths = np.full((n_ceilings, n_times, N_FORMANTS), np.nan)
    for ceiling in range(n_ceilings):
        band, order = bands[ceiling], orders[ceiling]
        polynomial = np.empty(order + 1)
        poles = np.empty(order, np.complex128)
        for time in range(n_times):
            if not _levinson(correlations[time, ceiling], polynomial):
                continue
            _find_roots(polynomial, poles)
            found, widths, count = frequencies[ceiling, time], bandwidths[ceiling, time], 0
            for pole in poles:
                if pole.imag <= 0:
                    continue
                hertz = np.arctan2(pole.imag, pole.real) * band / np.pi
                if not _MARGIN <= hertz <= band - _MARGIN or count == N_FORMANTS:
                    continue
                place = count
                while place and found[place - 1] > hertz:
                    found[place], widths[place] = found[place - 1], widths[place - 1]
                    place -= 1
                found[place] = hertz
                widths[place] = -np.log(pole.real**2 + pole.imag**2) * band / np.pi
                count += 1
    return frequencies, bandwidths


@njit(cache=True, nogil=True)
def _levinson(correlation: Values, polynomial: Values) -> bool:
    """Fill in the prediction polynomial, highest power first. Return False if there is none."""
    polynomial[:] = 0
    polynomial[0] = 1
    error = correlation[0]
    for order in range(1, len(polynomial)):
        if not error > 0:
            return False
        reflection = 0.0
        for lag in range(order):
            reflection -= polynomial[lag] * correlation[order - lag] / error
        for low in range(order // 2 + 1):
            first, second = polynomial[low], polynomial[order - low]
            polynomial[low] = first + reflection * second
            polynomial[order - low] = second + reflection * first
        error *= 1 - reflection**2
    return error > 0


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _find_roots(polynomial: Values, roots: NDArray[np.complex128]) -> None:
    """Fill in all roots by Aberth's iteration, which is several times faster than eigenvalues."""
    count = len(roots)
    # Poles lie near the unit circle. The start is turned a little, as a symmetric one stays so.
    turn = np.exp(2j * np.pi / count)
    roots[0] = 0.9 * np.exp(0.9j * np.pi / count)
    for own in range(1, count):
        roots[own] = roots[own - 1] * turn
    for _ in range(_MOST_ITERATIONS):
        largest_move = 0.0
        for own in range(count):
            root = roots[own]
            value, slope, repulsion = 1 + 0j, 0j, 0j
            for other in range(count):
                slope = slope * root + value
                value = value * root + polynomial[other + 1]
                if other != own:
                    repulsion += _reciprocal(root - roots[other])
            move = value * _reciprocal(slope - value * repulsion)
            roots[own] = root - move
            largest_move = max(largest_move, move.real**2 + move.imag**2)
        if largest_move < 1e-8:  # convergence is cubic, so far less error than this is left
            return


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _reciprocal(number: complex) -> complex:
    return number.conjugate() * (1 / (number.real**2 + number.imag**2))
