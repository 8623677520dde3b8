"""A selection and its landmarks as TextGrids, to be looked at and corrected in Praat."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd

from graphphon.corpus.selection import Selection
from graphphon.errors import AnalysisError, counted
from graphphon.export.files import file_name, unused_path
from graphphon.export.textgrid import Interval, Point, textgrid_text
from graphphon.schema import LANDMARK_KINDS

log = logging.getLogger(__name__)

_MOST_LAYERS = 10


def write_textgrids(selection: Selection, folder: Path) -> None:
    """Write a grid for each recording: its talkers' words and phones, the selection, landmarks."""
    corpus, spans = selection.corpus, ["start_time", "end_time", "label"]
    own = "recording.id AS recording, talker", *spans
    chosen = selection.tokens().rows(*own, *LANDMARK_KINDS)
    if chosen.empty:
        raise selection.tokens().empty_error()
    recordings = chosen["recording"].unique()
    tiers = {
        name: corpus.nodes(node, "recording.id IN $ids", ids=recordings)
        .rows(*own)
        .groupby(["recording", "talker"])
        for name, node in (("words", "WordToken"), ("phones", "Token"))
    }
    about = (
        corpus.nodes("Recording", "id IN $ids", ids=recordings)
        .rows("id, name, duration")
        .set_index("id")
    )
    for recording, tokens in chosen.groupby("recording"):
        intervals: dict[str, list[Interval]] = {}
        points: dict[str, list[Point]] = {}
        for talker, rows in tokens.groupby("talker"):
            key = recording, talker
            found = {
                name: tier.get_group(key) for name, tier in tiers.items() if key in tier.indices
            }
            for name, tier in (found | {"selected": rows}).items():
                intervals |= _layers(f"{talker} - {name}", tier[spans])
            for kind in (kind for kind in LANDMARK_KINDS if rows[kind].notna().any()):
                points[f"{talker} - {kind}"] = [
                    (time, kind) for time in sorted(set(rows[kind].dropna()))
                ]
        ends = [rows[-1][1] for rows in intervals.values() if rows]
        ends += [marks[-1][0] for marks in points.values()]
        duration = float(np.nanmax([about["duration"][recording], *ends, 0.001]))
        path = unused_path(
            folder.joinpath(*map(file_name, about["name"][recording].split("/"))), ".TextGrid"
        )
        path.write_text(textgrid_text(duration, intervals, points), "utf-8", newline="\n")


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
