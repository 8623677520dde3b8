"""Array idioms for rows that are grouped by lying next to each other."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

Indices = NDArray[np.intp]
"""Row numbers, with -1 for no row."""


class Runs:
    """Rows in runs of one group each. Rows of group -1 are in none, and get null answers."""

    def __init__(self, groups: Indices) -> None:
        self.groups, self.grouped = groups, groups >= 0
        self.is_first = np.diff(groups, prepend=-2) != 0
        self.is_last = np.diff(groups, append=-2) != 0
        self.firsts, self.lasts = np.flatnonzero(self.is_first), np.flatnonzero(self.is_last)

    def offsets(self) -> Indices:
        """Return each row's place in its run, from 0."""
        return np.arange(len(self.groups)) - self.firsts.repeat(self.lasts - self.firsts + 1)

    def places(self, position: str | None, edge: str) -> dict[str, pa.Array]:
        """Return the columns `{edge}_initial`, `{edge}_final` and, if named, the position."""
        columns = {f"{edge}_initial": self.is_first, f"{edge}_final": self.is_last}
        if position:
            columns[position] = self.offsets() + 1
        return {name: nullable(values, self.grouped) for name, values in columns.items()}

    def chain(self) -> dict[str, Indices]:
        rows = np.arange(len(self.groups))
        return {
            "next": np.where(self.is_last, -1, rows + 1),
            "prev": np.where(self.is_first, -1, rows - 1),
        }

    def gaps(self, starts: NDArray[np.float64], ends: NDArray[np.float64]) -> dict[str, pa.Array]:
        after = np.maximum(np.roll(starts, -1) - ends, 0).round(9)
        return {
            "gap_after": nullable(after, ~self.is_last),
            "gap_before": nullable(np.roll(after, 1), ~self.is_first),
        }

    def edge_rows(self, n_groups: int) -> tuple[Indices, Indices]:
        """Return the first and the last row of each group."""
        first, last = np.full((2, n_groups + 1), -1)
        first[self.groups[self.firsts]], last[self.groups[self.lasts]] = self.firsts, self.lasts
        return first[:-1], last[:-1]


def nullable(values: NDArray[Any], valid: NDArray[np.bool_]) -> pa.Array:
    return pa.array(values, mask=None if valid.all() else ~valid)


def lookup(values: NDArray[Any], rows: Indices, missing: object = -1) -> NDArray[Any]:
    """Return `values[rows]`, with `missing` for row -1."""
    return np.append(values, np.array(missing, values.dtype))[rows]


def count_by(groups: Indices, n_groups: int) -> Indices:
    return np.bincount(groups + 1, minlength=n_groups + 1)[1:]


def per_label(labels: pd.Series, function: Callable[[str], Any], dtype: type) -> NDArray[Any]:
    """Apply a function once for each distinct label of a categorical column."""
    results = [function(label) for label in labels.cat.categories.tolist()]
    return np.array(results, dtype)[labels.cat.codes.to_numpy()]


def relabelled(labels: pd.Series, function: Callable[[str], str]) -> pd.Categorical:
    """Return a categorical column with each label rewritten, and only the ones in use kept."""
    codes, used = pd.factorize(labels.cat.codes.to_numpy())
    new = np.array([function(label) for label in labels.cat.categories[used].tolist()], object)
    merged, names = pd.factorize(new)
    return pd.Categorical.from_codes(merged[codes], pd.Index(names, dtype="str"), validate=False)


def keyed(groups: NDArray[Any], times: NDArray[np.float64]) -> NDArray[np.complex128]:
    """Return keys that sort and search by group, then by time, as complex numbers do."""
    return groups + 1j * times


def scrambled(symbols: Indices, places: Indices) -> NDArray[np.uint64]:
    """Return 64 mixed bits for each symbol in its place. Their sum identifies a sequence."""
    bits = (symbols.astype(np.uint64) << np.uint64(32)) + (places + 2).astype(np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)  # SplitMix64's finaliser
    return bits
