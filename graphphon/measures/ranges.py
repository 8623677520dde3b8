"""Each talker's pitch range and formant ceiling, from a sample of all their vowels.

The sample does not depend on the selection, so neither does any token's value.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from graphphon.acoustics import formants, praat
from graphphon.acoustics.praat import Values
from graphphon.measures.analysed import whole_windows
from graphphon.measures.measure import Measure
from graphphon.measures.planning import window_reads, within_window
from graphphon.measures.reading import stretches
from graphphon.measures.run import run_measure
from graphphon.provenance.left_out import LeftOut
from graphphon.query.nodes import NodeSet
from graphphon.store.ids import among

_SAMPLE, _FEWEST = 20, 3
_LONG_ENOUGH = 0.06
_WIDE_FLOOR, _WIDE_CEILING = 60.0, 700.0
_PRAATS_FLOOR, _PRAATS_CEILING, _PRAATS_FORMANT_CEILING = 75.0, 600.0, 5500.0


@dataclass(kw_only=True)
class _FirstPass(Measure):
    @property
    def reads(self) -> list[str]:
        return window_reads("whole")

    def locate(self, rows: pd.DataFrame, left_out: LeftOut) -> pd.DataFrame:
        return within_window(rows, "whole", left_out)


@dataclass(kw_only=True)
class PitchSample(_FirstPass):
    """f0 at the midpoint, within a range that suits nearly any voice."""

    name = "voice sample"
    libraries = ("praat-parselmouth",)

    def describe(self) -> str:
        return f"Each talker's pitch range was fitted to f0 in {_SAMPLE} of their vowels."

    def compute(self, rows: pd.DataFrame, left_out: LeftOut) -> pa.Table:
        ids, times = rows["id"].to_numpy(), (rows["start"] + rows["length"] / 2).to_numpy()
        context, read, found = praat.PITCH_CONTEXT / _WIDE_FLOOR, [], []
        for at, stretch in stretches(rows, times, times, context, left_out):
            f0 = praat.pitch_at(stretch, times[[at]], floor=_WIDE_FLOOR, ceiling=_WIDE_CEILING)
            read.append(at)
            found.append(f0[0])
        return pa.table({"id": ids[read], "_f0": pa.array(found, pa.float64(), from_pandas=True)})


@dataclass(kw_only=True)
class CeilingSample(_FirstPass):
    """How badly each formant ceiling suits a vowel."""

    name = "ceiling sample"

    def describe(self) -> str:
        return f"Each talker's formant ceiling was fitted to {_SAMPLE} of their vowels."

    def compute(self, rows: pd.DataFrame, left_out: LeftOut) -> pa.Table:
        ids, (starts, ends) = rows["id"].to_numpy(), whole_windows(rows)
        read, found = [], []
        for at, stretch in stretches(rows, starts, ends, formants.CONTEXT, left_out):
            read.append(at)
            found.append(formants.ceiling_costs(stretch, starts[at], ends[at]))
        return pa.table({"id": ids[read], "_costs": pa.array(found, pa.list_(pa.float64()))})


def pitch_ranges(nodes: NodeSet, rows: pd.DataFrame) -> tuple[Values, Values]:
    """Return the pitch floor and ceiling of the talker of each of these nodes' rows."""
    talkers = _talkers_of(nodes, rows)
    f0 = _sampled(nodes, talkers, PitchSample(), "_f0").astype(float).groupby(level=0)
    has_enough = f0.count() >= _FEWEST
    floors = (0.7 * f0.quantile(0.25)[has_enough] / 5).round() * 5
    ceilings = (2 * f0.quantile(0.75)[has_enough]).round(-1)
    return (
        floors.reindex(talkers, fill_value=_PRAATS_FLOOR).to_numpy(),
        ceilings.reindex(talkers, fill_value=_PRAATS_CEILING).to_numpy(),
    )


def formant_ceilings(nodes: NodeSet, rows: pd.DataFrame) -> Values:
    """Return the formant ceiling that best suits the talker of each of these nodes' rows."""
    talkers = _talkers_of(nodes, rows)
    fitted = {
        talker: formants.fit_talker_ceiling(np.stack(costs.tolist()))
        for talker, costs in _sampled(nodes, talkers, CeilingSample(), "_costs").groupby(level=0)
    }
    ceilings = pd.Series(fitted, dtype=float)
    return ceilings.reindex(talkers, fill_value=_PRAATS_FORMANT_CEILING).to_numpy()


def _talkers_of(nodes: NodeSet, rows: pd.DataFrame) -> pd.Index:
    return pd.Index(nodes.rows("id, talker.id AS talker").set_index("id")["talker"].loc[rows["id"]])


def _sampled(nodes: NodeSet, talkers: pd.Index, first_pass: Measure, column: str) -> pd.Series:
    """Return a first pass's values for these talkers' samples, indexed by talker."""
    theirs = nodes.others("Token", "talker.id IN $ids", ids=talkers.unique().to_numpy())
    sample = _sample(theirs)
    _, measured = run_measure(theirs.with_ids(sample["id"]), first_pass, quiet=True)
    if not len(measured):
        return pd.Series(index=talkers[:0], dtype=float)
    snapshot = nodes.store.snapshot()
    found = snapshot.read(snapshot.side(first_pass.side), ["id", column], among("id", measured))
    return sample.merge(found.to_pandas()).set_index("talker")[column].dropna()


def _sample(tokens: NodeSet) -> pd.DataFrame:
    """Pick long vowels if there are any, by a hash of times, so that new files change little."""
    rows = tokens.rows(
        "id, talker.id AS talker, recording, start_time, duration",
        "coalesce(phone.is_vowel, false) AS is_vowel",
    )
    rank = 2 * rows["is_vowel"].astype(bool) + (rows["duration"] >= _LONG_ENOUGH)
    best = rows[rank == rank.groupby(rows["talker"]).transform("max")]
    hashes = pd.util.hash_pandas_object(best[["start_time", "duration"]], index=False)
    # Ties go by name, since ids follow the order of importing.
    order = best.assign(hash=hashes, recording=best["recording"].astype(str))
    return (
        order.sort_values(["hash", "recording"]).groupby("talker").head(_SAMPLE)[["id", "talker"]]
    )
