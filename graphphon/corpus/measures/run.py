"""Running any measure: only what is missing or changed, in whole recordings at a time."""

from __future__ import annotations

import logging
import time
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow as pa

from graphphon.corpus.measures.measure import LeftOut, Measure, Measured, row_hashes
from graphphon.corpus.measures.storing import store_values, stored_inputs
from graphphon.corpus.upkeep.audio import take_in_changed_audio
from graphphon.corpus.upkeep.measures import drop_outdated_measures
from graphphon.errors import AnalysisError, counted
from graphphon.parallel.executor import spread
from graphphon.parallel.progress import progress
from graphphon.store.ids import Ids
from graphphon.store.manifest import File
from graphphon.store.store import Store

if TYPE_CHECKING:
    from graphphon.corpus.selection import Selection

log = logging.getLogger(__name__)

_ROWS_IN_A_JOB = 192
_BYTES_IN_A_COMMIT = 16 << 20
_SECONDS_IN_A_COMMIT = 5.0


def run_measure(
    selection: Selection, measure: Measure, *, quiet: bool = False
) -> tuple[Measured, Ids]:
    """Store the values that are not there yet. Return a report, and the ids that have values.

    Args:
        quiet: say nothing, and let it pass if no node can be measured.
    """
    store, left_out = selection.corpus.store, LeftOut()
    take_in_changed_audio(store)
    measure.prepare(selection)
    planned_on, rows = _nodes(store), measure.locate(selection, left_out)
    places = row_hashes(rows)
    if len(rows):
        measure, rows = measure.settle(selection, rows)
    hashes = pd.DataFrame({"_place": places, "_inputs": row_hashes(rows)}, rows["id"].to_numpy())
    is_stored = stored_inputs(store.snapshot(), measure, hashes.index) == hashes["_inputs"].values

    def commit(failed: Sequence[int] = ()) -> None:
        with store.atomic():
            if (
                store_values(store, measure, pending, hashes, failed)
                and _nodes(store) != planned_on
            ):
                drop_outdated_measures(store, only=[measure.name])  # another writer came between
        pending.clear()

    pending: list[pa.Table] = []
    failed_before, committed_at = len(left_out), time.monotonic()
    try:
        for values, faults, ends_recording in _computed(measure, rows[~is_stored]):
            left_out.update(faults)
            pending += [values] * bool(len(values))
            is_due = time.monotonic() - committed_at > _SECONDS_IN_A_COMMIT
            if ends_recording and (is_due or sum(t.nbytes for t in pending) > _BYTES_IN_A_COMMIT):
                commit()
                store.publish()
                committed_at = time.monotonic()
    except KeyboardInterrupt:
        if pending:
            commit()
            store.publish()
        raise

    failed = left_out.all_ids()
    measured = hashes.index[~hashes.index.isin(failed)].to_numpy()
    n_computed = int((~is_stored).sum()) - (len(left_out) - failed_before)
    report = Measured(measure, n_computed, int(is_stored.sum()), left_out)
    if not quiet:
        check_any(selection, measured, left_out)
    if len(measured):
        commit(failed)
    if not quiet:
        log.log(logging.WARNING if left_out else logging.INFO, "%s", report)
    return report, measured


def check_any(selection: Selection, measured: Ids, left_out: LeftOut) -> None:
    if len(measured):
        return
    if not left_out:
        raise selection.empty_error()
    nodes = counted(len(left_out), selection.node.name.lower())
    raise AnalysisError(f"none of the {nodes} can be measured:\n{left_out}")


def _nodes(store: Store) -> list[File]:
    return [file for name in ("Token", "Landmark") for file in store.snapshot().files(name)]


def _computed(measure: Measure, rows: pd.DataFrame) -> Iterator[tuple[pa.Table, LeftOut, bool]]:
    """Yield each job's values and faults, and whether its last recording is complete."""
    if "audio" not in rows:
        yield *_compute(measure, rows), True
        return
    recordings = pd.factorize(rows["audio"])[0]
    rows, ends = rows.take(np.argsort(recordings, kind="stable")), np.bincount(recordings).cumsum()
    cuts = np.append(np.arange(0, len(rows), _ROWS_IN_A_JOB), len(rows))
    if len(rows):  # a job takes in the rest of its last recording, unless that is long
        nearest = ends[np.searchsorted(ends, cuts[1:])]
        cuts = np.unique([0, *np.where(nearest - cuts[1:] < _ROWS_IN_A_JOB, nearest, cuts[1:])])
    jobs = (_job(rows.iloc[first:last]) for first, last in pairwise(cuts.tolist()))
    results = spread(partial(_compute, measure), jobs, len(cuts) - 1)
    shown = progress(results, f"Measuring {measure.name}", total=len(cuts) - 1)
    for result, ends_recording in zip(shown, np.isin(cuts[1:], ends).tolist(), strict=True):
        yield *result, ends_recording


def _job(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(audio=rows["audio"].cat.remove_unused_categories())


def _compute(measure: Measure, job: pd.DataFrame) -> tuple[pa.Table, LeftOut]:
    left_out = LeftOut()
    return measure.compute(job, left_out), left_out
