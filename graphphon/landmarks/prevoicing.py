"""Voicing that starts in a stop's closure, as against voicing that only runs on into it."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from graphphon.acoustics.audio import Stretch
from graphphon.landmarks.bands import FRAME, LOW_BANDS, MIDDLE_BANDS, Levels

# In frames, which are milliseconds.
_LONGEST_LAG = 40  # an aspirated stop is not prevoiced
_SHORTEST_LEAD = 20
_FADING = 40  # pressure builds up, so the voice may die away before the burst
_BURST_WIDTH = 8
_PERIOD = 13  # of the lowest voice

_BELOW_VOWEL_DB = 32
_RISE_DB = 12
_LEAST_PERIODICITY = 0.7


def prevoicing_onset(
    stretch: Stretch, levels: Levels, burst: int, vowel: int, voiced_until: float
) -> int | None:
    """Return the frame where a voice bar starts, or None if the stop is not prevoiced.

    A voice bar is periodic, has little above 600 Hz, reaches nearly to the burst, and rises
    out of quiet. Hum and a vowel's lingering voice have no such rise.
    """
    if vowel - burst > _LONGEST_LAG:
        return None
    low, middle = levels[:, LOW_BANDS].max(axis=1), levels[:, MIDDLE_BANDS].max(axis=1)
    last = burst - _BURST_WIDTH
    strongest = burst - _FADING + int(low[burst - _FADING : last].argmax())
    if low[strongest] < low[vowel:].max() - _BELOW_VOWEL_DB:
        return None
    loudest_of_period = sliding_window_view(low[:strongest], _PERIOD).max(axis=1)
    quiet = np.flatnonzero(loudest_of_period < low[strongest] - _RISE_DB)
    if not len(quiet):
        return None
    onset = int(quiet[-1]) + _PERIOD + 1
    is_voice_bar = (
        burst - onset >= _SHORTEST_LEAD
        and stretch.start + onset * FRAME > voiced_until
        and np.median(middle[onset:last]) < np.median(low[onset:last]) - _RISE_DB
        and _periodicity(stretch, onset, last) >= _LEAST_PERIODICITY
    )
    return onset if is_voice_bar else None


def _periodicity(stretch: Stretch, first: int, last: int) -> float:
    """Return how like itself the waveform is one period later, for any voice's period."""
    per_frame = FRAME * stretch.sample_rate
    step = round(per_frame / 2)  # means over half a millisecond keep only the low band
    span = stretch.samples[round(first * per_frame) : round(last * per_frame)]
    wave = span[: len(span) // step * step].reshape(-1, step).mean(axis=1, dtype=np.float64)
    wave -= wave.mean()
    lags = np.arange(1, min(2 * _PERIOD + 2, 2 * len(wave) // 3))
    energy = np.cumsum(wave * wave)
    norms = np.sqrt(energy[-1 - lags] * (energy[-1] - energy[lags - 1])) + 1e-30
    likeness = np.correlate(wave, wave, "full")[len(wave) - 1 + lags] / norms
    # Rumble is like itself at short lags too, so only lags after the first dip count.
    return float(likeness[np.minimum.accumulate(likeness) < 0].max(initial=0))
