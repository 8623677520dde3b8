"""The stops that the network is fitted and scored on, with what is known of their landmarks."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import parselmouth
import soundfile
import soxr

import graphphon as gp
from graphphon.acoustics.audio import Stretch
from graphphon.landmarks.network import Setting
from graphphon.measures.releases import AFTER_PAUSE, AFTER_VOICE, BEFORE_VOICE
from graphphon.studies.synthetic import write_synthetic_corpus

RATE = 16_000
# Every other language of VoxAngeles, in alphabetical order, is never fitted on.
HELD_OUT_LANGUAGES = ("ace", "ben", "bsq", "cji", "dyo", "kri", "led")

_AROUND = 0.35
_COLUMNS = (
    "recording.audio AS audio, talker, phone, phone.manner AS manner, phone.voiced AS voiced, "
    "start_time AS start, end_time AS finish, prev.phone IS NULL AS initial, "
    "coalesce(prev.phone.manner = 'stop', false) AS after_stop, "
    f"{AFTER_PAUSE} AS after_pause, {AFTER_VOICE} AS after_voice, {BEFORE_VOICE} AS before_voice"
)


class Span(NamedTuple):
    """A landmark lies between these times. They are equal if it was marked."""

    earliest: float
    latest: float


LANDMARKS = ("burst", "onset", "prevoicing", "closure")
UNKNOWN, ABSENT = Span(np.nan, np.nan), Span(np.inf, np.inf)


def at(time):
    return Span(time, time)


@dataclass(frozen=True)
class Stop:
    """`kind` says how it is used. `voiced` is 1, 0 or NaN for unknown at each of `times`."""

    corpus: str
    kind: str
    talker: str
    phone: str
    audio: Stretch
    setting: Setting
    times: np.ndarray
    voiced: np.ndarray
    burst: Span = UNKNOWN
    onset: Span = UNKNOWN
    prevoicing: Span = UNKNOWN
    closure: Span = UNKNOWN

    def voiced_time(self, start, end):
        """Return for how many seconds of this span Praat hears voicing."""
        inside = (start <= self.times) & (self.times < end)
        return np.sum(self.voiced[inside] == 1) * (self.times[1] - self.times[0])


def read_stops(data, scratch):
    """Return the stops of every corpus, and the other sounds that the fit needs."""
    readers = (_timit, _laboratory, _voxangeles, _synthetic, _prevoiced)
    return [stop for read in readers for stop in read(data, scratch)]


def _timit(data, scratch):
    corpus = gp.import_corpus(data / "timit-sample", scratch / "timit.gp")
    full_vowel = "next.phone.is_vowel AND next.phone != 'ax-h'"
    stop = "phone.manner IN ('stop', 'affricate') AND phone != 'q'"
    groups = {
        "before a vowel": f"phone.manner = 'stop' AND AC IS NOT NULL AND {full_vowel}",
        "affricate": f"phone.manner = 'affricate' AND AC IS NOT NULL AND {full_vowel}",
        "other released": f"{stop} AND AC IS NOT NULL AND NOT coalesce({full_vowel}, false)",
        "unreleased": f"({stop} OR phone.manner = 'tap') AND AC IS NULL",
        "fricative": f"phone IN ('s', 'sh', 'f', 'th') AND {full_vowel}",
        "voiced fricative": "phone IN ('v', 'dh', 'z', 'zh') AND duration > 0.05",
        "approximant": "phone IN ('l', 'r', 'w', 'y', 'v') AND duration < 0.07 "
        "AND prev.phone.is_vowel",
        "nasal": "phone.manner = 'nasal' AND duration > 0.05",
        "vowel": "phone.is_vowel AND duration > 0.13",
    }
    for kind, condition in groups.items():
        for row, sound in _sounds("timit", kind, corpus.tokens(condition), "AC"):
            if row.manner not in ("stop", "affricate", "tap"):
                sound = replace(sound, closure=UNKNOWN)
            if kind == "fricative":
                yield replace(sound, onset=at(row.finish), prevoicing=ABSENT)
            elif pd.isna(row.AC):
                yield replace(
                    sound, burst=ABSENT, prevoicing=ABSENT if row.after_voice else UNKNOWN
                )
            else:
                # TIMIT does not mark prevoicing, which a few of its voiced stops have.
                is_unsure = not row.after_voice and sound.voiced_time(row.AC - 0.04, row.AC) > 0.01
                yield replace(
                    sound,
                    burst=at(row.AC),
                    onset=at(row.finish) if row.before_voice else UNKNOWN,
                    prevoicing=UNKNOWN if row.voiced and is_unsure else ABSENT,
                )


def _laboratory(data, scratch):
    for row in pd.read_csv(data / "l2t-stops" / "tokens.csv").itertuples():
        audio = Stretch(*soundfile.read(data / "l2t-stops" / row.audio, dtype="float32"), 0.0)
        times = np.arange(-0.3, row.A + 0.035, 0.005)
        yield Stop(
            "laboratory",
            "training" if row.split == "train" else "test",
            row.talker,
            row.phone,
            audio,
            Setting(row.start_time, row.end_time),
            times,
            voiced=(times > row.A).astype(float),
            burst=at(row.AC),
            onset=at(row.A),
            prevoicing=ABSENT,
            closure=ABSENT,
        )


def _voxangeles(data, scratch):
    """Only phones' edges are marked. An initial voiced stop starts where its voicing does."""
    corpus = gp.import_corpus(data / "voxangeles", scratch / "voxangeles.gp")
    stops = "phone.manner IN ('stop', 'affricate', 'implosive') AND phone.place != 'glottal'"
    for row, sound in _sounds("voxangeles", "", corpus.tokens(stops)):
        if not row.before_voice:
            continue
        # The last 20 ms are left out, since Praat's window there takes in the vowel.
        is_heard_voiced = sound.voiced_time(row.start, row.finish - 0.02) >= 0.03
        if not row.initial:
            kind, prevoicing = "medial", ABSENT if row.after_voice or not row.voiced else UNKNOWN
        elif not row.voiced:
            kind, prevoicing = "initial voiceless", ABSENT
        elif is_heard_voiced:
            kind, prevoicing = "initial voiced", Span(row.start - 0.005, row.start + 0.03)
        else:
            kind, prevoicing = "initial unclear", UNKNOWN
        longest_release = 0.07 if row.voiced and row.manner != "affricate" else np.inf
        yield replace(
            sound,
            kind=kind,
            burst=Span(max(row.start, row.finish - longest_release), row.finish),
            onset=Span(row.finish - 0.04, row.finish + 0.01),
            prevoicing=prevoicing,
            closure=ABSENT if row.after_pause else Span(row.start - 0.02, row.start + 0.02),
        )


def _synthetic(data, scratch):
    write_synthetic_corpus(scratch / "synthetic", n_talkers=8, repetitions=1, seed=7)
    corpus = gp.import_corpus(scratch / "synthetic", scratch / "synthetic.gp", vot_tier="vot")
    for row, sound in _sounds(
        "synthetic", "before a vowel", corpus.tokens("A IS NOT NULL"), "AC, A"
    ):
        prevoicing = at(row.A) if row.A < row.AC else ABSENT
        yield replace(sound, burst=at(row.AC), onset=at(row.finish), prevoicing=prevoicing)


def _prevoiced(data, scratch):
    """These are only scored. The burst of a prevoiced one is not marked."""
    for row in pd.read_csv(data / "prevoiced" / "tokens.csv").itertuples():
        audio = Stretch(*soundfile.read(data / "prevoiced" / row.audio, dtype="float32"), 0.0)
        setting = Setting(row.start_time, row.end_time)
        sound = Stop("prevoiced", "clip", row.talker, "", audio, setting, *_voicing(audio))
        if row.is_prevoiced:
            yield replace(sound, prevoicing=at(row.marked_start))
        else:
            marks = {"burst": at(row.marked_start), "onset": at(row.marked_end)}
            yield replace(sound, prevoicing=ABSENT, **marks)


def _sounds(corpus, kind, tokens, *marks):
    """Yield each token's row, and a `Stop` that knows only where its closure starts."""
    for path, rows in tokens.table(_COLUMNS, *marks).groupby("audio"):
        audio = Stretch(*soundfile.read(tokens.corpus.path / path, dtype="float32"), 0.0)
        times, voiced = _voicing(audio)
        for row in rows.itertuples():
            near = audio.cut(max(row.start - _AROUND, 0), min(row.finish + _AROUND, audio.end))
            neighbours = row.after_pause, row.after_voice, row.before_voice
            setting = Setting(row.start, row.finish, *neighbours)
            sound = Stop(corpus, kind, row.talker, row.phone, near, setting, times, voiced)
            if row.after_pause:
                sound = replace(sound, closure=ABSENT)
            elif not row.after_stop:  # where one closure runs into another, no edge is heard
                sound = replace(sound, closure=at(row.start))
            yield row, sound


def _voicing(audio):
    """Return times and Praat's voicing there. Faint periodicity may be hum, so it is unknown."""
    sound = parselmouth.Sound(soxr.resample(audio.samples, audio.sample_rate, 8000), 8000)
    usual = sound.to_pitch_ac(time_step=0.005)
    keen = sound.to_pitch_ac(time_step=0.005, silence_threshold=0.005)
    is_voiced, may_be_voiced = (pitch.selected_array["frequency"] > 0 for pitch in (usual, keen))
    return usual.xs(), np.select([is_voiced, may_be_voiced], [1, np.nan], 0)
