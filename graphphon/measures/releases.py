"""Each stop's burst and voicing onset, as hidden columns that become its AC and A."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from graphphon.landmarks.network import fitted_weights
from graphphon.landmarks.release import AFTER, BEFORE, Release, find_release
from graphphon.measures.measure import Measure
from graphphon.measures.planning import NO_TIMES
from graphphon.measures.reading import stretches
from graphphon.provenance.left_out import LeftOut

NOT_A_STOP = "other than a stop before a vowel"

_LONGEST_STOP, _LONGEST_GAP = 2.0, 0.03
_READS = [
    "start_time::DOUBLE AS start",
    "end_time::DOUBLE AS end",
    # A table's row has no neighbour to look at, and may have no phone.
    "utterance IS NULL AS is_row",
    "if(phone.manner IS NULL, utterance IS NULL, "
    "phone.manner = 'stop' AND phone.place != 'glottal') AS is_stop",
    f"coalesce(next.phone.is_vowel AND NOT gap_after > {_LONGEST_GAP}, false) AS before_vowel",
    "if(prev.phone.voiced, prev.end_time, NULL)::DOUBLE AS voiced_until",
]


@dataclass(kw_only=True)
class Releases(Measure):
    name = "release"

    @property
    def paths(self) -> list[str]:
        return ["vot"]

    @property
    def reads(self) -> list[str]:
        return _READS

    def describe(self) -> str:
        return (
            "The burst and the onset of voicing of each stop before a vowel were detected by "
            "graphphon's convolutional network, from band levels taken each millisecond. VOT is "
            "the time from the one to the other."
        )

    def locate(self, rows: pd.DataFrame, left_out: LeftOut) -> pd.DataFrame:
        is_stop = rows["is_stop"] & (rows["is_row"] | rows["before_vowel"])
        length = rows["end"] - rows["start"]
        left_out.add(NOT_A_STOP, rows["id"][~is_stop])
        left_out.add(NO_TIMES, rows["id"][is_stop & ~(length > 0)])
        left_out.add(
            f"over {_LONGEST_STOP:g} s long", rows["id"][is_stop & (length > _LONGEST_STOP)]
        )
        rows = rows.fillna({"voiced_until": -np.inf})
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
