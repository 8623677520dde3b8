"""Upper bounds on the correlation near each exemplar, for a tile of exemplars at once.

Landmark j of exemplar e adds a *term* to the correlation: a kernel of height `d·K(0)`, where d
is the dot product of its parameters with the probe's, centred on the lag that aligns the two.
Every positive peak has a nearest positive term, its *anchor*. These bounds hold for all peaks
anchored in an exemplar. They are in float32, in loops that the compiler turns into vector code.
"""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Ints = NDArray[np.int64]

# Nothing compiled allocates, so reference counting, which would cost more than the work, is off.
COMPILING: dict[str, Any] = {
    "cache": True,
    "nogil": True,
    "error_model": "numpy",
    "forceinline": True,
    "_nrt": False,
}

_vectorised = njit(fastmath=True, **COMPILING)
_ONE = np.float32(1)


@_vectorised
def term_heights(tile: Floats, probe: Floats, absolute: bool, heights: Floats) -> None:
    """Set `heights[j, e]` to the term's height if it can raise a peak, and else to 0."""
    n_dimensions = tile.shape[1]
    sign = np.float32(-1 if absolute else 0)
    for j in range(tile.shape[0]):
        out = heights[j]
        for first in range(0, n_dimensions, 4):  # tiles are padded to fours
            a, b, c, d = tile[j, first], tile[j, first + 1], tile[j, first + 2], tile[j, first + 3]
            p, q, r, s = (
                probe[j, first],
                probe[j, first + 1],
                probe[j, first + 2],
                probe[j, first + 3],
            )
            kept, last = np.float32(first > 0), first + 4 == n_dimensions
            for e in range(len(out)):
                dot = kept * out[e] + p * a[e] + q * b[e] + r * c[e] + s * d[e]
                out[e] = max(dot, sign * dot) if last else dot


@_vectorised
def bound_ignoring_timing(
    heights: Floats, halo: int, depths: Ints, bound: Floats, best: Floats
) -> None:
    """Add up, for each landmark, the highest term among the exemplars within the probe's reach."""
    n = len(bound)
    for j in range(len(heights)):
        before = after = 0
        for i in range(len(heights)):
            before, after = max(before, depths[j, i]), max(after, depths[i, j])
        a, b, kept = heights[j, halo - before :], heights[j, halo + after :], np.float32(j > 0)
        for shift in range(1 - before, after):
            between = heights[j, halo + shift :]
            for e in range(n):
                best[e] = max(a[e], between[e])
            a = best
        for e in range(n):
            bound[e] = kept * bound[e] + max(a[e], b[e])


@_vectorised
def bound_with_timing(
    heights: Floats,
    positions: NDArray[np.int32],
    offsets: Ints,
    halo: int,
    depths: Ints,
    falloff: float,
    bound: Floats,
    by_anchor: Floats,
) -> None:
    """Weigh each term by how much of it is left halfway to the anchor: a peak is no nearer."""
    n_landmarks, width = heights.shape
    a = np.float32(falloff)
    for j in range(n_landmarks):
        source, target = heights[j], by_anchor[j]
        for e in range(width):
            target[e] = source[e]
    for i in range(n_landmarks):
        for j in range(n_landmarks):
            wanted = np.int32(offsets[j] - offsets[i])
            for shift in range(0 if i < j else 1, depths[i, j] + 1):
                here, there = positions[i], positions[j, shift:]
                own, other = heights[i], heights[j, shift:]
                own_sum, other_sum = by_anchor[i], by_anchor[j, shift:]
                for e in range(width - shift):
                    apart = np.float32(np.int32(np.int32(there[e] - here[e]) - wanted))
                    root = _ONE / (_ONE + a * apart * apart)
                    left, mine, theirs = (root * root) * (root * root), own[e], other[e]
                    own_sum[e] += left * theirs
                    other_sum[e] += left * mine
    for j in range(n_landmarks):
        sums, kept = by_anchor[j, halo:], np.float32(j > 0)
        for e in range(len(bound)):
            bound[e] = max(kept * bound[e], sums[e])


@_vectorised
def bound_for_one(
    heights: Floats,
    positions: NDArray[np.int32],
    offsets: Ints,
    e: int,
    depths: Ints,
    widest: Floats,
) -> float:
    """Return the bound with timing for one column, where too few are left to do them all."""
    best, edge = 0.0, len(widest) - 1
    for i in range(len(heights)):
        if heights[i, e] > 0:
            total = 0.0
            for j in range(len(heights)):
                for other in range(e - depths[j, i], e + depths[i, j] + 1):
                    apart = (
                        np.int32(positions[j, other] - positions[i, e]) - offsets[j] + offsets[i]
                    )
                    total += heights[j, other] * widest[min((abs(apart) + 1) // 2, edge)]
            best = max(best, total)
    return best


@_vectorised
def count_from(bound: Floats, least: np.float32) -> np.int32:
    count = np.int32(0)
    for e in range(len(bound)):
        count = np.int32(count + (bound[e] > least))
    return count
