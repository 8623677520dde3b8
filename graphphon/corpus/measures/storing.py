"""A measure's side table. Beside the values, it holds hashes of what they were computed from."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from graphphon.corpus.measures.measure import Measure
from graphphon.errors import AnalysisError
from graphphon.query.paths import names_on
from graphphon.schema import NODES
from graphphon.store.ids import Ids, among
from graphphon.store.manifest import Side
from graphphon.store.snapshot import Snapshot
from graphphon.store.store import Store

_FAILED = -1


def stored_inputs(snapshot: Snapshot, measure: Measure, ids: pd.Index) -> Ids:
    side = snapshot.side(measure.side)
    if not side.files:
        return np.full(len(ids), _FAILED)
    stored = snapshot.read(side, ["id", "_inputs"])
    inputs = pd.Series(stored["_inputs"].to_numpy(), stored["id"].to_numpy())
    return inputs.reindex(ids, fill_value=_FAILED).to_numpy()


def store_values(
    store: Store,
    measure: Measure,
    values: list[pa.Table],
    hashes: pd.DataFrame,
    failed: Sequence[int] = (),
) -> bool:
    """Let paths show these values, and none for nodes that failed. Say if rows were written."""
    snapshot = store.snapshot()
    side = snapshot.side(measure.side)
    names = {name for table in values for name in table.column_names}.union(side.columns)
    names = {name.casefold() for name in names if name != "id" and not name.startswith("_")}
    if measure.name == "function":
        _check_names(snapshot, names)
    rivals = [
        other
        for other in snapshot.sides(measure.node)
        if other.kind == "measure"
        and (other is side or names & {*map(str.casefold, other.columns)})
    ]
    tables = [_with_hashes(table, hashes) for table in values]
    # A row without values keeps those of other options, or outdated ones, from showing instead.
    if len(hidden := _still_shown(snapshot, side, rivals, failed)):
        unplaced = np.zeros(len(hidden), np.int64)
        tables.append(pa.table({"id": hidden, "_place": unplaced, "_inputs": unplaced + _FAILED}))
    if tables or (rivals and rivals[0] is not side):
        with store.transaction() as change:
            if tables:
                change.upsert(measure.side, pa.concat_tables(tables, promote_options="permissive"))
            change.promote(measure.side)
    return bool(tables)


def _with_hashes(values: pa.Table, hashes: pd.DataFrame) -> pa.Table:
    for name, column in hashes.loc[values["id"].to_numpy()].items():
        values = values.append_column(name, pa.array(column))
    return values.replace_schema_metadata()


def _still_shown(snapshot: Snapshot, side: Side, rivals: list[Side], failed: Sequence[int]) -> Ids:
    shown: set[int] = set()
    for other in sorted(rivals, key=lambda rival: rival is side) if failed else ():
        rows = snapshot.read(other, ["id", "_inputs"], among("id", failed)).to_pandas()
        shown.update(rows["id"])
        if other is side:
            shown.difference_update(rows["id"][rows["_inputs"] == _FAILED])
    return np.array(sorted(shown), np.int64)


def _check_names(snapshot: Snapshot, names: set[str]) -> None:
    sides = (side for side in snapshot.sides("Token") if side.kind == "measure")
    measured = {name.casefold() for side in sides for name in side.columns}
    taken = {name.casefold() for name in names_on(snapshot, NODES["Token"])} - measured
    for name in names & taken:
        raise AnalysisError(
            f"tokens already have a {name!r}. Give the function's value another name."
        )
