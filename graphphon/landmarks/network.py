"""A small convolutional network that scores each millisecond of a stop.

`fitting/landmarks.py` made its weights.
"""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from graphphon.acoustics.audio import Stretch
from graphphon.landmarks.bands import N_LEVELS, STEP, Levels, band_levels

Weights = Mapping[str, Levels]

DILATIONS = (1, 2, 4, 8, 16, 1, 3)
N_INPUTS = N_LEVELS + 5
# The scores, in order. The first four are log odds that a landmark lies in a frame, against
# there being none. The last is the log odds that the frame is voiced.
BURST, VOWEL_ONSET, PREVOICING, CLOSURE, VOICED = range(5)
N_SCORES = 5
_SIGNS = {True: 1, None: 0, False: -1}


class Setting(NamedTuple):
    """What the annotations say of a stop. Its own label is left out, so it cannot set the sign."""

    start: float
    end: float
    after_pause: bool | None = None
    """Whether it follows a pause. This and the next two are None if they are not known."""
    after_voice: bool | None = None
    """Whether a voiced sound comes just before it."""
    before_voice: bool | None = None
    """Whether a vowel or an approximant comes just after it."""


def inputs(stretch: Stretch, setting: Setting) -> Levels:
    """Return each step's levels, its distance from the stop's edges, and the stop's neighbours."""
    levels = band_levels(stretch.samples, stretch.sample_rate)
    times = stretch.start + STEP * np.arange(len(levels))
    steps = np.empty((len(levels), N_INPUTS), np.float32)
    steps[:, :N_LEVELS] = levels / 20 + 2
    steps[:, -5] = np.tanh((times - setting.start) * 20)
    steps[:, -4] = np.tanh((times - setting.end) * 20)
    neighbours = (setting.after_pause, setting.after_voice, setting.before_voice)
    steps[:, -3:] = [_SIGNS[answer] for answer in neighbours]
    return steps


def scores(steps: Levels, weights: Weights) -> Levels:
    """Map (steps, N_INPUTS) to (N_SCORES, frames)."""
    reach = max(DILATIONS)
    padded = np.zeros((len(steps) + 2 * reach, len(weights["in_bias"])), np.float32)
    state = padded[reach:-reach]
    state += steps @ weights["in"] + weights["in_bias"]
    for d, taps, bias in zip(DILATIONS, weights["taps"], weights["biases"], strict=True):
        mixed = state @ taps[1]
        mixed += padded[reach - d :][: len(steps)] @ taps[0]
        mixed += padded[reach + d :][: len(steps)] @ taps[2]
        mixed += bias
        state += np.maximum(mixed, 0, out=mixed)
    return (state @ weights["out"] + weights["out_bias"]).reshape(-1, N_SCORES).T


@cache
def fitted_weights() -> Weights:
    with files(__package__).joinpath("weights.npz").open("rb") as file:
        return dict(np.load(file))
