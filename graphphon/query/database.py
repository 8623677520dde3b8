"""DuckDB, reading a store's Parquet files in place and nothing else."""

from __future__ import annotations

import glob
import logging
import os
import re
import tempfile
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from graphphon.errors import QueryError, StoreError, listing
from graphphon.parallel.memory import check_fits
from graphphon.schema import TABLES
from graphphon.schema.model import Type
from graphphon.store.audio_files import STAMPED, audio_states
from graphphon.store.manifest import File, Side
from graphphon.store.snapshot import Snapshot

if TYPE_CHECKING:
    import pyarrow as pa

log = logging.getLogger(__name__)

SQL_TYPES: dict[Type, str] = {
    "text": "VARCHAR",
    "integer": "BIGINT",
    "number": "DOUBLE",
    "boolean": "BOOLEAN",
    "vector": "FLOAT[]",
}
TO_A_FILE = "Select less, or stream it to a file with -o or write()."
_BATCH_ROWS = 122_880


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def scan(snapshot: Snapshot, table: str | Side) -> str:
    """Return SQL for the rows of a table or side table."""
    columns: dict[str, Type]
    if isinstance(table, Side):
        files, columns = table.files, {"id": "integer", **table.columns}
    else:
        files, columns = snapshot.files(table), TABLES[table].columns
    if not files:
        nulls = (f"NULL::{SQL_TYPES[kind]} AS {quoted(name)}" for name, kind in columns.items())
        return f"(SELECT {', '.join(nulls)} WHERE false)"
    paths = (literal(glob.escape(str(snapshot.locate(file)))) for file in files)
    return f"read_parquet([{', '.join(paths)}], hive_partitioning = false)"


@dataclass
class Query:
    """SQL, with the values and the Arrow tables that it names."""

    sql: str = ""
    parameters: dict[str, Any] = field(default_factory=dict)
    tables: dict[str, pa.Table] = field(default_factory=dict)
    views: dict[str, str] = field(default_factory=dict)
    bytes_per_row: int = 0


class Database:
    def __init__(self, root: Path) -> None:
        self._root = root
        spill = os.path.join(tempfile.gettempdir(), f"graphphon-{uuid.uuid4().hex}")
        self._connection = duckdb.connect(
            config={
                "autoinstall_known_extensions": False,
                "autoload_known_extensions": False,
                "python_enable_replacements": False,
                "temp_directory": spill,
            }
        )
        folders = ", ".join(literal(path + os.sep) for path in (str(root), glob.escape(str(root))))
        self._connection.execute(
            f"SET GLOBAL allowed_directories = [{folders}];"
            "SET GLOBAL enable_external_access = false;"
            "SET GLOBAL parquet_metadata_cache = true;"
            "SET GLOBAL lock_configuration = true"
        )
        self._kinds: dict[Sequence[str], frozenset[str]] = {}
        self._warned: set[tuple[int, str]] = set()
        self._audio_checked_until = 0.0

    def table(self, query: Query) -> pa.Table:
        with self._running(query) as result:
            table = result.to_arrow_table()
        return table.cast(_without_decimals(table.schema))

    def table_within_memory(self, query: Query) -> pa.Table:
        """Return a result whose size cannot be told beforehand, or stop once it is too large."""
        import pyarrow as pa

        with self.batches(query) as batches:
            kept, size = [], 0
            for batch in batches:
                kept.append(batch)
                size += batch.nbytes
                check_fits(size, f"the first {_BATCH_ROWS * len(kept):,} rows alone", TO_A_FILE)
            return pa.Table.from_batches(kept, batches.schema)

    def rows(self, query: Query) -> list[tuple[Any, ...]]:
        with self._running(query) as result:
            return result.fetchall()

    @contextmanager
    def batches(self, query: Query) -> Iterator[pa.RecordBatchReader]:
        with self._running(query) as result:
            batches = result.to_arrow_reader(_BATCH_ROWS)
            yield batches.cast(_without_decimals(batches.schema))

    def landmark_kinds(self, snapshot: Snapshot) -> frozenset[str]:
        key = _paths(snapshot.files("Landmark"))
        if key not in self._kinds:
            kinds = self.rows(Query(f"SELECT DISTINCT kind FROM {scan(snapshot, 'Landmark')}"))
            self._kinds[key] = frozenset(kind for (kind,) in kinds)
        return self._kinds[key]

    def warn(self, snapshot: Snapshot, message: str) -> None:
        """Say something once for each state of the store."""
        if (key := (snapshot.manifest.commit, message)) not in self._warned:
            self._warned.add(key)
            log.warning("%s", message)

    def check_audio(self, snapshot: Snapshot) -> None:
        """Warn if audio has changed, looking no more often than takes a tenth of the time."""
        started = time.monotonic()
        if started < self._audio_checked_until:
            return
        rows = self.rows(Query(f"SELECT {', '.join(STAMPED)} FROM {scan(snapshot, 'Recording')}"))
        if changed := audio_states(snapshot, rows).changed:
            self.warn(
                snapshot,
                f"The audio of {listing(changed.values(), most=2)} has changed, so measures and "
                "models of it are out of date. Measure again.",
            )
        self._audio_checked_until = started + 10 * (time.monotonic() - started)

    @contextmanager
    def _running(self, query: Query) -> Iterator[duckdb.DuckDBPyRelation]:
        try:
            with self._connection.cursor() as cursor:
                for name, table in query.tables.items():
                    cursor.register(name, table)
                for name, sql in query.views.items():
                    cursor.execute(f"CREATE TEMP VIEW {quoted(name)} AS {sql}")
                yield cursor.sql(query.sql, params=query.parameters or None)
        except duckdb.Error as error:
            raise self._explained(error) from None

    def _explained(self, error: duckdb.Error) -> Exception:
        message = re.split(r"\n\s*(?:LINE \d|Candidate functions)", str(error))[0].strip()
        if isinstance(error, duckdb.OutOfMemoryException):
            return QueryError("the query does not fit in memory. Select fewer rows or columns.")
        if str(self._root) in message and not isinstance(error, duckdb.PermissionException):
            return StoreError(f"a file of the store is damaged. {message}")
        return QueryError(f"the query cannot be run. {message}")


def _without_decimals(schema: pa.Schema) -> pa.Schema:
    """Return the schema with plain numbers where DuckDB gives decimals, as it does for sums."""
    import pyarrow as pa

    def usual(kind: pa.DataType) -> pa.DataType:
        if not pa.types.is_decimal(kind):
            return kind
        return pa.float64() if kind.scale else pa.int64()

    return pa.schema([(field.name, usual(field.type)) for field in schema])


def _paths(files: Sequence[File]) -> tuple[str, ...]:
    return tuple(file.path for file in files)
