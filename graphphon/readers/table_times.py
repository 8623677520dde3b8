"""A token table's times: in seconds, and checked for the usual slips."""

from collections.abc import Mapping

import pandas as pd

from graphphon.errors import InputError
from graphphon.readers.cells import Cells
from graphphon.readers.recording import Sound
from graphphon.readers.values import reject
from graphphon.schema import LANDMARK_KINDS

_PER_SECOND = {"s": 1, "ms": 1000}
_INSTANTS = ["start_time", "end_time", *LANDMARK_KINDS]
_LONGEST = {"duration": 10.0, "vot": 1.5}  # seconds: far beyond any phone's
_FARTHEST_LANDMARK = 3.0
_UNIT = "Times may be in milliseconds or samples; give seconds, or --time-unit ms"


def in_seconds(
    rows: pd.DataFrame, cells: Cells, sounds: Mapping[str, Sound], unit: str
) -> pd.DataFrame:
    """Return the rows with times in seconds and with `duration` filled."""
    if unit not in _PER_SECOND:
        raise InputError(f"--time-unit must be s or ms, not {unit!r}.")
    timed = rows.columns.intersection([*_INSTANTS, *_LONGEST, "gap_before", "gap_after"])
    rows = rows.assign(**{name: rows[name] / _PER_SECOND[unit] for name in timed})
    times = rows.reindex(columns=[*_INSTANTS, *_LONGEST])

    span = (times["end_time"] - times["start_time"]).round(9)
    reject(cells, "end_time", span < 0, "is before the row's start_time. Are the two swapped?")
    reject(cells, "end_time", span > _LONGEST["duration"], f"makes too long a token. {_UNIT}")
    for name, longest in _LONGEST.items():
        advice = f"is too long. {_UNIT}, or keep it apart with --column {name}={name}_ms"
        reject(cells, name, times[name].abs() > longest, advice)
    anchor = times[_INSTANTS].bfill(axis=1)["start_time"]
    for kind in LANDMARK_KINDS:
        outside = (times[kind] - anchor).abs() > _FARTHEST_LANDMARK + span.fillna(0)
        advice = f"is far from the row's other times. All count from the recording's start. {_UNIT}"
        reject(cells, kind, outside, advice)
    if sounds:
        lengths = rows["audio"].map({p: s.header.duration for p, s in sounds.items() if s.header})
        far = anchor > 10 * lengths + 1
        if far.sum() > lengths.notna().sum() / 2:
            first = next(name for name in _INSTANTS if name in rows)
            reject(cells, first, far, f"is far past the end of its audio. {_UNIT}")
    return rows.assign(duration=times["duration"].fillna(span))
