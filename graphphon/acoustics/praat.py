"""Praat's own pitch and formant analyses, of a short stretch at a time."""

import numpy as np
import parselmouth
from numpy.typing import ArrayLike, NDArray

from graphphon.acoustics.audio import Stretch

Values = NDArray[np.float64]

CONTEXT = 0.06  # seconds around a time that the analyses need
STEP = 0.005
# Half an analysis window, and a few frames to interpolate or to find a path through.
FORMANT_CONTEXT = 0.0315
PITCH_CONTEXT, INTENSITY_CONTEXT = 3.1, 5.0  # periods of the pitch floor
_FORMANT_WINDOW = 0.051
_NEAREST_VOICING = 0.03


def as_sound(stretch: Stretch) -> parselmouth.Sound:
    return parselmouth.Sound(stretch.samples.astype(np.float64), stretch.sample_rate, stretch.start)


def pitch_near(
    stretch: Stretch, times: ArrayLike, *, floor: float = 75, ceiling: float = 600
) -> Values:
    """Return f0 by autocorrelation in the nearest voiced frame, or NaN if none is within 30 ms."""
    times = np.asarray(times)
    if stretch.duration <= 3 / floor + STEP:
        return np.full(len(times), np.nan)
    pitch = as_sound(stretch).to_pitch_ac(STEP, floor, pitch_ceiling=ceiling)
    hertz = pitch.selected_array["frequency"]
    distances = np.where(hertz > 0, np.abs(pitch.xs() - times[:, None]), np.inf)
    return np.where(
        distances.min(axis=1) <= _NEAREST_VOICING, hertz[distances.argmin(axis=1)], np.nan
    )


def formants_at(stretch: Stretch, times: ArrayLike, *, ceiling: float = 5500) -> Values:
    """Return F1, F2 and F3 by Burg's method, (times, 3), or NaN where Praat has none."""
    return formants_and_bandwidths_at(stretch, times, ceiling=ceiling)[:, :3]


def formants_and_bandwidths_at(stretch: Stretch, times: ArrayLike, *, ceiling: float) -> Values:
    """Return F1 to F3 and then B1 to B3 by Burg's method, (times, 6), or NaN."""
    times = np.asarray(times)
    if stretch.duration <= _FORMANT_WINDOW:
        return np.full((len(times), 6), np.nan)
    # Five formants fit under the ceiling. Narrower audio holds fewer, and one per 1100 Hz is kept.
    usable = min(ceiling, stretch.sample_rate / 2)
    formant = as_sound(stretch).to_formant_burg(STEP, round(10 * usable / ceiling) / 2, usable)
    queries = formant.get_value_at_time, formant.get_bandwidth_at_time
    return np.array(
        [[query(n, time) for query in queries for n in (1, 2, 3)] for time in times.tolist()]
    )


def pitch_at(stretch: Stretch, times: Values, *, floor: float, ceiling: float) -> Values:
    """Return f0 by autocorrelation, or NaN where there is no voicing."""
    if stretch.duration <= 3 / floor + STEP:
        return np.full(len(times), np.nan)
    pitch = as_sound(stretch).to_pitch_ac(None, floor, pitch_ceiling=ceiling)
    return np.array([pitch.get_value_at_time(time) for time in times.tolist()])


def intensity_at(stretch: Stretch, times: Values, *, floor: float) -> Values:
    """Return dB re 2e-5, smoothed over the periods of any pitch above the floor."""
    if stretch.duration <= 6.4 / floor + STEP:
        return np.full(len(times), np.nan)
    intensity = as_sound(stretch).to_intensity(floor)
    return np.array([intensity.get_value(time) for time in times.tolist()])
