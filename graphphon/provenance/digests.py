"""Hashes of rows that are the same on any machine, and under any version of our libraries."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from xxhash import xxh3_64_hexdigest, xxh3_64_intdigest

from graphphon.store.ids import Ids

Bits = NDArray[np.uint64]

_MISSING = np.uint64(0x7FF8_0000_0000_0001)


def row_digests(rows: pa.Table, *, within: str | None = None) -> Ids:
    """Return a hash of each row's values, whatever their columns are called.

    With `within`, it covers all the rows that have the same value in that column.
    """
    digests = np.zeros(len(rows), np.uint64)
    for column in rows.columns:
        digests = _mixed(digests ^ _bits(column))
    if within is not None:
        keys, groups = np.unique(_bits(rows[within]), return_inverse=True)
        sums = np.zeros(len(keys), np.uint64)
        np.add.at(sums, groups, digests)
        digests = _mixed(_mixed(digests) ^ sums[groups])
    return (digests >> np.uint64(12)).astype(np.int64)  # 52 bits survive any reader's doubles


def digest_of(*arrays: Ids) -> str:
    return xxh3_64_hexdigest(np.concatenate(arrays).astype("<i8").tobytes())


def _bits(column: pa.ChunkedArray) -> Bits:
    """Return 64 bits for each value. A number gives the same in any type, and so does a null."""
    kind = column.type
    if pa.types.is_floating(kind) or pa.types.is_integer(kind) or pa.types.is_boolean(kind):
        numbers = column.cast(pa.float64(), safe=False).to_numpy()
        with np.errstate(over="ignore"):
            rounded = numbers.round(9) + 0.0  # adding makes -0.0 plain zero
        return np.where(np.isnan(numbers), _MISSING, rounded.view(np.uint64))
    if pa.types.is_nested(kind):
        texts = [None if value is None else str(value) for value in column.to_pylist()]
        column = pa.chunked_array([texts], pa.string())
    encoded = pc.dictionary_encode(column.cast(pa.large_string()).combine_chunks())
    hashes = [xxh3_64_intdigest(text.encode()) for text in encoded.dictionary.to_pylist()]
    codes = encoded.indices.fill_null(len(hashes)).to_numpy()
    return np.array([*hashes, int(_MISSING)], np.uint64)[codes]


def _mixed(bits: Bits) -> Bits:
    """One step of SplitMix64, after which every bit depends on every other."""
    bits = bits + np.uint64(0x9E37_79B9_7F4A_7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58_476D_1CE4_E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D0_49BB_1331_11EB)
    return bits ^ (bits >> np.uint64(31))
