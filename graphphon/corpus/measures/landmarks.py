"""The V landmark of each token, and the exemplar model's parameters on every landmark."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from graphphon.acoustics.audio import Stretch
from graphphon.acoustics.cues import CUES, DELTA, vowel_peak
from graphphon.acoustics.praat import CONTEXT
from graphphon.corpus.measures.measure import LeftOut, Measure, each_recording, fault_of
from graphphon.corpus.measures.planning import NO_BURST, analysis_rate, audio_rows
from graphphon.errors import AnalysisError
from graphphon.schema.time import to_samples

if TYPE_CHECKING:
    from graphphon.corpus.selection import Selection

_VOWEL_WITHOUT_EDGES = 0.2  # seconds searched after A, where no next phone is marked


@dataclass(frozen=True, kw_only=True)
class VowelPeak(Measure):
    """Its hidden columns become detected V landmarks."""

    name = "vowel peak"

    def plan(self, selection: Selection, left_out: LeftOut) -> tuple[Self, pd.DataFrame]:
        ahead = [
            f"{way}.{path} AS {name}{step}"
            for step, way in enumerate(("next", "next.next"), start=1)
            for name, path in (
                ("vowel", "phone.is_vowel"),
                ("start", "start_time"),
                ("end", "end_time"),
            )
        ]
        rows = audio_rows(selection, left_out, "AC, A, utterance", *ahead)
        numbers = rows.drop(columns="audio").astype(float)
        voiced_from = numbers[["AC", "A"]].max(axis=1)
        cases = [numbers["vowel1"] == 1, numbers["vowel2"] == 1, numbers["utterance"].isna()]
        rows = rows[["id", "audio", "channel"]].assign(
            start=np.fmax(
                np.select(cases, [numbers["start1"], numbers["start2"], 0], np.nan), voiced_from
            ),
            end=np.select(
                cases,
                [numbers["end1"], numbers["end2"], voiced_from + _VOWEL_WITHOUT_EDGES],
                np.nan,
            ),
        )
        has_burst, has_vowel = numbers["AC"].notna(), rows["end"] > rows["start"]
        left_out.add(NO_BURST, rows["id"][~has_burst])
        left_out.add("with no vowel after them", rows["id"][has_burst & ~has_vowel])
        return self, rows[has_burst & has_vowel]

    def compute(self, rows: pd.DataFrame, left_out: LeftOut) -> pa.Table:
        ids, starts, ends = (rows[name].to_numpy() for name in ("id", "start", "end"))
        found = [
            (
                ids[at],
                *vowel_peak(stretch, starts[at], min(ends[at], stretch.start + stretch.duration)),
            )
            for at, stretch in stretches(rows, starts, ends, None, left_out)
        ]
        return pa.Table.from_pandas(pd.DataFrame(found, columns=["id", "_V", "_V_confidence"]))


@dataclass(frozen=True, kw_only=True)
class LandmarkCues(Measure):
    name = "landmarks"
    node = "Landmark"
    holds_lock = True

    sample_rate: int | None = None
    ceiling: float = 5500

    def plan(self, selection: Selection, left_out: LeftOut) -> tuple[Self, pd.DataFrame]:
        if not 2000 <= self.ceiling <= 12_000:
            raise AnalysisError(
                f"the formant ceiling must be from 2000 to 12000 Hz, not {self.ceiling}."
            )
        rows = audio_rows(selection, left_out, "kind, time", of="token.")
        rate = analysis_rate(rows.pop("sample_rate"), self.sample_rate)
        return type(self)(sample_rate=rate, ceiling=float(self.ceiling)), rows

    def compute(self, rows: pd.DataFrame, left_out: LeftOut) -> pa.Table:
        ids, kinds, times = (rows[name].to_numpy() for name in ("id", "kind", "time"))
        ends = np.where(kinds == "V", times, times + DELTA)
        found = {}
        for at, stretch in stretches(rows, times, ends, self.sample_rate, left_out):
            cues, names = CUES[kinds[at]]
            found[ids[at]] = dict(zip(names, cues(stretch, times[at], self.ceiling), strict=True))
        columns = [name for _, names in CUES.values() for name in names]
        values = pd.DataFrame(found.values(), columns=columns, dtype=float).assign(id=list(found))
        return pa.Table.from_pandas(values, preserve_index=False)


def stretches(
    rows: pd.DataFrame, starts: np.ndarray, ends: np.ndarray, rate: int | None, left_out: LeftOut
) -> Iterator[tuple[int, Stretch]]:
    """Yield each row's place and its audio, with as much context as the recording has."""
    ids = rows["id"].to_numpy()
    for audio, channel, places in each_recording(rows, left_out):
        own_rate = rate or audio.header.sample_rate
        for at in places.tolist():
            edges = np.clip([starts[at] - CONTEXT, ends[at] + CONTEXT], 0, audio.header.duration)
            first, last = to_samples(edges, own_rate).tolist()
            samples = None
            if 0 <= starts[at] < audio.header.duration - 0.001:
                samples = audio.segment(
                    first / own_rate, last - first - 1, channel=channel, sample_rate=own_rate
                )
            if reason := fault_of(samples):
                left_out.add(reason, [ids[at]], audio.path)
            elif samples is not None:
                yield at, Stretch(samples, own_rate, first / own_rate)
