"""Picking rows by their ids."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike, NDArray

Ids = NDArray[np.int64]


def among(column: str, values: ArrayLike) -> pc.Expression:
    return pc.field(column).isin(pa.array(np.asarray(values, np.int64)))
