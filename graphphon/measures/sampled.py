"""Measures that are taken at a point, over a window, or as a track."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import ClassVar

import numpy as np
import pandas as pd
import pyarrow as pa

from graphphon.errors import AnalysisError, check_between, listing
from graphphon.measures.detected import detect_for_window
from graphphon.measures.measure import Measure
from graphphon.measures.planning import (
    Window,
    check_window,
    describe_window,
    window_reads,
    within_window,
)
from graphphon.provenance.left_out import LeftOut
from graphphon.query.nodes import NodeSet
from graphphon.query.syntax import expressions_in

TRACK = "_track"


@dataclass(kw_only=True)
class Sampled(Measure):
    """A track's values are vectors, whose names end in `_track`."""

    usual_window: ClassVar[str | None] = None
    """Where it is taken if nothing is said. With none, at the midpoint."""

    columns: ClassVar[tuple[str, ...]] = ()

    window: Window | None = None
    at: float | str | Sequence[float] | None = None
    """A share of the window, several of them, or an expression for a time."""
    points: int | None = None
    step: float | None = None
    prefix: str | None = None

    def __post_init__(self) -> None:
        ways = [way for way in (self.at, self.points, self.step) if way is not None]
        if len(ways) > 1 or (isinstance(self.at, str) and self.window):
            raise AnalysisError("give only one of at, points and step, and no window with a time.")
        if not ways and self.window is None:
            self.window, self.at = self.usual_window, None if self.usual_window else 0.5
        if self.at is not None and not isinstance(self.at, str):
            for share in np.ravel(self.at).tolist() or [None]:
                check_between(share, 0, 1, "`at`, a share of the window,")
            self.at = np.asarray(self.at, float).tolist()
        if isinstance(self.at, str) and len(expressions_in(self.at)) != 1:
            raise AnalysisError(f"`at` takes one time, such as 'A + 0.01', and not {self.at!r}.")
        if self.points is not None:
            check_between(isinstance(self.points, Integral) and self.points, 1, 1000, "`points`")
            self.points = int(self.points)
        if self.step is not None:
            check_between(self.step, 0.001, 10, "`step`, in seconds,")
            self.step = float(self.step)
        if self.prefix is not None and not self.prefix.isidentifier():
            raise AnalysisError(f"a prefix is letters, digits and _, and not {self.prefix!r}.")

    @property
    def is_track(self) -> bool:
        return bool(self.points or self.step or isinstance(self.at, list))

    @property
    def is_over_window(self) -> bool:
        return self.at is None and not self.is_track

    @property
    def paths(self) -> list[str]:
        return [*map(self._path, self.columns)]

    @property
    def span(self) -> Window:
        return (self.at, self.at) if isinstance(self.at, str) else self.window or "whole"

    @property
    def reads(self) -> list[str]:
        return window_reads(self.span)

    def describe_times(self) -> str:
        """Return when it is taken, as in "at the midpoint of the token"."""
        if isinstance(self.at, str):
            return f"at the time {self.at}"
        window = describe_window(self.span)
        if self.step:
            return f"every {1000 * self.step:g} ms through {window}"
        if self.points:
            return f"at {self.points} evenly spaced points inside {window}"
        if self.at is None:
            return f"over {window}"
        if self.at == 0.5:
            return f"at the midpoint of {window}"
        shares = listing((f"{100 * share:.3g}%" for share in np.ravel(self.at)), most=20)
        return f"at {shares} of {window}"

    def prepare(self, nodes: NodeSet) -> None:
        detect_for_window(nodes, self.span)
        check_window(nodes, self.span)

    def locate(self, rows: pd.DataFrame, left_out: LeftOut) -> pd.DataFrame:
        return within_window(rows, self.span, left_out)

    def spots(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Return each row once for each time that it is measured at, with `share` and `time`."""
        lengths = rows["length"].to_numpy()
        if self.step:
            counts = (lengths / self.step + 1e-6).astype(int) + 1
            steps = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
            shares = steps * self.step / np.repeat(np.maximum(lengths, 1e-9), counts)
        else:
            own = np.linspace(0, 1, self.points + 2)[1:-1] if self.points else self.at
            own = np.ravel(0.5 if own is None or isinstance(own, str) else own)
            counts, shares = np.full(len(rows), len(own)), np.tile(own, len(rows))
        spots = rows.take(np.repeat(np.arange(len(rows)), counts)).reset_index(drop=True)
        return spots.assign(share=shares, time=spots["start"] + shares * spots["length"])

    def values(self, spots: pd.DataFrame, left_out: LeftOut) -> pd.DataFrame:
        """Return the values of the spots that can be measured, indexed by their places."""
        raise NotImplementedError

    def compute(self, rows: pd.DataFrame, left_out: LeftOut) -> pa.Table:
        spots, faults = self.spots(rows), LeftOut()
        values = self.values(spots, faults)
        # A token is left out only if none of its spots can be measured.
        ids = spots["id"][spots["id"].isin(spots["id"][values.index])]
        left_out.update(faults.once_each(but=ids))

        values, firsts = values.reindex(ids.index), np.flatnonzero(~ids.duplicated())
        columns = {"id": pa.array(ids.iloc[firsts])}
        for name, column in values.items():
            if self.is_track:
                offsets = np.append(firsts, len(ids))
                columns[self._path(name)] = pa.ListArray.from_arrays(offsets, column.astype("f4"))
            else:
                columns[self._path(name)] = pa.array(column, from_pandas=True)
        return pa.table(columns)

    def _path(self, name: object) -> str:
        return f"{self.prefix + '.' if self.prefix else ''}{name}{TRACK * self.is_track}"


@dataclass(kw_only=True)
class Windowed(Sampled):
    """One that is given samples: those of the whole window, or `width` seconds around a time."""

    width: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.is_over_window:
            self.width = 0.025 if self.width is None else self.width
            check_between(self.width, 0.001, 1, "`width`, in seconds,")

    def describe_times(self) -> str:
        around = "" if self.is_over_window or not self.width else f"over {1000 * self.width:g} ms "
        return around + super().describe_times()

    def windows(self, spots: pd.DataFrame) -> pd.DataFrame:
        if self.is_over_window or not self.width:
            return spots
        return spots.assign(start=spots["time"] - self.width / 2, length=self.width)
