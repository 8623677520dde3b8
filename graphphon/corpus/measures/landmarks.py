"""The V landmark of each token, and the exemplar model's parameters on every landmark."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from graphphon.acoustics.cues import CUES, DELTA, vowel_peak
from graphphon.acoustics.praat import CONTEXT
from graphphon.corpus.measures.measure import LeftOut, Measure
from graphphon.corpus.measures.planning import NO_BURST, analysis_rate, audio_rows
from graphphon.corpus.measures.reading import stretches
from graphphon.errors import check_between

if TYPE_CHECKING:
    from graphphon.corpus.selection import Selection

CUE_PATHS = [f"{kind}.{name}" for kind, (_, names) in CUES.items() for name in names]

_VOWEL_WITHOUT_EDGES = 0.2  # seconds searched after A, where no next phone is marked


@dataclass(kw_only=True)
class VowelPeak(Measure):
    """Its hidden columns become detected V landmarks."""

    name = "vowel peak"

    def locate(self, selection: Selection, left_out: LeftOut) -> pd.DataFrame:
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
        return rows[has_burst & has_vowel]

    def compute(self, rows: pd.DataFrame, left_out: LeftOut) -> pa.Table:
        ids, starts, ends = (rows[name].to_numpy() for name in ("id", "start", "end"))
        found = [
            (ids[at], *vowel_peak(stretch, starts[at], min(ends[at], stretch.end)))
            for at, stretch in stretches(rows, starts, ends, CONTEXT, left_out)
        ]
        return pa.Table.from_pandas(pd.DataFrame(found, columns=["id", "_V", "_V_confidence"]))


@dataclass(kw_only=True)
class LandmarkCues(Measure):
    name = "landmarks"
    node = "Landmark"

    sample_rate: int | None = None
    ceiling: float = 5500

    @property
    def paths(self) -> list[str]:
        return list(CUE_PATHS)

    def locate(self, selection: Selection, left_out: LeftOut) -> pd.DataFrame:
        return audio_rows(selection.where("time IS NOT NULL"), left_out, "kind, time", of="token.")

    def settle(self, selection: Selection, rows: pd.DataFrame) -> tuple[Self, pd.DataFrame]:
        check_between(self.ceiling, 2000, 12_000, "the formant ceiling, in Hz,")
        rate = analysis_rate(rows["sample_rate"], self.sample_rate)
        return type(self)(sample_rate=rate, ceiling=float(self.ceiling)), rows

    def compute(self, rows: pd.DataFrame, left_out: LeftOut) -> pa.Table:
        ids, kinds, times = (rows[name].to_numpy() for name in ("id", "kind", "time"))
        ends = np.where(kinds == "V", times, times + DELTA)
        found = {}
        for at, stretch in stretches(rows, times, ends, CONTEXT, left_out, self.sample_rate):
            cues, names = CUES[kinds[at]]
            found[ids[at]] = dict(zip(names, cues(stretch, times[at], self.ceiling), strict=True))
        columns = [name for _, names in CUES.values() for name in names]
        values = pd.DataFrame(found.values(), columns=columns, dtype=float).assign(id=list(found))
        return pa.Table.from_pandas(values, preserve_index=False)
