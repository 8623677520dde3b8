"""What every measure needs to know before it starts: the audio, its rate, and the windows."""

from __future__ import annotations

import logging
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from graphphon.acoustics.audio import Audio
from graphphon.acoustics.excitation import check_sample_rate
from graphphon.corpus.measures.measure import LeftOut
from graphphon.errors import AnalysisError, InputError, counted

if TYPE_CHECKING:
    from graphphon.corpus.selection import Selection

log = logging.getLogger(__name__)

Window = str | tuple[str, str]
"""`auto`, `burst`, `middle`, or expressions for a start and an end."""

NO_BURST = "with no burst landmark (import bursts with --vot-tier or a table's column AC)"
_BEFORE_BURST, _BURST_WINDOW = 0.005, 0.025
_LONGEST_WINDOW = 10.0


def audio_rows(
    selection: Selection, left_out: LeftOut, *columns: str, of: str = ""
) -> pd.DataFrame:
    """Return id, audio, sample_rate, channel and some columns, for the nodes that have audio."""
    own = (f"{of}recording.audio AS audio", f"{of}recording.sample_rate AS sample_rate")
    rows = selection.rows("id", *own, f"{of}channel AS channel", *columns)
    if rows.empty:
        raise selection.empty_error()
    silent = rows["audio"].isna()
    left_out.add("with no audio (name its folder with `import --audio`)", rows["id"][silent])
    rows = rows[~silent].reset_index(drop=True)

    snapshot = selection.corpus.store.snapshot()
    codes, stored = pd.factorize(rows["audio"])
    rows["audio"] = pd.array([snapshot.resolve(path) for path in stored.tolist()], "str").take(
        codes
    )
    rows["channel"] = rows["channel"].fillna(0).astype(np.int64)
    rows["sample_rate"] = rows["sample_rate"].astype(float)
    for path, places in rows[rows["sample_rate"].isna()].groupby("audio").groups.items():
        with suppress(InputError), Audio(path) as audio:  # it was not there at import
            rows.loc[places, "sample_rate"] = audio.header.sample_rate
    return rows


def window_rows(selection: Selection, window: Window, left_out: LeftOut) -> pd.DataFrame:
    """Return the audio rows with each token's window, as `start` and `length` in seconds."""
    if window in ("auto", "burst", "middle"):
        rows = audio_rows(selection, left_out, "AC, start_time, end_time, phone.manner AS manner")
        manner = rows.pop("manner")
        burst, begin, end = (
            rows.pop(name).astype(float) for name in ("AC", "start_time", "end_time")
        )
        in_middle = (
            (manner == "fricative") if window == "auto" else np.full(len(rows), window == "middle")
        )
        rows["start"] = np.where(in_middle, begin + (end - begin) / 4, burst - _BEFORE_BURST)
        rows["length"] = np.where(in_middle, (end - begin) / 2, _BURST_WINDOW)
        left_out.add(NO_BURST, rows["id"][rows["start"].isna() & ~in_middle])
        left_out.add("with no start and end times", rows["id"][rows["start"].isna() & in_middle])
    elif isinstance(window, str) or len(window) != 2:
        raise AnalysisError(
            f"there is no window {window!r}. Choose auto, burst or middle, or give a start and an "
            "end such as 'AC - 0.005, AC + 0.02'."
        )
    else:
        edges = f"({window[0]})::DOUBLE AS start", f"({window[1]})::DOUBLE AS stop"
        selection.where("false").arrow(*edges)  # a path that is never filled is an error
        rows = audio_rows(selection, left_out, *edges)
        rows["length"] = rows.pop("stop") - rows["start"]
        rows["start"] = rows["start"].where(rows["length"].between(0, _LONGEST_WINDOW))
        reason = f"whose window is missing, backwards or over {_LONGEST_WINDOW:g} s"
        left_out.add(reason, rows["id"][rows["start"].isna()])
    return rows[rows["start"].notna()].round({"start": 9, "length": 9})


def analysis_rate(rates: pd.Series, given: int | None) -> int | None:
    """Return the rate given, or else the lowest. Audio is never upsampled."""
    if given is not None:
        check_sample_rate(given)
    if rates.isna().all():
        return given
    lowest = int(rates.min())
    if given is None and rates.max() > lowest:
        log.warning("Sample rates differ, so all audio is analysed at the lowest: %d Hz.", lowest)
    if given is not None and given > lowest:
        raise AnalysisError(
            f"{counted(int((rates < given).sum()), 'token')} cannot be analysed at {given} Hz, "
            f"as their audio has a lower rate. Measure or fit again at {lowest} Hz "
            f"(--sample-rate {lowest})."
        )
    return int(given or lowest)
