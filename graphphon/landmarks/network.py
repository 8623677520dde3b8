"""A small convolutional network that scores each frame as the burst and as the vowel's onset.

`fitting/landmarks.py` made its weights.
"""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from graphphon.landmarks.bands import FRAME, N_BANDS, Levels

Weights = Mapping[str, Any]

DILATIONS = (1, 2, 4, 8, 16, 32)
REACH = sum(DILATIONS)  # frames that a score hears on each side
N_INPUTS = N_BANDS + 2


def inputs(levels: Levels, start: float, end: float) -> Levels:
    """Return each frame's levels and its distance from the stop's edges, given in seconds."""
    times = np.arange(len(levels), dtype=np.float32)[:, None] * np.float32(FRAME)
    distances = np.tanh((times - np.array([start, end], np.float32)) * 20)
    return np.hstack([levels / 20 + 2, distances])


def scores(frames: Any, weights: Weights) -> Any:
    """Map (…, n, N_INPUTS) to (…, n - 2 REACH, 2): log odds against there being no release.

    It takes NumPy arrays and, while it is fitted, PyTorch tensors.
    """
    state = frames @ weights["in"] + weights["in_bias"]
    for d in DILATIONS:
        taps, middle = weights[f"taps{d}"], state[..., d:-d, :]
        mixed = middle @ taps[1] + weights[f"bias{d}"]
        mixed += state[..., : -2 * d, :] @ taps[0]
        mixed += state[..., 2 * d :, :] @ taps[2]
        state = middle + mixed.clip(0)
    return state @ weights["out"] + weights["out_bias"]


@cache
def fitted_weights() -> Weights:
    with files(__package__).joinpath("weights.npz").open("rb") as file:
        return dict(np.load(file))
