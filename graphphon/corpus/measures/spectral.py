"""Measures of the multitaper spectrum in a window: excitation patterns, and moments."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from graphphon.acoustics.audio import Samples
from graphphon.acoustics.excitation import excitation_patterns
from graphphon.acoustics.moments import MOMENTS, multitaper_moments
from graphphon.acoustics.multitaper import SHORTEST_SEGMENT
from graphphon.corpus.measures.measure import LeftOut, Measure, each_recording, fault_of
from graphphon.corpus.measures.planning import Window, analysis_rate, window_rows

if TYPE_CHECKING:
    from graphphon.corpus.selection import Selection


@dataclass(frozen=True, kw_only=True)
class _Spectral(Measure):
    window: Window = "auto"
    sample_rate: int | None = None

    def plan(self, selection: Selection, left_out: LeftOut) -> tuple[Self, pd.DataFrame]:
        rows = window_rows(selection, self.window, left_out)
        rate = analysis_rate(rows.pop("sample_rate"), self.sample_rate)
        return replace(self, sample_rate=rate), rows

    def compute(self, rows: pd.DataFrame, left_out: LeftOut) -> pa.Table:
        tables = [
            pa.table({"id": list(segments), **self.values(np.stack(list(segments.values())))})
            for segments in self._segments_by_length(rows, left_out).values()
        ]
        return pa.concat_tables(tables) if tables else pa.table({"id": []})

    def values(self, segments: Samples) -> dict[str, pa.Array]:
        raise NotImplementedError

    def _segments_by_length(
        self, rows: pd.DataFrame, left_out: LeftOut
    ) -> dict[int, dict[int, Samples]]:
        rate = self.sample_rate or 0
        ids, starts = rows["id"].tolist(), rows["start"].tolist()
        counts = np.floor(rows["length"].to_numpy() * rate + 1e-4).astype(int).tolist()
        found: dict[int, dict[int, Samples]] = defaultdict(dict)
        for audio, channel, places in each_recording(rows, left_out):
            for at in places.tolist():
                if counts[at] < SHORTEST_SEGMENT:
                    left_out.add("too short to have a spectrum", [ids[at]])
                    continue
                samples = audio.segment(starts[at], counts[at], channel=channel, sample_rate=rate)
                if reason := fault_of(samples):
                    left_out.add(reason, [ids[at]], audio.path)
                elif samples is not None:
                    found[counts[at]][ids[at]] = samples
        return found


@dataclass(frozen=True, kw_only=True)
class Excitation(_Spectral):
    name = "excitation"

    def values(self, segments: Samples) -> dict[str, pa.Array]:
        patterns = excitation_patterns(segments, self.sample_rate or 0)
        return {
            "excitation": pa.FixedSizeListArray.from_arrays(patterns.ravel(), patterns.shape[1])
        }


@dataclass(frozen=True, kw_only=True)
class Moments(_Spectral):
    name = "moments"

    def values(self, segments: Samples) -> dict[str, pa.Array]:
        found = multitaper_moments(segments, self.sample_rate or 0)
        return dict(zip((*MOMENTS, "peak"), map(pa.array, found.T), strict=True))
