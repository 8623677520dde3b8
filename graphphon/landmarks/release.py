"""The likeliest burst and vowel onset of one stop."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphphon.acoustics.audio import Stretch
from graphphon.landmarks.bands import FRAME, band_levels
from graphphon.landmarks.network import REACH, Weights, inputs, scores
from graphphon.landmarks.prevoicing import prevoicing_onset

# Seconds of audio that are needed around a stop. Its edges may be 40 and 60 ms out.
BEFORE, AFTER = 0.04 + REACH * FRAME, 0.06 + REACH * FRAME
_NEAR = 4  # frames on each side that count as the same answer
_LEAST_CHANCE = 0.25  # of a release. Most stops before vowels have one, and doubt shows as such


class Release(NamedTuple):
    burst: float
    voicing: float
    """The vowel's onset, or where voicing starts before the burst."""
    vowel_onset: float
    burst_confidence: float
    voicing_confidence: float


def find_release(
    stretch: Stretch, start: float, end: float, weights: Weights, *, voiced_until: float = -np.inf
) -> Release | None:
    """Return a stop's landmarks in seconds, or None if it has no release.

    Args:
        stretch: the audio from `BEFORE` the stop's start to `AFTER` its end.
        voiced_until: the end of a voiced sound just before the stop.
    """
    levels = band_levels(stretch.samples, stretch.sample_rate)
    odds = scores(inputs(levels, start - stretch.start, end - stretch.start), weights)
    odds = np.exp(odds.T.astype(np.float64).clip(-60, 60))
    bursts, onsets = odds / odds.sum(axis=1, keepdims=True)
    if (released := odds[0].sum() / (1 + odds[0].sum())) < _LEAST_CHANCE:
        return None
    burst, burst_share = _likeliest(bursts, bursts * onsets[::-1].cumsum()[::-1])
    onset, onset_share = _likeliest(onsets, onsets * (np.arange(len(onsets)) >= burst))
    burst, onset = REACH + burst, REACH + max(onset, burst + 1)
    early = prevoicing_onset(stretch, levels, round(burst), round(onset), voiced_until)
    times = (stretch.start + FRAME * frame for frame in (burst, early or onset, onset))
    return Release._make([*times, released * burst_share, released * onset_share])


def _likeliest(chances: NDArray[np.float64], allowed: NDArray[np.float64]) -> tuple[float, float]:
    """Return the middle of the best stretch of `allowed`, and the chance that lies in it."""
    best = int(np.convolve(allowed, np.hanning(2 * _NEAR + 3), "same").argmax())
    near = np.arange(max(best - _NEAR, 0), min(best + _NEAR + 1, len(chances)))
    share = chances[near].sum()
    return float(near @ chances[near] / share), min(float(share), 1.0)
