"""From tiers of burst and VOT marks to landmarks on tokens."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from graphphon.enrich.runs import keyed, lookup, per_label
from graphphon.enrich.speech import midpoints

_TIMES = ("start_time", "end_time")
_REACH = 0.05  # seconds by which an aligner's boundary may miss a mark


def landmarks_from_marks(
    marks: pd.DataFrame, phones: pd.DataFrame, is_stop: NDArray[np.bool_], *, prevoiced: str
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return landmarks (`token`, a row of `phones`; `kind`; `time`), and the marks left over.

    A mark goes to the stop that it overlaps most or nearly touches, or else to the phone that it
    lies in. A VOT interval runs from AC to A, or from A to AC if its label marks prevoicing.
    """
    marks = marks.reset_index(drop=True)
    streams = phones[["source_id", "talker_id", "stream"]].drop_duplicates("stream")
    tries = marks.reset_index(names="mark").merge(streams, on="source_id", suffixes=("", "_2"))
    tries = tries[(tries["talker_id"] < 0) | (tries["talker_id"] == tries["talker_id_2"])]
    at_stops = _overlaps(tries, phones, np.flatnonzero(is_stop)).query(f"overlap > {-_REACH}")
    at_any = _overlaps(tries, phones, np.arange(len(phones))).query("overlap >= 0")
    best = pd.concat([at_stops, at_any]).drop_duplicates("mark")

    placed = marks.assign(token=best.set_index("mark")["token"]).loc[best["mark"]]
    placed = placed.drop_duplicates(["token", "role"])
    is_vot = (placed["role"] == "vot").to_numpy()
    reverse = is_vot & _is_prevoiced(placed, prevoiced)
    starts, ends, token = (placed[name].to_numpy() for name in (*_TIMES, "token"))
    bursts = pd.DataFrame({"token": token, "kind": "AC", "time": np.where(reverse, ends, starts)})
    onsets = pd.DataFrame({"token": token, "kind": "A", "time": np.where(reverse, starts, ends)})
    # A mark on a burst tier outranks the end of a VOT interval.
    landmarks = pd.concat([bursts[~is_vot], bursts[is_vot], onsets[is_vot]])
    landmarks = landmarks.drop_duplicates(["token", "kind"]).astype({"token": np.intp})
    return landmarks.sort_values("token", kind="stable"), marks.drop(placed.index)


def _is_prevoiced(marks: pd.DataFrame, prevoiced: str) -> NDArray[np.bool_]:
    """Say which labels mark prevoicing, as `neg`, AutoVOT's `neg 0.8` and Dr.VOT's `NEG_VOT` do.

    So does the VOT itself with a minus sign. Any other negative number is AutoVOT's confidence.
    """
    signs = {label.strip().casefold() for label in prevoiced.split(",")}

    def has_sign(label: str) -> bool:
        text = label.strip().casefold()
        return text in signs or re.split(r"[ _]|ative", text)[0] in signs

    def as_number(label: str) -> float:
        return float(label) if re.fullmatch(r"\s*-\d*\.?\d+\s*", label) else np.nan

    value = per_label(marks["label"], as_number, float)
    milliseconds = (marks["end_time"] - marks["start_time"]).to_numpy() * 1000
    is_own_vot = (abs(value + milliseconds) <= 1) | (abs(value * 1000 + milliseconds) <= 1)
    return per_label(marks["label"], has_sign, bool) | is_own_vot


def _overlaps(tries: pd.DataFrame, phones: pd.DataFrame, rows: NDArray[np.intp]) -> pd.DataFrame:
    """Return each mark's overlap with the candidates on either side, best first. Gaps are < 0."""
    candidates, stream = phones.iloc[rows], tries["stream"].to_numpy()
    keys = keyed(candidates["stream"].to_numpy(), midpoints(candidates))
    following = np.searchsorted(keys, keyed(stream, midpoints(tries)))
    sides = []
    for side in (np.where(following < len(rows), following, -1), following - 1):
        start, end = (lookup(candidates[name].to_numpy(), side) for name in _TIMES)
        overlap = np.minimum(end, tries["end_time"]) - np.maximum(start, tries["start_time"])
        found = pd.DataFrame(
            {"mark": tries["mark"], "token": lookup(rows, side), "overlap": overlap}
        )
        sides.append(found[lookup(candidates["stream"].to_numpy(), side) == stream])
    return pd.concat(sides).sort_values("overlap", ascending=False, kind="stable")
