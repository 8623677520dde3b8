"""Showing a table: in a file, in a terminal, or as CSV for a pipe."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

_ROWS_IN_A_TERMINAL = 60


def check_output(path: Path | None, overwrite: bool) -> None:
    """Refuse a file name before the work is done, not after."""
    if path:
        from graphphon.export.tables import check_table_path

        check_table_path(path, overwrite=overwrite)


def emit(rows: pa.RecordBatchReader | pd.DataFrame, path: Path | None, overwrite: bool) -> None:
    from graphphon.export.tables import write_table, write_text

    batches = _batches(rows)
    if path:
        write_table(batches, path, overwrite=overwrite)
    elif sys.stdout.isatty():
        show(batches)
    else:
        sys.stdout.flush()
        write_text(batches, sys.stdout.buffer)
        sys.stdout.buffer.flush()


def show(rows: pa.RecordBatchReader | pd.DataFrame) -> None:
    import pyarrow as pa
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    batches, total = _batches(rows), 0
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for field in batches.schema:
        is_number = pa.types.is_integer(field.type) or pa.types.is_floating(field.type)
        table.add_column(
            Text(field.name), justify="right" if is_number else "left", overflow="fold"
        )
    for batch in batches:
        head = batch.slice(0, max(_ROWS_IN_A_TERMINAL - total, 0))
        for row in zip(*(column.to_pylist() for column in head.columns), strict=True):
            table.add_row(*(Text(_cell(value)) for value in row))
        total += batch.num_rows
    Console().print(table)
    if total > _ROWS_IN_A_TERMINAL:
        print(
            f"The first {_ROWS_IN_A_TERMINAL} of {total:,} rows. Save all with -o FILE.",
            file=sys.stderr,
        )


def _batches(rows: pa.RecordBatchReader | pd.DataFrame) -> pa.RecordBatchReader:
    import pyarrow as pa

    if isinstance(rows, pa.RecordBatchReader):
        return rows
    return pa.Table.from_pandas(rows, preserve_index=False).to_reader(65_536)


def _cell(value: object) -> str:
    if isinstance(value, list) and len(value) > 8:
        return f"[{len(value)} values]"
    return "" if value is None else f"{value:.7g}" if isinstance(value, float) else str(value)
