"""Each talker's pitch range and formant ceiling, from a sample of all their vowels.

The sample does not depend on the selection, so neither does any token's value.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from graphphon.acoustics import praat
from graphphon.measures.measure import Measure
from graphphon.measures.planning import window_reads, within_window
from graphphon.measures.reading import stretches
from graphphon.measures.run import run_measure
from graphphon.provenance.left_out import LeftOut
from graphphon.query.nodes import NodeSet

_SAMPLE, _FEWEST = 20, 3
_WIDE_RANGE = {"floor": 60.0, "ceiling": 700.0}
_PRAATS_OWN = {"pitch_floor": 75.0, "pitch_ceiling": 600.0, "formant_ceiling": 5500.0}


@dataclass(kw_only=True)
class VoiceSample(Measure):
    """A first pass with wide ranges."""

    name = "voice sample"

    libraries = ("praat-parselmouth",)

    @property
    def reads(self) -> list[str]:
        return window_reads("whole")

    def describe(self) -> str:
        return f"Each talker's ranges were fitted to f0 and F3 in {_SAMPLE} of their vowels."

    def locate(self, rows: pd.DataFrame, left_out: LeftOut) -> pd.DataFrame:
        return within_window(rows, "whole", left_out)

    def compute(self, rows: pd.DataFrame, left_out: LeftOut) -> pa.Table:
        ids, times = rows["id"].to_numpy(), (rows["start"] + rows["length"] / 2).to_numpy()
        context, found = praat.PITCH_CONTEXT / _WIDE_RANGE["floor"], []
        for at, stretch in stretches(rows, times, times, context, left_out):
            middle = times[at : at + 1]
            f0 = praat.pitch_at(stretch, middle, **_WIDE_RANGE)[0]
            near = stretch.cut(times[at] - praat.FORMANT_CONTEXT, times[at] + praat.FORMANT_CONTEXT)
            ceiling = 5000 if f0 < 165 else 5500 if f0 < 280 else 7000
            f3 = praat.formants_at(near, middle, ceiling=ceiling)[0, 2] if f0 > 0 else np.nan
            found.append((ids[at], f0, f3))
        return pa.Table.from_pandas(pd.DataFrame(found, columns=["id", "_f0", "_F3"]))


def talker_ranges(tokens: NodeSet) -> pd.DataFrame:
    """Return the ranges of each token's talker, by the token's id."""
    talkers = tokens.rows("id, talker.id AS talker").set_index("id")["talker"]
    own = tokens.others("Token", "talker.id IN $ids", ids=talkers.unique())
    sample = _sample(own.rows("id, talker.id AS talker, start_time, duration, phone.is_vowel AS v"))
    run_measure(tokens.with_ids(sample["id"]), VoiceSample(), quiet=True)
    snapshot = tokens.store.snapshot()
    found = snapshot.read(snapshot.side(VoiceSample().side)).to_pandas()
    voices = sample.merge(found.reindex(columns=["id", "_f0", "_F3"])).dropna().groupby("talker")
    ranges = pd.DataFrame(
        {
            "pitch_floor": (0.7 * voices["_f0"].quantile(0.25) / 5).round() * 5,
            "pitch_ceiling": (2 * voices["_f0"].quantile(0.75)).round(-1),
            # In a uniform tube, twice F3 lies midway between F5 and F6.
            "formant_ceiling": (2 * voices["_F3"].median()).round(-2).clip(4500, 8000),
        }
    )[voices.size() >= _FEWEST]
    ranges = ranges.reindex(talkers).fillna(_PRAATS_OWN).set_axis(talkers.index)
    return ranges.assign(intensity_floor=ranges["pitch_floor"].clip(upper=100))


def _sample(tokens: pd.DataFrame) -> pd.DataFrame:
    """Pick long vowels if there are any, by a hash of times, so that new files change little."""
    is_vowel, is_long = (
        tokens["v"].astype("boolean").fillna(False).astype(bool),
        tokens["duration"] >= 0.06,
    )
    rank = 2 * is_vowel + is_long
    best = tokens[rank == rank.groupby(tokens["talker"]).transform("max")]
    order = pd.util.hash_pandas_object(best[["start_time", "duration"]], index=False)
    return (
        best.loc[order.sort_values(kind="stable").index]
        .groupby("talker")
        .head(_SAMPLE)[["id", "talker"]]
    )
