"""What a measure is, and what measuring reports."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Self

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa

from graphphon.acoustics.audio import Audio, Samples
from graphphon.errors import InputError, counted, listing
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


@dataclass(frozen=True, kw_only=True)
class Measure:
    """Its fields are its parameters, by which its values are kept apart in the store."""

    name: ClassVar[str]
    node: ClassVar[str] = "Token"
    holds_lock: ClassVar[bool] = False
    """It holds the interpreter's lock, so threads would not help it and processes are used."""

    def plan(self, selection: Selection, left_out: LeftOut) -> tuple[Self, pd.DataFrame]:
        """Return the measure with defaults settled, and a row for each node that it can take.

        Rows have `id`, `audio` and `channel`, and all else that the values depend on.
        """
        raise NotImplementedError

    def compute(self, rows: pd.DataFrame, left_out: LeftOut) -> pa.Table:
        """Return `id` and the values for some planned rows, without touching the store."""
        raise NotImplementedError

    @property
    def parameters(self) -> dict[str, Any]:
        return msgspec.json.decode(msgspec.json.encode(asdict(self)))

    @property
    def side(self) -> Side:
        return Side(self.node, "measure", self.name, self.parameters)


def each_recording(
    rows: pd.DataFrame, left_out: LeftOut
) -> Iterator[tuple[Audio, int, np.ndarray]]:
    """Open each audio file once. Yield it with a channel and the places of that channel's rows."""
    ids, channels = rows["id"].to_numpy(), rows["channel"].to_numpy()
    for path, places in rows.groupby("audio", sort=False).indices.items():
        try:
            audio = Audio(path)
        except InputError as error:
            left_out.add(
                f"whose audio {error} (put it back, or import with --audio)", ids[places], path
            )
            continue
        with audio:
            n_channels = audio.header.n_channels
            for channel in dict.fromkeys(channels[places].tolist()):
                own = places[channels[places] == channel]
                if channel > n_channels or (not channel and n_channels > 1):
                    left_out.add("whose channel is not known (import them again)", ids[own], path)
                else:
                    yield audio, channel or 1, own


def fault_of(samples: Samples | None) -> str | None:
    if samples is None:
        return "whose window lies outside the audio"
    peak = np.abs(samples).max()
    if not np.isfinite(peak):
        return "whose audio is damaged"
    return None if peak else "whose window is digital silence"
