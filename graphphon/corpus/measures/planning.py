"""What every measure needs to know before it starts: the audio, its rate, and the windows."""

from __future__ import annotations

import logging
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from graphphon.acoustics.excitation import check_sample_rate
from graphphon.corpus.measures.measure import LeftOut
from graphphon.errors import AnalysisError, counted

if TYPE_CHECKING:
    from graphphon.corpus.selection import Selection

log = logging.getLogger(__name__)

Window = str | tuple[str, str]
"""`auto`, `burst`, `middle`, `whole`, or expressions for a start and an end."""

NO_BURST = "with no burst landmark (only stops released into a vowel are detected)"
NO_TIMES = "with no start and end times"
BEFORE_BURST, BURST_WINDOW = 0.005, 0.025
_LONGEST_WINDOW = 10.0


def audio_rows(
    selection: Selection, left_out: LeftOut, *columns: str, of: str = ""
) -> pd.DataFrame:
    """Return id, audio, sample_rate, channel and some columns, for the nodes that have audio."""
    rows = selection.rows("id", f"{of}recording.id AS audio", f"{of}channel AS channel", *columns)
    snapshot = selection.corpus.store.snapshot()
    recordings = snapshot.read("Recording", ["id", "audio", "sample_rate"]).to_pandas()
    recordings = recordings[recordings["id"].isin(rows["audio"])].dropna(subset="audio")
    silent = ~rows["audio"].isin(recordings["id"])
    left_out.add("with no audio (name its folder with `import --audio`)", rows["id"][silent])
    rows = rows[~silent].reset_index(drop=True)

    places = pd.Index(recordings["id"]).get_indexer(rows["audio"])
    paths = pd.Categorical([snapshot.resolve(path) for path in recordings["audio"].tolist()])
    return rows.assign(
        audio=paths.take(places),
        channel=rows["channel"].fillna(0).astype(np.int64),
        sample_rate=recordings["sample_rate"].to_numpy(float)[places],
    )


def window_rows(selection: Selection, window: Window, left_out: LeftOut) -> pd.DataFrame:
    """Return the audio rows with each token's window, as `start` and `length` in seconds."""
    window = ("start_time", "end_time") if window == "whole" else window
    if window in ("auto", "burst", "middle"):
        rows = audio_rows(selection, left_out, "AC, start_time, end_time, phone.manner AS manner")
        manner = rows.pop("manner")
        burst, begin, end = (
            rows.pop(name).astype(float) for name in ("AC", "start_time", "end_time")
        )
        in_middle = (
            (manner == "fricative") if window == "auto" else np.full(len(rows), window == "middle")
        )
        rows["start"] = np.where(in_middle, begin + (end - begin) / 4, burst - BEFORE_BURST)
        rows["length"] = np.where(in_middle, (end - begin) / 2, BURST_WINDOW)
        left_out.add(NO_BURST, rows["id"][rows["start"].isna() & ~in_middle])
        left_out.add(NO_TIMES, rows["id"][rows["start"].isna() & in_middle])
    elif isinstance(window, str) or len(window) != 2:
        raise AnalysisError(
            f"there is no window {window!r}. Choose auto, burst, middle or whole, or give a start "
            "and an end such as 'AC - 0.005, AC + 0.02'."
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
