"""Each stop's burst and voicing onset, as hidden columns that become its AC and A."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow as pa

from graphphon.corpus.measures.measure import LeftOut, Measure
from graphphon.corpus.measures.planning import NO_TIMES, audio_rows
from graphphon.corpus.measures.reading import stretches
from graphphon.landmarks.network import fitted_weights
from graphphon.landmarks.release import AFTER, BEFORE, Release, find_release

if TYPE_CHECKING:
    from graphphon.corpus.selection import Selection

NOT_A_STOP = "other than a stop before a vowel"

_LONGEST_STOP, _LONGEST_GAP = 2.0, 0.03
_CONTEXT = (
    "start_time, end_time, phone.manner AS manner, phone.place AS place, utterance, gap_after, "
    "next.phone.is_vowel AS before_vowel, prev.phone.voiced AS after_voice, prev.end_time AS until"
)


@dataclass(kw_only=True)
class Releases(Measure):
    name = "release"

    @property
    def paths(self) -> list[str]:
        return ["vot"]

    def locate(self, selection: Selection, left_out: LeftOut) -> pd.DataFrame:
        rows = audio_rows(selection, left_out, _CONTEXT)
        numbers = rows.drop(columns=["audio", "manner", "place"]).astype(float)
        # A table's row has no neighbour to look at, and may have no phone.
        is_row = numbers["utterance"].isna()
        is_stop = (rows["manner"] == "stop") & (rows["place"] != "glottal")
        is_stop |= is_row & rows["manner"].isna()
        is_stop &= is_row | (
            (numbers["before_vowel"] == 1) & ~(numbers["gap_after"] > _LONGEST_GAP)
        )
        length = numbers["end_time"] - numbers["start_time"]
        left_out.add(NOT_A_STOP, rows["id"][~is_stop])
        left_out.add(NO_TIMES, rows["id"][is_stop & ~(length > 0)])
        left_out.add(
            f"over {_LONGEST_STOP:g} s long", rows["id"][is_stop & (length > _LONGEST_STOP)]
        )
        rows = rows[["id", "audio", "channel"]].assign(
            start=numbers["start_time"],
            end=numbers["end_time"],
            voiced_until=numbers["until"].where(numbers["after_voice"] == 1, -np.inf),
        )
        return rows[is_stop & (length > 0) & (length <= _LONGEST_STOP)]

    def compute(self, rows: pd.DataFrame, left_out: LeftOut) -> pa.Table:
        ids, starts, ends, until = (
            rows[n].to_numpy() for n in ("id", "start", "end", "voiced_until")
        )
        found = {}
        for at, stretch in stretches(rows, starts, ends, AFTER, left_out):
            around = stretch.cut(starts[at] - BEFORE, ends[at] + AFTER)
            release = find_release(
                around, starts[at], ends[at], fitted_weights(), voiced_until=until[at]
            )
            is_inside = release and stretch.start <= release.burst < stretch.end
            found[ids[at]] = release if is_inside else (np.nan,) * len(Release._fields)
        releases = pd.DataFrame(found.values(), columns=Release._fields, dtype=float).round(6)
        columns = {
            "id": np.fromiter(found, np.int64),
            "release_duration": (releases["vowel_onset"] - releases["burst"]).round(6),
            "_AC": releases["burst"],
            "_A": releases["voicing"],
            "_AC_confidence": releases["burst_confidence"],
            "_A_confidence": releases["voicing_confidence"],
        }
        return pa.table(columns)
