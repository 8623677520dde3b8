"""Recognising stored nodes among new rows, so that they keep their ids."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from graphphon.store.ids import Ids

_NEAR = 0.05  # seconds between the midpoints of two short spans that do not overlap


def matched_ids(new: pd.DataFrame, old: pd.DataFrame, keys: Sequence[str]) -> Ids:
    """Return the id of the old row with each new row's keys, or -1. Twins pair off in order."""
    if old.empty or new.empty:
        return np.full(len(new), -1)

    def numbered(rows: pd.DataFrame) -> pd.DataFrame:
        # To the microsecond, since programs write times back with more or fewer digits.
        rows = rows[list(keys)].round(6).reset_index(drop=True)
        rows = rows.astype(dict.fromkeys(rows.select_dtypes("category"), "str"))
        return rows.assign(twin=rows.groupby(list(keys), dropna=False, sort=False).cumcount())

    found = numbered(new).merge(numbered(old).assign(id=old["id"].to_numpy()), how="left")
    return found["id"].fillna(-1).to_numpy(np.int64, copy=True)


def followed_ids(new: pd.DataFrame, old: pd.DataFrame, keys: Sequence[str], matched: Ids) -> Ids:
    """Return `matched` with the rows added whose edges have only moved a little.

    Among the unmatched with the same keys, two are one node if each is the other's nearest, and
    they overlap or nearly do.
    """
    if old.empty or new.empty:
        return matched
    timed = [*keys, "start_time", "end_time"]
    fresh = new[timed].reset_index(drop=True).assign(row=np.arange(len(new)))[matched < 0]
    left = old[[*timed, "id"]][~old["id"].isin(matched)]
    both = pd.concat([fresh, left], ignore_index=True).dropna(subset=["start_time", "end_time"])
    both = both.assign(
        group=both.groupby(list(keys), dropna=False, observed=True).ngroup(),
        middle=(both["start_time"] + both["end_time"]) / 2,
        half=(both["end_time"] - both["start_time"]) / 2,
    ).sort_values("middle")
    fresh = both.dropna(subset="row")[["group", "middle", "half", "row"]]
    left = both.dropna(subset="id")[["group", "middle", "half", "id"]]

    def nearest(rows: pd.DataFrame, others: pd.DataFrame) -> pd.DataFrame:
        others = others.assign(other_middle=others["middle"]).rename(columns={"half": "other_half"})
        pairs = pd.merge_asof(rows, others, on="middle", by="group", direction="nearest")
        reach = (pairs["half"] + pairs["other_half"]).clip(lower=_NEAR)
        return pairs[(pairs["middle"] - pairs["other_middle"]).abs() < reach][["row", "id"]]

    mutual = nearest(fresh, left).merge(nearest(left, fresh)).astype(np.int64)
    matched = matched.copy()
    matched[mutual["row"]] = mutual["id"]
    return matched
