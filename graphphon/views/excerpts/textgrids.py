"""A selection and its landmarks as TextGrids, to be looked at and corrected in Praat."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd

from graphphon.errors import AnalysisError, counted
from graphphon.export.files import file_name, unused_path
from graphphon.export.textgrid import EXPORTED, Interval, Point, textgrid_text
from graphphon.query.nodes import NodeSet
from graphphon.schema import LANDMARK_KINDS

log = logging.getLogger(__name__)

_MOST_LAYERS = 10


def write_textgrids(selection: NodeSet, folder: Path) -> None:
    """Write a grid for each recording: its talkers' words and phones, the selection, landmarks."""
    spans = ["start_time", "end_time", "label"]
    own = "recording.id AS recording, talker", *spans
    chosen = selection.tokens().rows("id", *own, *LANDMARK_KINDS)
    if chosen.empty:
        # A script that exports the doubtful tokens should go on when there are none.
        log.warning("No token matches %s, so the folder is empty.", selection)
        folder.mkdir()
        return
    commit = selection.store.snapshot().manifest.commit
    recordings = chosen["recording"].unique()
    tiers = {
        name: selection.others(node, "recording.id IN $ids", ids=recordings)
        .rows(*own)
        .groupby(["recording", "talker"])
        for name, node in (("words", "WordToken"), ("phones", "Token"))
    }
    about = (
        selection.others("Recording", "id IN $ids", ids=recordings)
        .rows("id, name, duration")
        .set_index("id")
    )
    for recording, tokens in chosen.groupby("recording"):
        intervals: dict[str, list[Interval]] = {}
        records: dict[str, list[Interval]] = {}
        points: dict[str, list[Point]] = {}
        for talker, rows in tokens.groupby("talker"):
            key = recording, talker
            found = {
                name: tier.get_group(key) for name, tier in tiers.items() if key in tier.indices
            }
            for name, tier in (found | {"selected": rows}).items():
                intervals |= _layers(f"{talker} - {name}", tier[spans])
            records |= _layers(f"{talker} - {EXPORTED}", _as_exported(rows, commit))
            for kind in LANDMARK_KINDS:
                points[f"{talker} - {kind}"] = [
                    (time, kind) for time in sorted(set(rows[kind].dropna()))
                ]
        ends = [rows[-1][1] for rows in (intervals | records).values() if rows]
        ends += [marks[-1][0] for marks in points.values() if marks]
        duration = float(np.nanmax([about["duration"][recording], *ends, 0.001]))
        path = unused_path(
            folder.joinpath(*map(file_name, about["name"][recording].split("/"))), ".TextGrid"
        )
        path.write_text(textgrid_text(duration, intervals, points, records), "utf-8", newline="\n")


def _as_exported(tokens: pd.DataFrame, commit: int) -> pd.DataFrame:
    """Return spans labelled like `id=12 AC=0.512 A=0.57 commit=3`. Rows with no times get one."""
    marks = tokens[list(LANDMARK_KINDS)].astype(float)
    labels = "id=" + tokens["id"].astype("str")
    for kind, times in marks.items():
        labels += times.map(f" {kind}={{:.7f}}".format, na_action="ignore").astype("str").fillna("")
    starts = tokens["start_time"].fillna(marks.min(axis=1))
    ends = tokens["end_time"].fillna(marks.max(axis=1) + 0.01)
    return pd.DataFrame(
        {"start_time": starts, "end_time": ends, "label": labels + f" commit={commit}"}
    )


def _layers(name: str, spans: pd.DataFrame) -> dict[str, list[Interval]]:
    """Deal intervals onto as few tiers as they need, since a tier's may not overlap."""
    usable = spans[spans["end_time"] > spans["start_time"].clip(0)].sort_values("start_time")
    if lost := len(spans) - len(usable):
        log.warning(
            "%s: left out %s with no length, as Praat needs.", name, counted(lost, "interval")
        )
    layers: list[list[Interval]] = [[]]
    for start, end, label in usable.astype({"label": "str"}).fillna("?").itertuples(index=False):
        free = (
            layer for layer in layers if not layer or layer[-1][1] <= min(start + 1e-5, end - 1e-9)
        )
        if (layer := next(free, None)) is None:
            layers.append(layer := [])
        layer.append((start, end, label))
        if len(layers) > _MOST_LAYERS:
            raise AnalysisError(
                f"over {_MOST_LAYERS} tokens overlap on {name}, so they make no TextGrid."
            )
    return {
        name + (f" {number + 1}" if number else ""): layer for number, layer in enumerate(layers)
    }
