"""Reading stretches of audio."""

import os
from typing import NamedTuple, Self

import numpy as np
import soundfile
from numpy.typing import NDArray

from graphphon.errors import InputError
from graphphon.schema.time import to_samples

Samples = NDArray[np.float32]

_RESAMPLING_MARGIN = 0.02  # seconds of context, for the filter to settle


class Header(NamedTuple):
    sample_rate: int
    n_channels: int
    duration: float


class Stretch(NamedTuple):
    """Some samples of one channel, and the time of the first in its recording."""

    samples: Samples
    sample_rate: int
    start: float

    @property
    def duration(self) -> float:
        return len(self.samples) / self.sample_rate

    @property
    def end(self) -> float:
        return self.start + self.duration

    def cut(self, start: float, end: float) -> "Stretch":
        """Return exactly this span, with zeros for what lies outside the audio."""
        rate = self.sample_rate
        first, last = to_samples([start - self.start, end - self.start], rate).tolist()
        inside, samples = self.samples[max(first, 0) : max(last, 0)], np.zeros(last - first, "f4")
        samples[max(-first, 0) :][: len(inside)] = inside
        return Stretch(samples, rate, self.start + first / rate)


class Audio:
    """An open audio file. Only the stretches asked for are decoded."""

    def __init__(self, path: str) -> None:
        try:
            self._file = soundfile.SoundFile(path)
        except (soundfile.SoundFileError, TypeError, UnicodeError):
            raise InputError("cannot be read" if os.path.exists(path) else "is missing") from None
        self.path, rate = path, self._file.samplerate
        self.header = Header(rate, self._file.channels, self._file.frames / rate)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._file.close()

    @property
    def lossless_subtype(self) -> str:
        """The WAV sample format that holds this file's samples as they are."""
        return self._file.subtype if self._file.subtype in ("PCM_16", "PCM_24") else "FLOAT"

    def read(self, first: int, count: int) -> Samples:
        """Return (frames, channels) at the file's own rate: fewer frames where it ends early."""
        try:
            if first != self._file.tell():
                self._file.seek(min(first, self._file.frames))
            return self._file.read(count, dtype="float32", always_2d=True)
        except soundfile.SoundFileError:
            return np.empty((0, self.header.n_channels), np.float32)

    def segment(
        self, start: float, count: int, *, channel: int, sample_rate: int
    ) -> Samples | None:
        """Return `count` samples from `start` seconds, or None if the audio does not cover them."""
        own_rate, first = self.header.sample_rate, int(to_samples(start, sample_rate))
        if first < 0 or sample_rate > own_rate or start > self.header.duration:
            return None
        if sample_rate == own_rate:
            samples = self.read(first, count)[:, channel - 1]
        else:
            import soxr

            # Starts on a sample of both grids, as if the whole file had been resampled.
            step = sample_rate // int(np.gcd(sample_rate, own_rate))
            margin = int(_RESAMPLING_MARGIN * sample_rate)
            lead_in = max(first - margin, 0) // step * step
            span = (first - lead_in + count + margin) * own_rate // sample_rate
            stretch = self.read(lead_in * own_rate // sample_rate, span)[:, channel - 1]
            samples = soxr.resample(stretch, own_rate, sample_rate)[first - lead_in :][:count]
        return samples if len(samples) == count else None
