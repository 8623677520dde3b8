"""The k highest peaks of a probe's correlation with the memory, without building either signal.

Cheap bounds (`screening`) rule out nearly every exemplar. Around the rest, the correlation is
computed in float64, term by term, so the result is the dense model's.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from graphphon.exemplar.kernels import KernelTable
from graphphon.exemplar.screening import (
    bound_ignoring_timing,
    bound_with_timing,
    count_from,
    term_heights,
)

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

_TILE, _BLOCK = 768, 64
_FAINTEST = 1e-12  # below this, a peak is rounding error
_compiled = njit(cache=True, nogil=True, error_model="numpy")
# Without reference counting, which would cost more than these functions' own work.
_inlined = njit(cache=True, nogil=True, error_model="numpy", forceinline=True, _nrt=False)


class Stored(NamedTuple):
    units: Floats
    """(n, landmarks, dimensions)."""
    positions: Ints
    """(n, landmarks): samples in the memory. The label is at landmark 0."""
    ages: Ints
    groups: Ints
    spacing: int
    """The least distance between landmarks of two exemplars."""


class Peaks(NamedTuple):
    """(probes, k), best first. Where a probe has fewer, height is 0 and exemplar is -1."""

    heights: Floats
    lags: Ints
    exemplars: Ints
    contributions: Floats
    """(probes, k, landmarks): what each landmark adds to the correlation there."""


@_compiled
def search(
    memory: Stored,
    kernels: KernelTable,
    probes: Floats,
    offsets: Ints,
    held_out: Ints,
    absolute: bool,
    peaks: Peaks,
) -> None:
    """Fill in `peaks`. Each probe hears the exemplars of its `held_out` group as silence."""
    n, n_landmarks, n_dimensions = memory.units.shape
    reach = 2 * len(kernels.widest) - 3
    # depths[p, i, j]: how many exemplars ahead landmark j can be and still meet landmark i's term.
    apart = offsets.reshape(-1, 1, n_landmarks) - offsets.reshape(-1, n_landmarks, 1)
    depths = np.minimum(np.maximum(reach + apart, 0) // memory.spacing, n - 1)
    halo = depths.max()
    overlap = kernels.widest[:: memory.spacing // 2].sum()  # of one landmark's terms at one lag

    padded, size = (n_dimensions + 3) // 4 * 4, min(n, _TILE)
    screen = np.zeros((len(probes), n_landmarks, padded), np.float32)
    screen[:, :, :n_dimensions] = probes
    tile = np.zeros((n_landmarks, padded, size + 2 * halo), np.float32)
    places = np.zeros((n_landmarks, size + 2 * halo), np.int32)
    heights = np.zeros((n_landmarks, size + 2 * halo), np.float32)
    sums = np.zeros((n_landmarks + 1, size + 2 * halo), np.float32)
    bound, scratch = np.zeros(size, np.float32), np.zeros(size, np.float32)
    terms = np.zeros((3, n_landmarks * (2 * halo + 1)))

    for first in range(0, n, size):
        _load_tile(memory, kernels, first - halo, tile, places)
        count = min(size, n - first)
        for p in range(len(probes)):
            term_heights(tile, screen[p], absolute, heights)
            least, slack = max(peaks.heights[p, -1], _FAINTEST), 1.00001 * overlap
            bound_ignoring_timing(heights, halo, depths[p], bound, scratch)
            if count_from(bound, np.float32(least / slack)) > size // 40:
                slack = 1.00001
                bound_with_timing(heights, places, offsets[p], halo, depths[p], kernels.falloff, bound, sums)
            for start in range(0, count, _BLOCK):
                stop = min(start + _BLOCK, count)
                cutoff = np.float32(least / slack - 1e-6)
                if count_from(bound[start:stop], cutoff):
                    for e in range(start, stop):
                        if bound[e] > cutoff:
                            _climb(memory, kernels, probes, offsets, held_out[p], absolute, p, first + e, halo, terms, peaks)
                            least = max(peaks.heights[p, -1], _FAINTEST)
                            cutoff = np.float32(least / slack - 1e-6)
    for p in range(len(probes)):
        _trace(memory, kernels, probes, offsets, held_out[p], p, halo, peaks)


@_compiled
def _load_tile(memory: Stored, kernels: KernelTable, first: int, tile: Floats, places: Ints) -> None:
    n, n_landmarks, n_dimensions = memory.units.shape
    for column in range(tile.shape[2]):
        e = min(max(first + column, 0), n - 1)
        top = kernels.values[memory.ages[e], 0] if e == first + column else 0.0
        for j in range(n_landmarks):
            places[j, column] = memory.positions[e, j]  # may wrap; only differences are used
            for d in range(n_dimensions):
                tile[j, d, column] = memory.units[e, j, d] * top


@_inlined
def _dot(units: Floats, e: int, probes: Floats, p: int, j: int) -> float:
    total = 0.0
    for d in range(units.shape[2]):
        total += units[e, j, d] * probes[p, j, d]
    return total


@_inlined
def _climb(
    memory: Stored,
    kernels: KernelTable,
    probes: Floats,
    offsets: Ints,
    held_out: int,
    absolute: bool,
    p: int,
    e: int,
    halo: int,
    terms: Floats,
    peaks: Peaks,
) -> None:
    """Offer every peak that is anchored in exemplar e and could be among the best."""
    units, positions, ages, groups, _ = memory
    table, widest, _ = kernels
    n, n_landmarks = positions.shape
    edge = len(widest) - 1
    for i in range(n_landmarks):
        own = _dot(units, e, probes, p, i)
        if own == 0 or (own < 0 and not absolute) or groups[e] == held_out:
            continue
        anchor, count, total, bound = positions[e, i] - offsets[p, i], 0, 0.0, 0.0
        for other in range(max(e - halo, 0), min(e + halo + 1, n)):
            for j in range(n_landmarks):
                centre = positions[other, j] - offsets[p, j] - anchor
                if abs(centre) < 2 * edge and groups[other] != held_out:
                    dot = _dot(units, other, probes, p, j)
                    terms[0, count], terms[1, count], terms[2, count] = centre, dot, ages[other]
                    count += 1
                    height = (abs(dot) if absolute else max(dot, 0.0)) * table[ages[other], 0]
                    total += height
                    bound += height * widest[(abs(centre) + 1) // 2]
        least = max(peaks.heights[p, -1] * (1 - 1e-12), _FAINTEST)
        if bound < least:
            continue
        radius = 0
        while total * widest[radius + 1] >= least:
            radius += 1
        left = middle = 0.0
        for lag in range(-radius - 1, radius + 2):
            right = 0.0
            for t in range(count):
                right += terms[1, t] * table[int(terms[2, t]), min(abs(lag - int(terms[0, t])), edge)]
            right = abs(right) if absolute else right
            if lag > -radius and middle >= least and left < middle >= right:
                _offer(peaks, p, middle, anchor + lag - 1, e)
            left, middle = middle, right


@_inlined
def _offer(peaks: Peaks, p: int, height: float, lag: int, e: int) -> None:
    """Put a peak among a probe's best, after any as high and earlier. Two anchors may find one."""
    heights, lags, exemplars, _ = peaks
    k, place = heights.shape[1], 0
    while place < k and (heights[p, place], -lags[p, place]) > (height, -lag):
        place += 1
    if place < k and not (lags[p, place] == lag and exemplars[p, place] >= 0):
        for moved in range(k - 1, place, -1):
            heights[p, moved], lags[p, moved] = heights[p, moved - 1], lags[p, moved - 1]
            exemplars[p, moved] = exemplars[p, moved - 1]
        heights[p, place], lags[p, place], exemplars[p, place] = height, lag, e


@_compiled
def _trace(
    memory: Stored,
    kernels: KernelTable,
    probes: Floats,
    offsets: Ints,
    held_out: int,
    p: int,
    halo: int,
    peaks: Peaks,
) -> None:
    """Give each peak the exemplar whose label is nearest, and split its height by landmark."""
    units, positions, ages, groups, _ = memory
    n, edge = len(positions), len(kernels.widest) - 1
    for rank in range(peaks.heights.shape[1]):
        anchored, lag = peaks.exemplars[p, rank], peaks.lags[p, rank]
        if anchored < 0:
            break
        nearest = 1 << 62
        for e in range(max(anchored - halo - 1, 0), min(anchored + halo + 2, n)):
            if groups[e] == held_out:
                continue
            if abs(positions[e, 0] - lag) < nearest:
                nearest, peaks.exemplars[p, rank] = abs(positions[e, 0] - lag), e
            for j in range(positions.shape[1]):
                apart = abs(positions[e, j] - offsets[p, j] - lag)
                if apart < edge:
                    share = _dot(units, e, probes, p, j) * kernels.values[ages[e], apart]
                    peaks.contributions[p, rank, j] += share
