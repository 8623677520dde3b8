"""Stops with marked landmarks, and the ways in which they are varied for fitting and testing."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import soundfile
import soxr
from scipy import fft

import graphphon as gp
from graphphon.acoustics.audio import Stretch
from graphphon.studies.synthetic import write_synthetic_corpus

TIMES = ("start", "end", "burst", "onset")
_AROUND = 0.35


@dataclass(frozen=True)
class Stop:
    """`burst` and `onset` are NaN where they are not marked. `kind` says how it is used."""

    kind: str
    talker: str
    phone: str
    audio: Stretch
    start: float
    end: float
    burst: float
    onset: float
    is_released: bool = True


def read_stops(data, scratch):
    write_synthetic_corpus(scratch / "synthetic", n_talkers=8, repetitions=1, seed=7)
    timit = gp.import_corpus(data / "timit-sample", scratch / "timit.gp")
    laboratory = gp.import_corpus(data / "l2t-stops" / "tokens.csv", scratch / "l2t.gp")
    synthetic = gp.import_corpus(scratch / "synthetic", scratch / "synthetic.gp", vot_tier="vot")

    stop, full_vowel = "phone.manner = 'stop'", "next.phone.is_vowel AND next.phone != 'ax-h'"
    no_burst = "phone.manner IN ('stop', 'tap', 'nasal', 'vowel') AND phone != 'q' AND AC IS NULL"
    groups = {
        "timit": timit.tokens(f"{stop} AND A IS NOT NULL AND {full_vowel}"),
        "burst only": timit.tokens(f"{stop} AND A IS NULL AND AC IS NOT NULL"),
        "onset only": timit.tokens(f"phone IN ('s', 'sh', 'f', 'th', 'ch') AND {full_vowel}"),
        "unreleased": timit.tokens(f"{no_burst} AND phone.manner IN ('stop', 'tap')"),
        "no stop": timit.tokens(f"{no_burst} AND phone.manner IN ('nasal', 'vowel')").sample(500),
        "laboratory": laboratory.tokens("split = 'train'"),
        "laboratory test": laboratory.tokens("split != 'train'"),
        "synthetic": synthetic.tokens("A IS NOT NULL"),
    }
    return [found for kind, tokens in groups.items() for found in _stops(kind, tokens)]


def _stops(kind, tokens):
    rows = tokens.table("recording.audio, talker, phone, start_time, end_time, AC, A")
    for path, group in rows.groupby("recording.audio"):
        audio = Stretch(*soundfile.read(tokens.corpus.path / path, dtype="float32"), 0.0)
        for _, talker, phone, start, end, burst, onset in group.itertuples(index=False):
            onset = end if kind in ("onset only", "synthetic") else onset
            burst = np.nan if kind == "onset only" else burst
            near = audio if "laboratory" in kind else audio.cut(start - _AROUND, end + _AROUND)
            is_released = pd.notna(burst) or pd.notna(onset)
            yield Stop(kind, talker, phone, near, start, end, burst, onset, is_released)


def padded(stop, rng):
    """Hide a clip's edges, which lie at fixed distances from its landmarks, in random noise."""
    samples, rate, _ = stop.audio
    front, back = rng.integers(rate * np.array([0.012, 0.025]))
    level = samples[: rate // 100].std() * 10 ** rng.uniform(-1, 0.4)
    before, after = (rng.normal(0, level, int(rng.uniform(0.05, 0.3) * rate)) for _ in "ab")
    joined = np.concatenate([before, samples[front : len(samples) - back], after], dtype="f4")
    return replace(stop, audio=Stretch(joined, rate, (front - len(before)) / rate))


def resampled(stop, rate):
    samples, own_rate, start = stop.audio
    return replace(stop, audio=Stretch(soxr.resample(samples, own_rate, rate), rate, start))


def with_edges_moved(stop, rng):
    start, end = np.array([stop.start, stop.end]) + rng.uniform(-0.02, 0.02, 2)
    return replace(stop, start=start, end=max(end, start + 0.01))


def through_another_microphone(stop, rng):
    """Return it with a random frequency response, and perhaps noise, hum or a room's echo."""
    samples, rate, start = stop.audio
    size = fft.next_fast_len(len(samples) + rate // 10, real=True)
    hertz = fft.rfftfreq(size, 1 / rate) + 1

    def response(spread):
        octaves = np.log2(hertz / 1000)
        ripple = np.interp(octaves, np.arange(-4, 4), rng.normal(0, spread, 8))
        return 10 ** ((ripple + rng.normal(0, spread / 2) * octaves.clip(-4)) / 20)

    spectrum = fft.rfft(samples, size) * response(3) / (1 + (rng.uniform(1, 14) ** 2 / hertz) ** 4)
    if rng.random() < 0.25:
        decay = np.exp(-np.arange(rate // 10) / (rate * rng.uniform(0.005, 0.035)))
        tail = rng.normal(size=len(decay)) * decay
        spectrum *= 1 + fft.rfft(tail / np.linalg.norm(tail), size) * 10 ** rng.uniform(-1.3, -0.4)
    heard = fft.irfft(spectrum, size)[: len(samples)]
    loudness = np.abs(heard).max() / 4
    if rng.random() < 0.6:
        noise = fft.irfft(fft.rfft(rng.normal(size=size)) * response(6), size)[: len(heard)]
        heard += noise / noise.std() * loudness * 10 ** rng.uniform(-3, -1.1)
    if rng.random() < 0.15:
        phase = 2 * np.pi * rng.choice([50, 60, 100, 120]) * np.arange(len(heard)) / rate
        heard += np.sin(phase) * loudness * 10 ** rng.uniform(-2.3, -1.2)
    return replace(stop, audio=Stretch(heard.astype("f4"), rate, start))


def varied(stop, rng):
    """Return another stop that a corpus might hold, with edges that an aligner might give it."""
    if "laboratory" in stop.kind:
        stop = padded(stop, rng)
        stop = replace(stop, start=stop.burst - rng.choice([0.02, rng.uniform(0, 0.13)]))
    samples, rate, start = stop.audio
    samples = samples.copy()
    times = start + np.arange(len(samples)) / rate
    if stop.onset - stop.burst < 0.03 and rng.random() < 0.25:  # give it a voice bar
        since = stop.burst - rng.uniform(0.03, 0.13)
        phase = 2 * np.pi * rng.uniform(85, 250) * times
        bar = (np.sin(phase) + rng.uniform(0, 0.6) * np.sin(2 * phase)) * np.abs(samples).max()
        gain = np.interp(times, [since, since + 0.01, stop.burst, stop.onset], [0, 1, 0.7, 0])
        samples += bar * gain * 10 ** rng.uniform(-1.6, -0.7)
    elif stop.kind == "no stop" and rng.random() < 0.6:  # a silent closure, and a gentle vowel
        edges = np.cumsum([stop.start - 0.02, 0.02, stop.end - stop.start, rng.uniform(0.01, 0.04)])
        samples *= np.interp(times, edges, [1, 0.003, 0.003, 1])
    if rng.random() < 0.05:  # the recording starts just before it
        samples[times < stop.start] = 0

    # Playing it faster or slower makes another voice.
    pace, new_rate = rng.lognormal(0, 0.1), rng.choice([8000, 11_025, 16_000, 16_000, 16_000])
    audio = Stretch(soxr.resample(samples, rate * pace, new_rate), int(new_rate), start / pace)
    stop = replace(stop, audio=audio, **{name: getattr(stop, name) / pace for name in TIMES})
    stop = through_another_microphone(stop, rng) if rng.random() < 0.7 else stop
    if rng.random() < 0.15:
        end = stop.end + rng.uniform(-0.035, 0.06)
        stop = replace(stop, start=min(stop.start + rng.uniform(-0.03, 0.02), end - 0.02), end=end)
    return with_edges_moved(stop, rng)
