"""From autocorrelations to formants: Levinson's recursion, and the roots of its polynomial."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

Values = NDArray[np.float64]

_MARGIN = 50.0  # a pole this near 0 Hz or the ceiling only shapes the spectrum's tilt
_MOST_ITERATIONS = 60


@njit(cache=True, nogil=True)
def formants_from(
    correlations: Values, bands: Values, orders: NDArray[np.int64]
) -> tuple[Values, Values]:
    """Return frequencies and bandwidths, each (ceilings, times, formants), lowest first.

    Args:
        correlations: (times, ceilings, lags), at a sample rate of twice each band.
        bands: the highest frequency analysed under each ceiling.
        orders: the number of poles under each ceiling.
    """
    n_times, n_ceilings, n_lags = correlations.shape
    most = n_lags // 2
    frequencies = np.full((n_ceilings, n_times, most), np.nan)
    bandwidths = np.full((n_ceilings, n_times, most), np.nan)
    for ceiling in range(n_ceilings):
        band, order = bands[ceiling], orders[ceiling]
        polynomial = np.empty(order + 1)
        poles = 0.9 * np.exp(2j * np.pi * (np.arange(order) + 0.45) / order)
        for time in range(n_times):
            if not _levinson(correlations[time, ceiling], polynomial):
                continue
            find_roots(polynomial, poles)  # from those of the frame before, which are near
            found, widths, count = frequencies[ceiling, time], bandwidths[ceiling, time], 0
            for pole in poles:
                if pole.imag <= 0:
                    continue
                hertz = np.arctan2(pole.imag, pole.real) * band / np.pi
                if not _MARGIN <= hertz <= band - _MARGIN or count == most:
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
def find_roots(polynomial: Values, roots: NDArray[np.complex128]) -> None:
    """Move distinct guesses onto the roots by Aberth's iteration. Eigenvalues are far slower."""
    count = len(roots)
    roots *= np.exp(0.01j)  # guesses that mirror each other in the real axis would stay so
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
