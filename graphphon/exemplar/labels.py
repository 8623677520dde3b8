"""The labels that exemplars carry, and their means over a probe's winners."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import infer_dtype

from graphphon.errors import AnalysisError, listing
from graphphon.exemplar.growing import Growing

Kind = Literal["boolean", "number", "category"]

_KINDS: dict[str, Kind] = {
    "boolean": "boolean",
    "integer": "number",
    "floating": "number",
    "mixed-integer-float": "number",
}


@dataclass
class Label:
    """One label of every exemplar. A category is held as its place in `levels`; missing is NaN."""

    name: str
    kind: Kind
    values: Growing = field(default_factory=Growing)
    levels: dict[Any, int] = field(default_factory=dict)

    def coded(self, column: pd.Series) -> NDArray[np.float64]:
        if self.kind == "category":
            for level in column.dropna().unique():
                self.levels.setdefault(level, len(self.levels))
            column = column.astype(object).map(self.levels)
        elif column.notna().any() and infer_dtype(column) not in _KINDS:
            raise AnalysisError(f"the label {self.name} holds numbers, and cannot take text now.")
        return column.to_numpy(np.float64, na_value=np.nan, copy=True)

    def decoded(self, codes: NDArray[np.float64]) -> pd.Series:
        if self.kind == "category":
            return pd.Series(codes).map(dict(enumerate(self.levels)))
        return pd.Series(codes).astype("boolean" if self.kind == "boolean" else float)

    def means(self, winners: NDArray[np.int64]) -> NDArray[np.float64]:
        """Return (probes, 1), or (probes, levels) of shares. With no vote, the memory's mean."""
        votes = np.where(winners >= 0, self.values.rows[winners], np.nan)
        means = self._averaged(votes)
        if (undecided := np.isnan(votes).all(axis=1)).any():
            means[undecided] = self._averaged(self.values.rows[None])
        return means

    def decisions(self, winners: NDArray[np.int64]) -> pd.Series:
        """Return the majority, which the best peak settles on a tie. For numbers, the mean."""
        means = self.means(winners)
        if self.kind == "number":
            return pd.Series(means[:, 0])
        shares = means if self.kind == "category" else np.column_stack([1 - means, means])
        best = self.values.rows[winners[:, :1]] == np.arange(shares.shape[1])
        return self.decoded((shares + 1e-9 * best).argmax(axis=1).astype(float))

    def _averaged(self, votes: NDArray[np.float64]) -> NDArray[np.float64]:
        cast = ~np.isnan(votes)
        if self.kind == "category":
            sums = np.zeros((len(votes), len(self.levels)))
            np.add.at(sums, (np.nonzero(cast)[0], votes[cast].astype(int)), 1)
        else:
            sums = np.nansum(votes, axis=1, keepdims=True)
        return sums / np.maximum(cast.sum(axis=1, keepdims=True), 1)


class Labels:
    def __init__(self) -> None:
        self._labels: list[Label] = []
        self._count = 0

    def __iter__(self) -> Iterator[Label]:
        return iter(self._labels)

    def coded(self, table: Any, count: int) -> list[NDArray[np.float64]]:
        """Check the labels of some new exemplars, and return them ready for `extend`."""
        if table is None:
            return [np.full(count, np.nan) for _ in self]
        frame = pd.DataFrame(table).rename(columns=str)
        if len(frame) != count:
            raise AnalysisError(f"there are {count:,} tokens and {len(frame):,} rows of labels.")
        if not self._count:
            for name in frame.columns[frame.isna().all()] if count else ():
                raise AnalysisError(f"the label {name} is missing for every token.")
            kinds = (_KINDS.get(infer_dtype(column), "category") for _, column in frame.items())
            self._labels = list(map(Label, frame.columns, kinds))
        if set(frame.columns) != {label.name for label in self}:
            raise AnalysisError(
                f"this memory's labels are {listing(label.name for label in self) or 'none'}, "
                f"and these are {listing(frame.columns)}."
            )
        return [label.coded(frame[label.name]) for label in self]

    def extend(self, coded: list[NDArray[np.float64]], count: int) -> None:
        for label, codes in zip(self, coded, strict=True):
            label.values.extend(codes)
        self._count += count

    def frame(self) -> pd.DataFrame:
        columns = {label.name: label.decoded(label.values.rows) for label in self}
        return pd.DataFrame(columns, index=range(self._count))

    def activations(self, winners: NDArray[np.int64]) -> pd.DataFrame:
        columns: dict[str, NDArray[np.float64]] = {}
        for label in self:
            names = [f"{label.name}={level}" for level in label.levels] or [label.name]
            columns |= zip(names, label.means(winners).T, strict=True)
        return pd.DataFrame(columns, index=range(len(winners)))

    def decisions(self, winners: NDArray[np.int64]) -> pd.DataFrame:
        columns = {label.name: label.decisions(winners) for label in self}
        return pd.DataFrame(columns, index=range(len(winners)))
