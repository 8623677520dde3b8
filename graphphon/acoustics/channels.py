"""Which channel of a recording each talker is on. Channels are never mixed."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from graphphon.acoustics.audio import Audio
from graphphon.schema.time import to_samples

_MOST_STRETCHES = 40
_STRETCH_SECONDS = 0.1
_CLEAR_DB = 3


def talker_channels(audio: Audio, speech: Sequence[NDArray[np.float64]]) -> list[int]:
    """Return each talker's channel, from 1, given the (start, end) times at which each speaks.

    A talker gets the channel on which they are loudest. With as many talkers as channels, each
    gets their own. Where loudness does not tell, the order of the talkers decides, as in MFA.
    """
    levels = np.array([_levels(audio, times) for times in speech])
    n_talkers, n_channels = levels.shape
    if n_talkers == n_channels:
        from scipy.optimize import linear_sum_assignment

        favoured = levels + _CLEAR_DB * np.eye(n_talkers)
        return (linear_sum_assignment(favoured, maximize=True)[1] + 1).tolist()
    levels[:, 0] += _CLEAR_DB
    return (levels.argmax(axis=1) + 1).tolist()


def _levels(audio: Audio, times: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return dB per channel, of the differenced signal so that hum and EGG count for little."""
    rate = audio.header.sample_rate
    energy = np.full(audio.header.n_channels, 1e-12)
    for start, end in times[:: -(-len(times) // _MOST_STRETCHES) or 1].clip(
        0, audio.header.duration
    ):
        half = min(end - start, _STRETCH_SECONDS) / 2
        first, last = to_samples([(start + end) / 2 - half, (start + end) / 2 + half], rate)
        stretch = np.nan_to_num(audio.read(first, max(last - first, 0)))
        energy += np.square(np.diff(stretch, axis=0), dtype=np.float64).sum(axis=0)
    return 10 * np.log10(energy)
