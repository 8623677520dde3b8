"""What an aligner is given, and what it gives back."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np
import soxr
from numpy.typing import NDArray

from graphphon.acoustics.audio import Audio
from graphphon.errors import InputError
from graphphon.export.textgrid import Interval
from graphphon.schema.time import to_samples

SAMPLE_RATE = 16_000
UNKNOWN_PHONE = "spn"

_SECONDS_AT_ONCE = 30


class Utterance(NamedTuple):
    """A stretch of one channel of an audio file, and what is said in it."""

    audio: str
    channel: int
    start: float
    end: float
    text: str
    talker: str | None
    """None where the transcript names nobody."""


class Alignment(NamedTuple):
    """An utterance's words and phones, in seconds from its start and without pauses."""

    words: list[Interval]
    phones: list[Interval]
    doubts: Sequence[float] = ()
    """Where stretches begin that fit their text poorly."""


class Failure(NamedTuple):
    reason: str


class Aligner(Protocol):
    def settings_for(self, utterances: Sequence[Utterance]) -> object:
        """Return what, besides the utterances themselves, decides how they come out."""

    def align(self, utterances: Sequence[Utterance]) -> Iterator[Alignment | Failure]:
        """Yield each utterance's result, in order."""


def samples_of(utterance: Utterance) -> NDArray[np.int16]:
    """Return an utterance as aligners take it: 16 bits at 16 kHz, scaled to its own peak."""
    with Audio(utterance.audio) as audio:
        rate = audio.header.sample_rate
        first, last = to_samples([utterance.start, utterance.end], rate).tolist()
        resampler = soxr.ResampleStream(rate, SAMPLE_RATE, 1)
        parts = [np.empty(0, np.float32)]
        for at in range(first, last, _SECONDS_AT_ONCE * rate):
            count = min(_SECONDS_AT_ONCE * rate, last - at)
            block = audio.read(at, count)[:, utterance.channel - 1].copy()
            if len(block) < count or not np.isfinite(block).all():
                raise InputError("its audio is damaged")
            parts.append(resampler.resample_chunk(block, last=at + count == last))
    samples = np.concatenate(parts)
    if not samples.any():
        raise InputError("its audio is digital silence")
    samples *= 30_000 / max(samples.max(), -samples.min())
    return samples.round(out=samples).astype(np.int16)


def in_batches(utterances: Sequence[Utterance], seconds: float) -> Iterator[list[Utterance]]:
    """Yield runs of utterances that last just over this long together."""
    batch, length = [], 0.0
    for utterance in utterances:
        batch.append(utterance)
        length += utterance.end - utterance.start
        if length >= seconds:
            yield batch
            batch, length = [], 0.0
    if batch:
        yield batch
