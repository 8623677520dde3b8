"""Taking the middle out of long pauses, and putting it back into the times that are found.

pocketsphinx subtracts an utterance's mean spectrum. Where most of it is silence, as in a word list,
that mean is no longer the voice's, and the phones fit worse.
"""

import numpy as np
from numpy.typing import NDArray

from graphphon.aligning.utterance import SAMPLE_RATE, Alignment
from graphphon.export.textgrid import Interval

FRAMES_A_SECOND = 100
HOP = SAMPLE_RATE // FRAMES_A_SECOND

_FRAMES_KEPT_BESIDE_SOUND = 40
# A quiet frame is both near the recording's floor and far from its peak, so soft speech is not.
_MOST_DB_OVER_FLOOR = 8
_LEAST_DB_UNDER_PEAK = 20


def without_long_pauses(samples: NDArray[np.int16]) -> tuple[NDArray[np.int16], NDArray[np.intp]]:
    """Return the samples that are kept, and the number that each of their frames had before."""
    frames = np.pad(samples, (0, -len(samples) % HOP)).reshape(-1, HOP)
    power = np.einsum("ij,ij->i", frames, frames, dtype=np.float32, casting="unsafe") / HOP
    levels = 10 * np.log10(power + 1)
    floor, peak = np.percentile(levels, 10), levels.max()
    is_sound = levels > min(floor + _MOST_DB_OVER_FLOOR, peak - _LEAST_DB_UNDER_PEAK)
    reach = _FRAMES_KEPT_BESIDE_SOUND
    kept = np.flatnonzero(np.convolve(is_sound, np.ones(2 * reach + 1))[reach:-reach])
    return frames[kept].ravel(), kept


def with_pauses_restored(alignment: Alignment, kept: NDArray[np.intp]) -> Alignment:
    def frame_at(time: float) -> int:
        return round(time * FRAMES_A_SECOND)

    def start_of(time: float) -> float:
        return int(kept[frame_at(time)]) / FRAMES_A_SECOND

    def end_of(time: float) -> float:
        return int(kept[frame_at(time) - 1] + 1) / FRAMES_A_SECOND

    def restored(intervals: list[Interval]) -> list[Interval]:
        return [(start_of(start), end_of(end), label) for start, end, label in intervals]

    doubts = [start_of(time) for time in alignment.doubts]
    return Alignment(restored(alignment.words), restored(alignment.phones), doubts)
