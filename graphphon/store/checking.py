"""Verifying a store: checksums, schemas, ids and the references between nodes."""

from collections.abc import Iterator, Mapping

import numpy as np
import pyarrow.compute as pc
import pyarrow.parquet as pq

from graphphon.errors import StoreError, counted
from graphphon.schema import NODES, TABLES
from graphphon.schema.arrow import arrow_schema
from graphphon.schema.model import Type
from graphphon.store.manifest import File, Side
from graphphon.store.snapshot import Snapshot

_OTHER_KEYS = {"source_id": "Source"}


def faults(snapshot: Snapshot) -> list[str]:
    """Return a sentence for each fault. References are followed only once all files are sound."""
    manifest = snapshot.manifest
    found = [f"the manifest has an unknown table {n!r}." for n in manifest.tables.keys() - TABLES]
    found += [
        f"{s.name!r} is on an unknown node type." for s in manifest.sides if s.node not in NODES
    ]
    schemas = {f.path: TABLES[n].columns for n in TABLES for f in snapshot.files(n)}
    for side in manifest.sides:
        schemas |= {file.path: {"id": "integer", **side.columns} for file in side.files}
    for file in manifest.all_files():
        try:
            _check_file(snapshot, file, schemas.get(file.path))
        except StoreError as error:
            found.append(str(error))
    return found or list(_broken_references(snapshot))


def _check_file(snapshot: Snapshot, file: File, columns: Mapping[str, Type] | None) -> None:
    snapshot.verify(file, again=True)
    path = snapshot.locate(file)
    with snapshot.opened(file) as source:
        parquet = pq.ParquetFile(source)
        if parquet.metadata.num_rows != file.rows:
            raise StoreError(f"{path} does not have the {file.rows:,} rows that the manifest says.")
        # A file may lack the columns that its table has gained since.
        declared = list(arrow_schema(columns or {}))
        if columns and not all(field in declared for field in parquet.schema_arrow):
            raise StoreError(f"{path} does not have the columns of its table.")


def _broken_references(snapshot: Snapshot) -> Iterator[str]:
    ids = {
        name: snapshot.read(name, ["id"])["id"].combine_chunks()
        for name, table in TABLES.items()
        if "id" in table.columns
    }
    every = np.sort(np.concatenate([own.fill_null(0).to_numpy() for own in ids.values()]))
    if (np.diff(every) == 0).any() or ((every < 1) | (every >= snapshot.manifest.next_id)).any():
        yield "some ids are missing, repeated or beyond the manifest's next_id."

    keys: list[tuple[str | Side, str, str]] = [(s, "id", s.node) for s in snapshot.manifest.sides]
    for name, table in TABLES.items():
        keys += [(name, relation.column, relation.target) for relation in table.relations]
        keys += [(name, key, target) for key, target in _OTHER_KEYS.items() if key in table.columns]
    for owner, column, target in keys:
        values = snapshot.read(owner, [column])[column].drop_null()
        name = owner if isinstance(owner, str) else f"{owner.name!r} on {owner.node}"
        if lost := len(values) - (pc.sum(pc.is_in(values, ids[target])).as_py() or 0):
            yield f"{name} has {counted(lost, 'row')} whose {column} names no {target}."
        if isinstance(owner, Side) and len(pc.unique(values)) < len(values):
            yield f"{name} has two rows for one node."
