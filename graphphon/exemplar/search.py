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
    COMPILING,
    bound_for_one,
    bound_ignoring_timing,
    bound_with_timing,
    count_from,
    term_heights,
)

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

_TILE, _BLOCK = 768, 64
_FAINTEST = 1e-12  # below this, a peak is rounding error
_compiled = njit(**COMPILING)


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


class Probes(NamedTuple):
    units: Floats
    offsets: Ints
    held_out: Ints
    """The group whose exemplars each probe hears as silence."""
    absolute: bool


class _Tile(NamedTuple):
    """Some exemplars, with `halo` neighbours on each side, laid out for `screening`."""

    units: NDArray[np.float32]
    positions: NDArray[np.int32]
    heights: NDArray[np.float32]
    sums: NDArray[np.float32]
    bound: NDArray[np.float32]
    terms: Floats
    halo: int


def search(memory: Stored, kernels: KernelTable, probes: Probes, peaks: Peaks) -> None:
    """Fill in `peaks`, which start out empty."""
    n, n_landmarks, n_dimensions = memory.units.shape
    reach = 2 * len(kernels.widest) - 3
    # depths[p, i, j]: how many exemplars ahead landmark j can be and still meet landmark i's term.
    apart = probes.offsets[:, None, :] - probes.offsets[:, :, None]
    depths = np.minimum(np.maximum(reach + apart, 0) // memory.spacing, n - 1)
    halo = int(depths.max())
    overlap = kernels.widest[:: memory.spacing // 2].sum()  # of one landmark's terms at one lag

    padded, size = -(-n_dimensions // 4) * 4, min(n, _TILE)
    width = -(-(size + 2 * halo) // 16) * 16
    rough = np.zeros((len(probes.units), n_landmarks, padded), np.float32)
    rough[:, :, :n_dimensions] = probes.units
    tile = _Tile(
        np.zeros((n_landmarks, padded, width), np.float32),
        np.zeros((n_landmarks, width), np.int32),
        np.zeros((n_landmarks, width), np.float32),
        np.zeros((n_landmarks, width), np.float32),
        np.zeros(size, np.float32),
        np.zeros((3, n_landmarks * (2 * halo + 1))),
        halo,
    )
    _search(memory, kernels, probes, peaks, tile, rough, depths, overlap)


@_compiled
def _search(
    memory: Stored,
    kernels: KernelTable,
    probes: Probes,
    peaks: Peaks,
    tile: _Tile,
    rough: NDArray[np.float32],
    depths: Ints,
    overlap: float,
) -> None:
    units, places, heights, sums, bound, _, halo = tile
    n, size = len(memory.units), len(bound)
    for first in range(0, n, size):
        _load(memory, kernels, first - halo, tile)
        count = min(size, n - first)
        for p in range(len(rough)):
            offsets, reached, slack = probes.offsets[p], depths[p], overlap
            term_heights(units, rough[p], probes.absolute, heights)
            bound_ignoring_timing(heights, halo, reached, bound, sums[0])
            if count_from(bound, _cutoff(peaks, p, slack)) > size // 25:
                bound_with_timing(
                    heights, places, offsets, halo, reached, kernels.falloff, bound, sums
                )
                slack = 1.0
            # The most promising go first, so that the bar is high before the rest are tried.
            for start in range(0, count if first == 0 else 0, _BLOCK):
                best = start
                for e in range(start, min(start + _BLOCK, count)):
                    best = e if bound[e] > bound[best] else best
                _climb(memory, kernels, probes, peaks, tile, p, best)
                bound[best] = -1
            cutoff = _cutoff(peaks, p, slack)
            for start in range(0, count, _BLOCK):
                stop = min(start + _BLOCK, count)
                for e in range(start, stop if count_from(bound[start:stop], cutoff) else start):
                    if bound[e] > cutoff and (
                        bound_for_one(heights, places, offsets, halo + e, reached, kernels.widest)
                        > cutoff
                    ):
                        _climb(memory, kernels, probes, peaks, tile, p, first + e)
                        cutoff = _cutoff(peaks, p, slack)
    for p in range(len(rough)):
        _trace(memory, kernels, probes, peaks, halo, p)


@_compiled
def _load(memory: Stored, kernels: KernelTable, first: int, tile: _Tile) -> None:
    n, n_landmarks, n_dimensions = memory.units.shape
    for column in range(tile.units.shape[2]):
        e = min(max(first + column, 0), n - 1)
        top = kernels.values[memory.ages[e], 0] if e == first + column else 0.0
        for j in range(n_landmarks):
            tile.positions[j, column] = memory.positions[e, j]  # may wrap; differences do not
            for d in range(n_dimensions):
                tile.units[j, d, column] = memory.units[e, j, d] * top


@_compiled
def _cutoff(peaks: Peaks, p: int, slack: float) -> np.float32:
    """Return the bound at or below which an exemplar cannot win, with room for float32's errors."""
    least = peaks.heights[p, -1]
    return np.float32((least * (1 - 1e-5) - 1e-6) / slack)


@_compiled
def _dot(units: Floats, e: int, probes: Floats, p: int, j: int) -> float:
    total = 0.0
    for d in range(units.shape[2]):
        total += units[e, j, d] * probes[p, j, d]
    return total


@_compiled
def _climb(
    memory: Stored, kernels: KernelTable, probes: Probes, peaks: Peaks, tile: _Tile, p: int, e: int
) -> None:
    """Offer every peak that is anchored in exemplar e and could be among the best."""
    units, positions, ages, groups, _ = memory
    table, widest, _ = kernels
    n, n_landmarks = positions.shape
    heard, offsets, held_out, absolute = probes
    edge, halo, terms = len(widest) - 1, tile.halo, tile.terms
    for i in range(n_landmarks):
        own = _dot(units, e, heard, p, i)
        if own == 0 or (own < 0 and not absolute) or groups[e] == held_out[p]:
            continue
        anchor, count, total, bound = positions[e, i] - offsets[p, i], 0, 0.0, 0.0
        for other in range(max(e - halo, 0), min(e + halo + 1, n)):
            for j in range(n_landmarks):
                centre = positions[other, j] - offsets[p, j] - anchor
                if abs(centre) < 2 * edge and groups[other] != held_out[p]:
                    dot = _dot(units, other, heard, p, j)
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
                right += (
                    terms[1, t] * table[int(terms[2, t]), min(abs(lag - int(terms[0, t])), edge)]
                )
            right = abs(right) if absolute else right
            if lag > -radius and middle >= least and left < middle >= right:
                _offer(peaks, p, middle, anchor + lag - 1, e)
            left, middle = middle, right


@_compiled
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
    memory: Stored, kernels: KernelTable, probes: Probes, peaks: Peaks, halo: int, p: int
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
            if groups[e] == probes.held_out[p]:
                continue
            if abs(positions[e, 0] - lag) < nearest:
                nearest, peaks.exemplars[p, rank] = abs(positions[e, 0] - lag), e
            for j in range(positions.shape[1]):
                apart = abs(positions[e, j] - probes.offsets[p, j] - lag)
                if apart < edge:
                    share = _dot(units, e, probes.units, p, j) * kernels.values[ages[e], apart]
                    peaks.contributions[p, rank, j] += share
