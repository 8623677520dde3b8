"""Reading back a TextGrid that graphphon exported: where each landmark was, and where it is."""

import re
from collections import defaultdict

import numpy as np
import pandas as pd

from graphphon.errors import InputError
from graphphon.export.textgrid import EXPORTED
from graphphon.readers.tier import Tier
from graphphon.schema import LANDMARK_KINDS

SAME_TIME = 2e-6

_RECORD_TIER = re.compile(rf"(.*) - {EXPORTED}(?: \d+)?", re.DOTALL)
_RECORD = re.compile(
    r"id=(\d{1,16})"
    + "".join(rf"(?: {kind}=(-?\d+\.\d+))?" for kind in LANDMARK_KINDS)
    + r"(?: commit=(\d{1,12}))?"
)
_REACH = {"AC": 0.15, "A": 0.25, "V": 0.5}  # seconds from its token, or from where it was


def landmarks_in(tiers: list[Tier]) -> pd.DataFrame:
    """Return a row for each token and kind of landmark.

    It has the `token_id`, `talker`, `start` and `end`, the `commit` that was exported, the `kind`,
    the time that it `was` exported at, and its `time` now. A time is NaN where there is no point.
    """
    records = defaultdict(list)
    for tier in tiers:
        if named := _RECORD_TIER.fullmatch(tier.name):
            for start, end, label in zip(tier.starts, tier.ends, tier.labels, strict=True):
                if record := _RECORD.fullmatch(label):
                    records[named[1]].append((start, end, *record.groups()))
                elif label:
                    raise InputError(f"its tier {tier.name!r} was edited at {start:.3f} s.")
    if not records:
        raise InputError(f"it has no tier {EXPORTED!r}, so `graphphon export` did not write it.")

    points = {tier.name: tier.starts for tier in tiers if tier.is_points}
    found = []
    for talker, rows in records.items():
        columns = ["start", "end", "token_id", *LANDMARK_KINDS, "commit"]
        tokens = pd.DataFrame(rows, columns=columns).astype(float).astype({"token_id": np.int64})
        for kind in LANDMARK_KINDS:
            if (name := f"{talker} - {kind}") not in points:
                raise InputError(f"its point tier {name!r} is missing or renamed.")
            times = {"was": tokens[kind], "time": _times_now(tokens, kind, points[name])}
            found.append(
                tokens.drop(columns=[*LANDMARK_KINDS]).assign(talker=talker, kind=kind, **times)
            )
    return pd.concat(found)


def _times_now(tokens: pd.DataFrame, kind: str, points: np.ndarray) -> np.ndarray:
    """Give each point that was not exported to the nearest token that has lost or lacks one."""
    was = tokens[kind].to_numpy()
    is_intact, is_known = _near_any(was, points), _near_any(points, was[~np.isnan(was)])
    free, times = np.flatnonzero(~is_intact), np.where(is_intact, was, np.nan)
    starts = np.fmin(tokens["start"].to_numpy(), was)
    ends = np.fmax(tokens["end"].to_numpy(), was)
    for time in points[~is_known].tolist():
        distances = np.maximum(starts[free] - time, time - ends[free])
        is_near = len(free) and distances.min() <= _REACH[kind]
        if not is_near or not np.isnan(times[free[distances.argmin()]]):
            raise InputError(
                f"the {kind} at {time:.3f} s is a token's second, or is near no selected token."
            )
        times[free[distances.argmin()]] = time
    return times


def _near_any(times: np.ndarray, others: np.ndarray) -> np.ndarray:
    others = np.sort(others)
    return np.searchsorted(others, times - SAME_TIME) < np.searchsorted(others, times + SAME_TIME)
