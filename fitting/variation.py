"""Other stops that a corpus might hold: in other voices and rooms, and with an aligner's edges."""

from dataclasses import replace

import numpy as np
import soxr
from scipy import fft

from fitting.stops import LANDMARKS, Span
from graphphon.acoustics.audio import Stretch
from graphphon.landmarks.network import Setting


def times_of(audio):
    return audio.start + np.arange(len(audio.samples)) / audio.sample_rate


def with_edges(stop, start, end):
    return replace(stop, setting=stop.setting._replace(start=start, end=max(end, start + 0.01)))


def with_edges_moved(stop, rng):
    start, end = np.array(stop.setting[:2]) + rng.uniform(-0.02, 0.02, 2)
    return with_edges(stop, start, end)


def padded(stop, rng):
    """Hide a clip's edges, which lie at fixed distances from its landmarks, in random noise."""
    samples, rate, _ = stop.audio
    front, back = rng.integers(rate * np.array([0.012, 0.025]))
    level = samples[: rate // 100].std() * 10 ** rng.uniform(-1, 0.4)
    before, after = (rng.normal(0, level, int(rng.uniform(0.05, 0.3) * rate)) for _ in range(2))
    joined = np.concatenate([before, samples[front : len(samples) - back], after], dtype="f4")
    return replace(stop, audio=Stretch(joined, rate, (front - len(before)) / rate))


def resampled(stop, rate):
    samples, own_rate, start = stop.audio
    return replace(stop, audio=Stretch(soxr.resample(samples, own_rate, rate), rate, start))


def in_another_voice(stop, rng):
    """Play it faster or slower, at one of the rates that corpora have."""
    samples, rate, start = stop.audio
    pace = rng.lognormal(0, 0.1)
    new_rate = int(rng.choice([8000, 11_025, 16_000], p=[0.15, 0.1, 0.75]))
    samples = soxr.resample(samples, rate * pace, new_rate, quality="LQ")
    spans = {name: Span(*np.divide(getattr(stop, name), pace)) for name in LANDMARKS}
    audio = Stretch(samples, new_rate, start / pace)
    stop = replace(stop, audio=audio, times=stop.times / pace, **spans)
    return with_edges(stop, stop.setting.start / pace, stop.setting.end / pace)


def through_another_microphone(stop, rng, loudest_noise=np.inf):
    """Return it with a random frequency response, and perhaps noise, hum or a room's echo.

    `loudest_noise` is a share of the peak. It keeps a faint voice bar from being drowned.
    """
    samples, rate, start = stop.audio
    size = fft.next_fast_len(len(samples) + rate // 5, real=True)
    hertz = fft.rfftfreq(size, 1 / rate).astype("f4") + 1
    octaves = np.log2(hertz / 1000)

    def response(spread):
        ripple = np.interp(octaves, np.arange(-4, 4), rng.normal(0, spread, 8))
        return np.exp((ripple + rng.normal(0, spread / 2) * octaves.clip(-4)).astype("f4") / 8.686)

    def noise(length):
        return rng.standard_normal(length, "f4")

    spectrum = fft.rfft(samples, size) * response(3) / (1 + (rng.uniform(1, 14) ** 2 / hertz) ** 4)
    if rng.random() < 0.35:
        decay = np.exp(-np.arange(rate // 5) / (rate * rng.uniform(0.005, 0.07)), dtype="f4")
        tail = noise(len(decay)) * decay
        spectrum *= 1 + fft.rfft(tail / np.linalg.norm(tail), size) * 10 ** rng.uniform(-1.3, -0.25)
    recorded = fft.irfft(spectrum, size)[: len(samples)]
    peak = np.abs(recorded).max()
    if rng.random() < 0.6:
        shape = response(6)
        if rng.random() < 0.25:  # rumble
            shape /= 1 + (hertz / rng.uniform(60, 300)) ** 2
        room = fft.irfft(noise(2 * len(hertz)).view("c8") * shape, size)[: len(recorded)]
        recorded += room / room.std() * peak * min(10 ** rng.uniform(-3.6, -1.7), loudest_noise)
    if rng.random() < 0.2:
        phase = 2 * np.pi * rng.choice([50, 60]) * (np.arange(len(recorded)) / rate + rng.random())
        gains = rng.lognormal(0, 1.2, 4) / np.arange(1, 5)
        hum = gains @ np.sin(np.arange(1, 5)[:, None] * phase, dtype="f4")
        recorded += hum / hum.std() * peak * min(10 ** rng.uniform(-3, -1.7), loudest_noise)
    return replace(stop, audio=Stretch(recorded, rate, start))


def clipped(stop, rng):
    """Perhaps let the recording start just before the stop, or end just after it."""
    audio, setting = stop.audio, stop.setting
    start, end = audio.start, audio.end
    if rng.random() < 0.2:
        first_landmark = np.fmin(stop.prevoicing.earliest, stop.burst.earliest - 0.01)
        first_landmark = np.fmin(first_landmark, stop.closure.earliest - 0.04)
        start = np.fmin(setting.start, first_landmark) - rng.choice([0, rng.uniform(0, 0.08)])
    if rng.random() < 0.15:
        end = setting.end + rng.uniform(0.03, 0.09)
    return replace(stop, audio=audio.cut(start, end))


def as_aligned(stop, rng):
    """Give it edges that an aligner might, and perhaps no neighbours, as in a table's row."""
    start, end, after_pause, after_voice, before_voice = stop.setting
    if after_pause and np.isfinite(stop.burst.earliest) and rng.random() < 0.6:
        # After a pause, where the stop is said to start must not give away its voicing.
        start = stop.burst.earliest - rng.uniform(0, 0.17)
        start = max(min(start, stop.prevoicing.earliest + 0.08), stop.audio.start)
    if rng.random() < 0.15:
        end += rng.uniform(-0.035, 0.06)
    if rng.random() < 0.25:
        start += rng.uniform(-0.05, 0.03)
    start = min(start, end - 0.02)
    if rng.random() < 0.25:
        after_pause = after_voice = before_voice = None
    elif not after_pause and rng.random() < 0.08:  # a sound that is not as it is labelled
        after_voice = not after_voice
    setting = Setting(start, end, after_pause, after_voice, before_voice)
    return with_edges_moved(with_edges(replace(stop, setting=setting), start, end), rng)


def varied(stop, rng, loudest_noise=np.inf):
    stop = in_another_voice(stop, rng)
    if rng.random() < 0.7:
        stop = through_another_microphone(stop, rng, loudest_noise)
    return as_aligned(clipped(stop, rng), rng)
