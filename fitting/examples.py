"""Varied copies of the stops, as the arrays that the network is fitted on."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fitting import joining, variation
from fitting.stops import HELD_OUT_LANGUAGES, LANDMARKS, RATE
from graphphon.landmarks import network
from graphphon.landmarks.bands import FRAME, FRAMES_IN_A_STEP, STEP
from graphphon.landmarks.release import AFTER, BEFORE

FOLDS = 4
# How many varied copies of each sound are made. Other kinds are never fitted on.
COPIES = {
    ("timit", "before a vowel"): 36,
    ("timit", "affricate"): 30,
    ("timit", "other released"): 26,
    ("timit", "unreleased"): 22,
    ("timit", "fricative"): 4,
    ("timit", "approximant"): 3,
    ("timit", "nasal"): 2,
    ("timit", "vowel"): 2,
    ("laboratory", "training"): 14,
    ("voxangeles", "initial voiced"): 60,
    ("voxangeles", "initial voiceless"): 30,
    ("voxangeles", "initial unclear"): 10,
    ("voxangeles", "medial"): 16,
    ("synthetic", "before a vowel"): 4,
}
# How many stops are joined from each release.
JOINED = {
    ("timit", "before a vowel"): 30,
    ("timit", "affricate"): 25,
    ("laboratory", "training"): 4,
}
_STEPS_IN_A_BLOCK = 8  # lengths are whole blocks, so that many examples share one


class Example(NamedTuple):
    corpus: str
    fold: int
    inputs: np.ndarray
    spans: np.ndarray
    """For each of `LANDMARKS`: the earliest and the latest frame."""
    voiced: np.ndarray


def folds_of(stops):
    """Return the fold in which each talker is held out."""
    folds = {}
    for corpus in {stop.corpus for stop in stops}:
        talkers = {stop.talker for stop in stops if stop.corpus == corpus}
        fitted = sorted(talkers - set(HELD_OUT_LANGUAGES))
        folds |= {talker: place % FOLDS for place, talker in enumerate(fitted)}
    return folds


def examples_of(stops):
    rng, folds = np.random.default_rng(0), folds_of(stops)
    stops = [stop for stop in stops if stop.talker in folds]
    sounds = [variation.resampled(stop, RATE) for stop in stops]
    rooms = [joining.room_sound(sound) for sound in sounds if sound.kind.startswith("initial")]
    rooms = [room for room in rooms if room is not None]
    by_kind = {}
    for sound in sounds:
        by_kind.setdefault((sound.kind, folds[sound.talker]), []).append(sound)

    def any_of(items):
        return items[rng.integers(len(items))]

    for sound in sounds:
        fold = folds[sound.talker]
        for _ in range(COPIES.get((sound.corpus, sound.kind), 0)):
            yield _example(variation.varied(_prepared(sound, rng), rng), fold)
        for _ in range(JOINED.get((sound.corpus, sound.kind), 0)):
            kind = rng.choice(list(joining.BAR_SOURCES), p=list(joining.BAR_SOURCES.values()))
            source = any_of(by_kind.get((kind, fold)) or by_kind["nasal", fold])
            parts = source, any_of(by_kind["fricative", fold]), any_of(rooms)
            yield _example(joining.joined(_prepared(sound, rng), *parts, rng), fold)


def _prepared(sound, rng):
    if sound.corpus == "laboratory":
        sound = variation.padded(sound, rng)
        setting = sound.setting._replace(after_pause=True, after_voice=False, before_voice=True)
        return replace(sound, setting=setting)
    if sound.kind in ("nasal", "vowel") and rng.random() < 0.6:
        return _silenced(sound, rng)
    return sound


def _silenced(sound, rng):
    """Make a silent closure with no burst, from which the next sound rises gently."""
    start, end = sound.setting[:2]
    corners = [start - 0.02, start, end, end + rng.uniform(0.01, 0.04)]
    gain = np.interp(variation.times_of(sound.audio), corners, [1, 0.003, 0.003, 1]).astype("f4")
    audio = sound.audio._replace(samples=sound.audio.samples * gain)
    return replace(sound, audio=audio, voiced=np.full(len(sound.times), np.nan))


def _example(stop, fold):
    start, block = stop.setting.start - BEFORE, _STEPS_IN_A_BLOCK * STEP
    audio = stop.audio.cut(start, start + round((stop.setting.end + AFTER - start) / block) * block)
    inputs = network.inputs(audio, stop.setting)
    spans = (np.array([getattr(stop, name) for name in LANDMARKS]) - audio.start) / FRAME
    n_frames = len(inputs) * FRAMES_IN_A_STEP
    is_outside = (spans[:, 1] < 0) | ((spans[:, 0] >= n_frames - 1) & np.isfinite(spans[:, 0]))
    spans[is_outside] = np.nan
    times = audio.start + FRAME * np.arange(n_frames)
    voiced = np.interp(times, stop.times, stop.voiced, np.nan, np.nan)
    voiced[(times < stop.audio.start) | (times > stop.audio.end)] = 0
    return Example(stop.corpus, fold, inputs.astype("f2"), spans.astype("f4"), voiced.astype("f2"))
