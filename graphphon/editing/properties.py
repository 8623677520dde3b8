"""Properties that users bring, kept in one side table for each node type and origin."""

from collections.abc import Collection
from typing import Literal

import pandas as pd
import pyarrow as pa
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from graphphon.store.manifest import Side
from graphphon.store.snapshot import Snapshot
from graphphon.store.transaction import Transaction

Origin = Literal["imported", "annotated"]
ORIGINS: tuple[Origin, ...] = ("annotated", "imported")

_NULLABLE = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}


def stored_properties(snapshot: Snapshot, node: str, origin: Origin) -> pd.DataFrame:
    """Return them indexed by node id."""
    rows = snapshot.read(snapshot.side(Side(node, origin, origin)))
    frame = rows.drop_columns("id").to_pandas(types_mapper=_NULLABLE.get)
    return frame.set_axis(rows["id"].to_numpy()) if len(rows) else frame


def set_properties(
    change: Transaction,
    node: str,
    origin: Origin,
    values: pd.DataFrame,
    *,
    clear_blanks: bool = False,
) -> None:
    """Put values, indexed by node id, in place of stored ones. A blank clears one only if asked."""
    if values.empty:
        return
    stored = stored_properties(change, node, origin)
    values = spelled_as(values, stored.columns)
    merged = stored.reindex(stored.index.union(values.index).astype("int64"))
    for name, column in values.items():
        others = merged.get(name, pd.Series())
        others = (others.drop(values.index, errors="ignore") if clear_blanks else others).dropna()
        if len(others):
            new, old = (
                comparable(column.dropna(), others) if column.notna().any() else (others, others)
            )
            merged[name] = pd.concat([new, old.drop(new.index, errors="ignore")])
        else:
            merged[name] = column.astype("boolean") if is_bool_dtype(column) else column
    if not merged.equals(stored):
        _write(change, node, origin, merged)


def remove_properties(change: Transaction, node: str, names: Collection[str]) -> None:
    folded = {name.casefold() for name in names}
    for origin in ORIGINS:
        stored = stored_properties(change, node, origin)
        if doomed := [name for name in stored.columns if name.casefold() in folded]:
            _write(change, node, origin, stored.drop(columns=doomed))


def conflicts(stored: pd.DataFrame, values: pd.DataFrame) -> dict[str, pd.Index]:
    """Return, for each property, the ids that would get a different value."""
    found = {}
    for name, column in spelled_as(values, stored.columns).items():
        if name in stored:
            new, old = comparable(column, stored[name].reindex(column.index))
            found[name] = column.index[new.notna() & old.notna() & (new != old).fillna(False)]
    return {name: ids for name, ids in found.items() if len(ids)}


def spelled_as(values: pd.DataFrame, names: Collection[str]) -> pd.DataFrame:
    spelling = {name.casefold(): name for name in names}
    return values.rename(columns=lambda name: spelling.get(name.casefold(), name))


def comparable(first: pd.Series, second: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Return two columns in one type that loses nothing of either."""
    kinds = {_kind(first), _kind(second)}
    common = (
        kinds.pop() if len(kinds) == 1 else "float64" if kinds == {"Int64", "float64"} else "str"
    )
    return first.astype(common), second.astype(common)


def _kind(column: pd.Series) -> str:
    if is_bool_dtype(column):
        return "boolean"
    if is_numeric_dtype(column):
        return "float64" if column.dtype.kind == "f" else "Int64"
    return "str"


def _write(change: Transaction, node: str, origin: Origin, frame: pd.DataFrame) -> None:
    change.drop(Side(node, origin, origin))
    frame = frame.dropna(how="all").dropna(how="all", axis=1)
    if not frame.empty:
        rows = pa.Table.from_pandas(frame.reset_index(names="id"), preserve_index=False)
        change.upsert(Side(node, origin, origin), rows)
