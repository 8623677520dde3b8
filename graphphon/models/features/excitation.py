"""The features of Reidy et al.: an excitation pattern, or several from a burst into the vowel."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from graphphon.acoustics.gammatone import ERB_RATES, centre_frequencies
from graphphon.eigenmap.smooth.sounds import Comparison
from graphphon.measures.spectral import CHANNEL_STEP, N_WINDOWS, Dynamic, Excitation
from graphphon.models.features.base import BaseFeatures, Values
from graphphon.plots.axis import Axis
from graphphon.query.nodes import NodeSet

_LABELS = "Channel (ERB-rate)", "Excitation (dB re total)"
_LATER_WEIGHT = 0.7  # of each dynamic pattern in dB, against the one before


@dataclass(frozen=True, kw_only=True)
class ExcitationFeatures(BaseFeatures):
    name = "excitation"
    suits_poster = True

    @property
    def measure(self) -> Excitation:
        return Excitation(window=self.window, sample_rate=self.sample_rate)

    @property
    def comparison(self) -> Comparison:
        return Comparison("power")

    def chosen_for(self, nodes: NodeSet) -> Self:
        """Take the middle of vowels, nasals and the like, for which "auto" has no window."""
        manners = set(nodes.rows("phone.manner AS manner, count(*)")["manner"].fillna("stop"))
        has_no_bursts = not manners & {"stop", "affricate"}
        if self.window == "auto" and has_no_bursts and manners - {"fricative"}:
            return replace(self, window="middle")
        return self

    def curves(self, values: Values) -> tuple[Values, Axis]:
        axis = Axis(ERB_RATES[: values.shape[1]], *_LABELS, is_spectrum=True)
        return 10 * np.log10(values[:, None]), axis


@dataclass(frozen=True, kw_only=True)
class DynamicFeatures(BaseFeatures):
    name = "dynamic"
    suits_poster = True
    shape_windows = N_WINDOWS
    options = ("sample_rate",)

    @property
    def measure(self) -> Dynamic:
        return Dynamic(sample_rate=self.sample_rate)

    @property
    def comparison(self) -> Comparison:
        n_channels = len(centre_frequencies(self.sample_rate or 0)[::CHANNEL_STEP])
        weights = np.repeat(_LATER_WEIGHT ** np.arange(N_WINDOWS), n_channels)
        return Comparison("power", N_WINDOWS, tuple(weights.tolist()))

    def __str__(self) -> str:
        return f"{N_WINDOWS} excitation patterns from the burst on, at {self.sample_rate} Hz"

    def curves(self, values: Values) -> tuple[Values, Axis]:
        patterns = values.reshape(len(values), N_WINDOWS, -1)[:, :: N_WINDOWS // 2]
        channels = ERB_RATES[::CHANNEL_STEP][: patterns.shape[2]]
        axis = Axis(channels, *_LABELS, ("Burst", "Midway", "Vowel"), is_spectrum=True)
        return 10 * np.log10(patterns / patterns.sum(axis=2, keepdims=True)), axis
