"""Values relative to their talker's own."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow as pa

from graphphon.corpus.measures.measure import LeftOut, Measure
from graphphon.errors import AnalysisError, suggestion
from graphphon.query.database import quoted

if TYPE_CHECKING:
    from graphphon.corpus.selection import Selection

_METHODS = ("z", "nearey", "semitones")


def normalized(values: pd.DataFrame, groups: pd.Series, method: str) -> pd.DataFrame:
    """Return each column within its group, named like `F1_z`.

    z: `(x - mean) / sd` (Lobanov). nearey: `ln x` less the mean of that over all the columns.
    semitones: `12 log2(x / median)`.
    """
    if method not in _METHODS:
        raise AnalysisError(f"there is no method {method!r}. {suggestion(method, _METHODS)}")
    values = values.astype(float)
    if method == "z":
        own = values.groupby(groups)
        found = (values - own.transform("mean")) / own.transform("std")
    elif method == "nearey":
        logs = np.log(values.where(values > 0))
        found = logs.sub(logs.groupby(groups).transform("mean").mean(axis=1), axis=0)
    else:
        values = values.where(values > 0)
        found = 12 * np.log2(values / values.groupby(groups).transform("median"))
    return found.where(np.isfinite(found)).add_suffix(f"_{method}")


@dataclass(kw_only=True)
class Normalized(Measure):
    name = "normalized"

    of: Sequence[str] = ()
    method: str = "z"
    by: str = "talker"
    among: str = ""
    """The selection that gives the means, so that another one's values are kept apart."""

    @property
    def paths(self) -> list[str]:
        return [f"{path}_{self.method}" for path in self.of]

    def locate(self, selection: Selection, left_out: LeftOut) -> pd.DataFrame:
        if not self.of:
            raise AnalysisError("name the paths to normalize, such as F1 and F2.")
        columns = (f"({path})::DOUBLE AS {quoted(path)}" for path in self.of)
        rows = selection.table("id", f"{self.by} AS _by", *columns)
        found = normalized(rows[list(self.of)], rows["_by"], self.method)
        return found.round(9).assign(id=rows["id"])

    def compute(self, rows: pd.DataFrame, left_out: LeftOut) -> pa.Table:
        return pa.Table.from_pandas(rows, preserve_index=False)
