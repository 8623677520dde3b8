"""Tables to CSV, TSV and Parquet, a batch at a time."""

import os
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from graphphon.errors import InputError
from graphphon.export.files import check_free, staged
from graphphon.schema.spreadsheets import guarded

_DELIMITERS = {".csv": ",", ".tsv": "\t"}


def check_table_path(path: str | os.PathLike[str], *, overwrite: bool) -> None:
    if Path(path).suffix.lower() not in (*_DELIMITERS, ".parquet"):
        raise InputError(f"cannot tell a format from {path}. End it in .csv, .tsv or .parquet.")
    check_free(path, overwrite=overwrite)


def write_table(
    rows: pa.Table | pa.RecordBatchReader, path: str | os.PathLike[str], *, overwrite: bool = False
) -> None:
    check_table_path(path, overwrite=overwrite)
    batches = rows.to_reader(65_536) if isinstance(rows, pa.Table) else rows
    with staged(path, overwrite=overwrite) as scratch, scratch.open("wb") as file:
        if delimiter := _DELIMITERS.get(scratch.suffix.lower()):
            write_text(batches, file, delimiter=delimiter)
            return
        import pyarrow.parquet as pq

        with pq.ParquetWriter(file, batches.schema) as writer:
            for batch in batches:
                writer.write_batch(batch)


def write_text(batches: pa.RecordBatchReader, file: BinaryIO, *, delimiter: str = ",") -> None:
    """Write UTF-8, with quotes only where they are needed and a vector's numbers in one cell."""
    header = [pa.array([name]) for name in batches.schema.names]
    file.write(_lines(header, delimiter))
    for batch in batches:
        if batch.num_rows:
            file.write(_lines(batch.columns, delimiter))


def _lines(columns: list[pa.Array], delimiter: str) -> pa.Buffer:
    cells = [_cells(column, delimiter) for column in columns]
    if len(cells) == 1:  # or a missing value would be a blank line, which readers skip
        cells[0] = pc.fill_null(cells[0], '""')
    lines = pc.binary_join_element_wise(*cells, delimiter, null_handling="replace")
    lines = pc.binary_join_element_wise(lines, "", "\n")
    return lines.buffers()[2][: pc.sum(pc.binary_length(lines)).as_py()]


def _cells(column: pa.Array, delimiter: str) -> pa.Array:
    if pa.types.is_list(column.type) and not pa.types.is_nested(column.type.value_type):
        column = pc.binary_join(column.cast(pa.list_(pa.string())), " ")
    elif pa.types.is_nested(column.type):
        column = pa.array(
            [None if value is None else str(value) for value in column.to_pylist()], pa.string()
        )
    is_text = pa.types.is_string(column.type) or pa.types.is_large_string(column.type)
    if not (is_text or pa.types.is_dictionary(column.type)):
        return column.cast(pa.string())
    encoded = pc.dictionary_encode(column.cast(pa.string()))
    text = guarded(encoded.dictionary)
    wrapped = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
    needs_quotes = pc.match_substring_regex(text, f'["\r\n{delimiter}]|^$')
    return pc.if_else(needs_quotes, wrapped, text).take(encoded.indices)
