"""Running any measure: only what is missing or changed, in whole recordings at a time."""

import logging
import time
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa

from graphphon.errors import AnalysisError, counted, noun_for
from graphphon.measures.measure import Measure, Measured
from graphphon.measures.planning import with_audio
from graphphon.measures.storing import Run
from graphphon.parallel.executor import spread
from graphphon.parallel.progress import progress
from graphphon.provenance.audio import accept_changed_audio, record_checksums
from graphphon.provenance.digests import row_digests
from graphphon.provenance.judge import judge_of
from graphphon.provenance.left_out import LeftOut
from graphphon.provenance.members import paths_of
from graphphon.provenance.reading import RECORDING, Reading, read
from graphphon.query.nodes import NodeSet
from graphphon.schema.frames import to_arrow, to_frame
from graphphon.store.ids import Ids

log = logging.getLogger(__name__)

_ROWS_IN_A_JOB = 192
_BYTES_IN_A_COMMIT = 16 << 20
_SECONDS_IN_A_COMMIT = 5.0


def run_measure(nodes: NodeSet, measure: Measure, *, quiet: bool = False) -> tuple[Measured, Ids]:
    """Store the values that are not there yet. Return a report, and the ids that have values.

    Args:
        quiet: say nothing, and let it pass if no node can be measured.
    """
    store, left_out = nodes.store, LeftOut()
    accept_changed_audio(store)
    measure.prepare(nodes)
    with store.reading():
        reading, located = located_rows(nodes, measure, left_out)
        state = judge_of(nodes.database).state_of(
            store.snapshot(), reading.paths, has_audio=measure.listens
        )
    measure, rows = measure.decide(nodes, located.copy()) if len(located) else (measure, located)
    tuning = to_arrow(rows.drop(columns=located.columns, errors="ignore").assign(id=0))
    ids = rows["id"].to_numpy(np.int64)
    run = Run(nodes, measure, reading, state, pd.Series(row_digests(tuning), ids))
    is_stored = run.is_stored(ids)
    if measure.listens and not is_stored.all():
        record_checksums(store, reading.rows[RECORDING].unique().to_pylist())

    failed_before = len(left_out)
    pending = _compute_all(run, rows[~is_stored], left_out)
    measured = ids[~np.isin(ids, left_out.all_ids())]
    n_computed = int((~is_stored).sum()) - (len(left_out) - failed_before)
    report = Measured(measure, n_computed, int(is_stored.sum()), left_out)
    if not quiet:
        check_any(nodes, measured, left_out)
    if len(measured):
        run.store(pending, left_out)
    if not quiet:
        log.log(logging.WARNING if left_out else logging.INFO, "%s", report)
    return report, measured


def located_rows(
    nodes: NodeSet, measure: Measure, left_out: LeftOut
) -> tuple[Reading, pd.DataFrame]:
    """Return what a measure reads of some nodes, and its rows for those that it can take."""
    reading = read(nodes, measure.derivation, members_matter=measure.within is not None)
    for path in measure.paths:
        if paths_of(measure.node, [path]) & set(reading.paths):
            raise AnalysisError(
                f"this would replace {path}, which it is made from. Give it a prefix, or use "
                "another path."
            )
    rows = to_frame(reading.rows)
    if measure.listens:
        rows = with_audio(
            rows.rename(columns={RECORDING: "audio"}), nodes.store.snapshot(), left_out
        )
    return reading, measure.locate(rows, left_out)


def check_any(nodes: NodeSet, measured: Ids, left_out: LeftOut) -> None:
    if len(measured):
        return
    if not left_out:
        raise nodes.empty_error()
    count = counted(len(left_out), noun_for(nodes.node.name))
    raise AnalysisError(f"none of the {count} can be measured:\n{left_out}")


def _compute_all(run: Run, rows: pd.DataFrame, left_out: LeftOut) -> list[pa.Table]:
    """Commit values every few seconds, and on Ctrl-C. Return those that are not stored yet."""
    pending: list[pa.Table] = []
    committed_at = time.monotonic()

    def commit() -> None:
        run.store(pending, None)
        pending.clear()
        run.nodes.store.publish()

    try:
        for values, faults, ends_recording in _computed(run.measure, rows):
            left_out.update(faults)
            if len(values):
                pending.append(values)
            is_due = time.monotonic() - committed_at > _SECONDS_IN_A_COMMIT
            is_large = sum(table.nbytes for table in pending) > _BYTES_IN_A_COMMIT
            if pending and ends_recording and (is_due or is_large):
                commit()
                committed_at = time.monotonic()
    except KeyboardInterrupt:
        if pending:
            commit()
        raise
    return pending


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
