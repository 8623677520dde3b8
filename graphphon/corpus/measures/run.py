"""Running any measure: only what is missing or changed, in whole recordings at a time."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from graphphon.corpus.measures.measure import LeftOut, Measure, Measured
from graphphon.errors import AnalysisError, counted
from graphphon.parallel.processes import process_map
from graphphon.parallel.progress import progress
from graphphon.parallel.threads import thread_map
from graphphon.store.store import Store

if TYPE_CHECKING:
    from graphphon.corpus.selection import Selection

log = logging.getLogger(__name__)

_ROWS_IN_A_JOB = 256
_JOBS_WORTH_A_PROCESS = 5
_BYTES_IN_A_COMMIT = 64 << 20
_STAMP_BITS = 24


def run_measure(selection: Selection, measure: Measure) -> tuple[Measured, NDArray[np.int64]]:
    """Store the values that are not there yet. Return a report, and the ids that have values."""
    store, left_out = selection.corpus.store, LeftOut()
    measure, rows = measure.plan(selection, left_out)
    inputs, is_stored = _inputs(rows, store, measure)
    inputs_by_id = pd.Series(inputs, rows["id"].to_numpy())

    jobs = list(_jobs(rows[~is_stored]))
    is_long = len(jobs) > _JOBS_WORTH_A_PROCESS
    run = process_map if measure.holds_lock and is_long else thread_map
    pending: list[pa.Table] = []
    computed = [np.empty(0, np.int64)]
    for values, faults in progress(
        run(partial(_compute, measure), jobs), f"Measuring {measure.name}", total=len(jobs)
    ):
        left_out.update(faults)
        if len(values):
            computed.append(values["id"].to_numpy())
            pending.append(values.append_column("_inputs", pa.array(inputs_by_id[computed[-1]])))
        if sum(table.nbytes for table in pending) > _BYTES_IN_A_COMMIT:
            _commit(store, measure, pending)

    has_values = is_stored | rows["id"].isin(np.concatenate(computed)).to_numpy()
    if not has_values.any():
        noun = measure.node.lower()
        raise AnalysisError(
            f"none of the {counted(len(left_out), noun)} can be measured:\n{left_out}"
        )
    _commit(store, measure, pending, failed=rows["id"][~has_values].to_numpy())
    report = Measured(measure, int((has_values & ~is_stored).sum()), int(is_stored.sum()), left_out)
    log.log(logging.WARNING if left_out else logging.INFO, "%s", report)
    return report, rows["id"][has_values].to_numpy()


def _compute(measure: Measure, job: pd.DataFrame) -> tuple[pa.Table, LeftOut]:
    left_out = LeftOut()
    return measure.compute(job, left_out), left_out


def _inputs(
    rows: pd.DataFrame, store: Store, measure: Measure
) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """Return a hash of what each row's values depend on, and whether stored values have it.

    Its low bits stand for the audio file. Where that is away, stored values are trusted.
    """
    codes, paths = pd.factorize(rows["audio"])
    stamps = np.array([_stamp(path) for path in paths.tolist()], np.int64)[codes]
    hashed = pd.util.hash_pandas_object(rows.drop(columns=["id", "audio"]), index=False)
    inputs = ((hashed.to_numpy() >> (12 + _STAMP_BITS)).astype(np.int64) << _STAMP_BITS) | stamps

    snapshot = store.snapshot()
    side = snapshot.side(measure.side)
    if not side.files:
        return inputs, np.zeros(len(rows), bool)
    stored = snapshot.read(side, ["id", "_inputs"])
    before = pd.Series(stored["_inputs"].to_numpy(), stored["id"].to_numpy())
    differences = before.reindex(rows["id"], fill_value=-1).to_numpy() ^ inputs
    return inputs, np.where(stamps > 0, differences, differences >> _STAMP_BITS) == 0


def _stamp(path: str) -> int:
    with suppress(OSError):
        status = os.stat(path)
        return (status.st_size * 1_000_003 + status.st_mtime_ns // 1000) % (2**_STAMP_BITS - 3) + 1
    return 0


def _jobs(rows: pd.DataFrame) -> Iterator[pd.DataFrame]:
    rows = rows.take(np.argsort(pd.factorize(rows["audio"])[0], kind="stable"))
    return (rows.iloc[at : at + _ROWS_IN_A_JOB] for at in range(0, len(rows), _ROWS_IN_A_JOB))


def _commit(store: Store, measure: Measure, pending: list[pa.Table], failed: Any = ()) -> None:
    """Write what is pending, drop outdated values that failed, and let paths show this measure."""
    rivals = [side for side in store.snapshot().sides(measure.node) if side.name == measure.name]
    if pending or len(failed) or rivals[0].parameters != measure.parameters:
        with store.transaction() as change:
            change.delete(change.side(measure.side), "id", failed)
            if pending:
                change.upsert(measure.side, pa.concat_tables(pending))
            elif rivals[0].parameters != measure.parameters:
                change.promote(measure.side)
    pending.clear()
