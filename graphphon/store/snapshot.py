"""One consistent state of a store, for reading."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from graphphon.errors import StoreError
from graphphon.schema import TABLES, Node, Relation
from graphphon.schema.model import Type
from graphphon.store.manifest import File, Manifest, Side

if TYPE_CHECKING:
    import pyarrow as pa
    from pyarrow.compute import Expression

_PRECEDENCE = ("annotated", "imported", "subset", "result", "measure")


@dataclass
class Snapshot:
    root: Path
    manifest: Manifest

    def files(self, table: str) -> list[File]:
        return self.manifest.tables.get(table, [])

    def count(self, table: str) -> int:
        return sum(file.rows for file in self.files(table))

    def is_filled(self, table: str, column: str) -> bool:
        return any(column in file.filled for file in self.files(table))

    def properties(self, node: Node) -> dict[str, Type]:
        """Return the properties that hold any value, the built-in ones first."""
        found = {
            own.name: own.type for own in node.properties if self.is_filled(node.name, own.name)
        }
        for side in self.sides(node.name):
            taken = set(map(str.casefold, found))
            filled = {name for file in side.files for name in file.filled}
            for name, kind in side.columns.items():
                is_internal = side.kind in ("measure", "result") and name.startswith("_")
                if name in filled and not is_internal and name.casefold() not in taken:
                    found[name] = kind
        return found

    def relations(self, node: Node) -> list[Relation]:
        return [found for found in node.relations if self.is_filled(node.name, found.column)]

    def sides(self, node: str) -> list[Side]:
        """Return a node type's side tables, the user's own first and then the newest."""
        newest_first = (side for side in reversed(self.manifest.sides) if side.node == node)
        return sorted(newest_first, key=lambda side: _PRECEDENCE.index(side.kind))

    def side(self, like: Side) -> Side:
        """Return the stored side table with this one's name and parameters, or else this one."""
        for side in self.sides(like.node):
            if side.key == like.key:
                return side
        return like

    def sides_of_path(self, node: str, name: str) -> tuple[list[Side], list[Side]]:
        """Return the side tables that a property is read from, and those that it passes over.

        A path has one meaning: that of the latest measure to have stored it.
        """
        holders = [side for side in self.sides(node) if side.column_named(name)]
        latest = next((side.meaning for side in holders if side.kind == "measure"), None)
        shown, passed_over = [], []
        for side in holders:
            if side.kind == "measure" and side.meaning != latest:
                passed_over.append(side)
            elif side.files or side.derivation:
                shown.append(side)
        return shown, [side for side in passed_over if side.files]

    def locate(self, file: File) -> Path:
        """Return a file's path, having checked that the file is there and whole."""
        path = self.root / file.path
        if not path.is_file():
            raise StoreError(f"{path} is missing. Restore it from a backup.")
        if (size := path.stat().st_size) != file.bytes:
            raise StoreError(
                f"{path} is damaged: it has {size:,} bytes and was written with {file.bytes:,}. "
                "Restore it from a backup."
            )
        return path

    def read(
        self,
        table: str | Side,
        columns: Sequence[str] | None = None,
        where: Expression | None = None,
    ) -> pa.Table:
        """Return the rows of a table or side table, without any join."""
        import pyarrow as pa

        from graphphon.schema.arrow import arrow_schema

        if isinstance(table, Side):
            files, schema = table.files, arrow_schema({"id": "integer", **table.columns})
        else:
            files, schema = self.files(table), arrow_schema(TABLES[table].columns)
        parts = [self.read_file(file, columns, where) for file in files]
        return pa.concat_tables(parts or [schema.empty_table().select(columns or schema.names)])

    def read_file(
        self, file: File, columns: Sequence[str] | None = None, where: Expression | None = None
    ) -> pa.Table:
        """Return a file's rows. A column that is newer than the file is null."""
        import pyarrow.parquet as pq

        from graphphon.schema.arrow import arrow_schema

        # What is read here may be written again, and must not get a fresh checksum if damaged.
        self.verify(file)
        folder, table, _ = file.path.split("/")
        is_table = folder == "tables" and table in TABLES
        schema = arrow_schema(TABLES[table].columns) if is_table else None
        with self.opened(file) as source:
            if where is None:
                parquet = pq.ParquetFile(source)
                if schema is None or parquet.schema_arrow.names == schema.names:
                    return parquet.read(columns)
            return pq.read_table(
                source, columns=columns and list(columns), filters=where, schema=schema
            )

    def verify(self, file: File, *, again: bool = False) -> None:
        """Compare a file with its checksum: once while its date stays the same, or `again`."""
        path = self.locate(file)
        checksum = _checksum(path) if again else _known_checksum(path, path.stat().st_mtime_ns)
        if checksum != file.sha256:
            raise StoreError(f"{path} is damaged: its checksum differs. Restore it from a backup.")

    @contextmanager
    def opened(self, file: File) -> Iterator[pa.NativeFile]:
        import pyarrow as pa

        with pa.OSFile(str(path := self.locate(file))) as source:
            try:
                yield source
            except (pa.ArrowInvalid, OSError) as error:
                raise StoreError(
                    f"{path} is damaged ({error}). Restore it from a backup."
                ) from None

    def resolve(self, stored_path: str) -> str:
        """Return where a file is that the store refers to, such as a recording's audio."""
        return os.path.normpath(os.path.join(self.root, stored_path))


def _checksum(path: Path) -> str:
    with path.open("rb") as data:
        return hashlib.file_digest(data, "sha256").hexdigest()


@lru_cache(maxsize=4096)
def _known_checksum(path: Path, modified: int) -> str:
    return _checksum(path)
