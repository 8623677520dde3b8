"""A user's own function of each token's audio."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from graphphon.measures.reading import segments
from graphphon.measures.sampled import Windowed
from graphphon.provenance.left_out import LeftOut


@dataclass(kw_only=True)
class OwnFunction(Windowed):
    """`function(samples, sample_rate)` returns a number, or a mapping from names to numbers."""

    name = "function"
    usual_window = "whole"

    function: Callable[..., Any] = field(default=len, compare=False)
    label: str = ""
    version: str = ""
    sample_rate: int | None = None

    def describe(self) -> str:
        rate = f" of audio at {self.sample_rate} Hz" if self.sample_rate else ""
        return (
            f"The function {self.label} was applied to the samples{rate} {self.describe_times()}."
        )

    def values(self, spots: pd.DataFrame, left_out: LeftOut) -> pd.DataFrame:
        ids, found = spots["id"].tolist(), {}
        for at, samples, rate in segments(self.windows(spots), left_out, self.sample_rate):
            try:
                found[at] = self._numbers(self.function(samples, rate))
            except Exception as error:
                reason = f"on which {self.label} raised {type(error).__name__}"
                left_out.add(reason, [ids[at]], str(error))
        return pd.DataFrame(found.values(), list(found), dtype=float)

    def _numbers(self, result: Any) -> dict[str, float]:
        named = result if isinstance(result, Mapping) else {self.label: result}
        if any(isinstance(value, str) or np.ndim(value) for value in named.values()):
            raise TypeError("it must return a number, or a dictionary of numbers")
        names = [str(key).casefold() for key in named]
        if len({*names, "id"}) <= len(names) or any(name[:1] in "_" for name in names):
            raise ValueError("its names must be distinct, and none can be id or start with _")
        return {str(key): np.nan if value is None else float(value) for key, value in named.items()}
