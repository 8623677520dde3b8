"""What a measure is, and what measuring reports."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, ClassVar, Self

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa

from graphphon.errors import counted, listing
from graphphon.store.ids import Ids
from graphphon.store.manifest import Side

if TYPE_CHECKING:
    from graphphon.corpus.selection import Selection


@dataclass
class LeftOut:
    """The ids that an analysis could not use, by the reason, with the audio files concerned."""

    ids: dict[str, list[int]] = field(default_factory=dict)
    files: dict[str, list[str]] = field(default_factory=dict)

    def add(self, reason: str, ids: Any, file: str | None = None) -> None:
        if len(ids):
            self.ids.setdefault(reason, []).extend(np.asarray(ids).tolist())
            self.files.setdefault(reason, []).extend([file] if file else [])

    def update(self, other: LeftOut) -> None:
        for reason, ids in other.ids.items():
            self.add(reason, ids)
            self.files[reason] += other.files[reason]

    def once_each(self, but: Iterable[int] = ()) -> LeftOut:
        """Return these with each id under its first reason alone, and without some."""
        once, seen = LeftOut(), set(but)
        for reason, ids in self.ids.items():
            if fresh := sorted(set(ids) - seen):
                once.ids[reason], once.files[reason] = fresh, self.files[reason]
                seen.update(fresh)
        return once

    def all_ids(self) -> list[int]:
        return [key for ids in self.ids.values() for key in ids]

    def __len__(self) -> int:
        return sum(map(len, self.ids.values()))

    def __str__(self) -> str:
        lines = []
        for reason, ids in self.ids.items():
            files = listing(dict.fromkeys(self.files[reason]), most=2)
            lines.append(f"  {len(ids):,} {reason}{f': {files}' if files else '.'}")
        return "\n".join(lines)


@dataclass(frozen=True)
class Measured:
    """How many nodes were measured now, were measured before, and could not be."""

    measure: Measure
    computed: int
    reused: int
    left_out: LeftOut

    @property
    def paths(self) -> list[str]:
        """The paths that show the values, where the measure alone decides them."""
        return self.measure.paths

    def __repr__(self) -> str:
        noun = self.measure.node.lower()
        parts = [f"measured on {counted(self.computed, noun)}"] * bool(self.computed)
        parts += [f"already stored for {counted(self.reused, noun)}"] * bool(self.reused)
        rate = self.measure.parameters.get("sample_rate")
        what = self.measure.name.capitalize() + (f" at {rate} Hz" if rate else "")
        done = f"{what}: {', '.join(parts)}."
        return (
            f"{done} Left out {len(self.left_out):,}:\n{self.left_out}" if self.left_out else done
        )


@dataclass(kw_only=True)
class Measure:
    """Its fields are its parameters, by which its values are kept apart in the store."""

    name: ClassVar[str]
    node: ClassVar[str] = "Token"

    def prepare(self, selection: Selection) -> None:
        """Store whatever else this measure needs."""

    def locate(self, selection: Selection, left_out: LeftOut) -> pd.DataFrame:
        """Return `audio_rows` for the nodes that it can take, with all that says where to measure.

        A stored value holds for as long as its row stays the same.
        """
        raise NotImplementedError

    def settle(self, selection: Selection, rows: pd.DataFrame) -> tuple[Self, pd.DataFrame]:
        """Return the measure with its defaults decided, and the rows with any settings added."""
        return self, rows

    def compute(self, rows: pd.DataFrame, left_out: LeftOut) -> pa.Table:
        """Return `id` and the values for some rows, without touching the store."""
        raise NotImplementedError

    @property
    def paths(self) -> list[str]:
        return [self.name]

    @property
    def parameters(self) -> dict[str, Any]:
        given = {own.name: getattr(self, own.name) for own in fields(self) if own.compare}
        return msgspec.json.decode(
            msgspec.json.encode({name: found for name, found in given.items() if found is not None})
        )

    @property
    def side(self) -> Side:
        return Side(self.node, "measure", self.name, self.parameters)


def row_hashes(rows: pd.DataFrame) -> Ids:
    """Hash what each row's values depend on. 52 bits survive any reader's doubles."""
    relevant = rows.drop(columns=["id", "audio", "sample_rate"], errors="ignore")
    return (pd.util.hash_pandas_object(relevant, index=False).to_numpy() >> 12).astype(np.int64)
