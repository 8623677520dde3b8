"""Bringing back landmarks that were corrected in exported TextGrids."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from graphphon.corpus.corpus import Corpus
from graphphon.corpus.importing.edit import matched_ids
from graphphon.corpus.upkeep.measures import drop_outdated_measures
from graphphon.corpus.upkeep.results import outdate_results
from graphphon.errors import InputError, counted
from graphphon.export.textgrid import EXPORTED
from graphphon.readers.files import read_bytes, split_name, walk
from graphphon.readers.textgrid import parse_textgrid
from graphphon.readers.tier import Tier
from graphphon.schema import LANDMARK_KINDS

log = logging.getLogger(__name__)

_RECORD_TIER = re.compile(rf"(.*) - {EXPORTED}(?: \d+)?", re.DOTALL)
_RECORD = re.compile(r"id=(\d{1,16})" + "".join(rf"(?: {k}=(-?\d+\.\d+))?" for k in LANDMARK_KINDS))
_SAME = 2e-6
_REACH = {"AC": 0.15, "A": 0.25, "V": 0.5}  # seconds from its token, or from where it was


class _Change(NamedTuple):
    token_id: int
    kind: str
    time: float
    """NaN where the point was removed."""
    talker: str
    start_time: float
    path: str


def correct_landmarks(corpus: Corpus, source: Path) -> None:
    paths = list(walk(str(source))) if source.is_dir() else [str(source)]
    grids = [path for path in paths if split_name(path)[2] == "textgrid"]
    if not grids or not source.exists():
        raise InputError(f"{source} holds no TextGrids. Name those that `export` wrote.")
    found: list[_Change] = []
    for path in grids:
        try:
            found += _changes_in(parse_textgrid(read_bytes(path)).tiers, path)
        except InputError as error:
            raise InputError(f"{path}: {error} Nothing was changed.") from None
    changes = pd.DataFrame(found, columns=_Change._fields)
    changes = changes.drop_duplicates(["token_id", "kind", "time"])
    for twice in changes[changes.duplicated(["token_id", "kind"])].itertuples():
        raise InputError(f"{twice.path} and another file put one {twice.kind} in two places.")

    with corpus.store.transaction() as change:
        _check_tokens(corpus, changes)
        keys = ["token_id", "kind", "time"]
        corrected = (pc.field("source") == "annotated") & pc.field("source_id").is_null()
        old = change.read("Landmark", ["id", *keys], corrected).to_pandas()
        new = changes[keys][matched_ids(changes, old, keys) < 0]
        if len(new):
            replaced = matched_ids(new, old, keys[:2])
            change.delete_nodes("Landmark", replaced[replaced >= 0])
            rows = new.assign(id=change.new_ids(len(new)), source="annotated", confidence=1.0)
            change.append("Landmark", pa.Table.from_pandas(rows, preserve_index=False))
            outdate_results(change, new["token_id"].unique())
            drop_outdated_measures(corpus.store)
    fates = Counter(np.where(new["time"].isna(), "removed", "moved or added").tolist())
    done = ", ".join(f"{counted(count, 'landmark')} {fate}" for fate, count in fates.items())
    log.info("%s: %s.", counted(len(grids), "TextGrid"), done or "no new corrections")


def _changes_in(tiers: list[Tier], path: str) -> Iterator[_Change]:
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
    for talker, rows in records.items():
        tokens = pd.DataFrame(rows, columns=["start", "end", "id", *LANDMARK_KINDS]).astype(float)
        for kind in LANDMARK_KINDS:
            if (name := f"{talker} - {kind}") not in points:
                raise InputError(f"its point tier {name!r} is missing or renamed.")
            for at, time in _moves(tokens, kind, points[name]).items():
                yield _Change(int(tokens["id"][at]), kind, time, talker, tokens["start"][at], path)


def _moves(tokens: pd.DataFrame, kind: str, points: np.ndarray) -> dict[int, float]:
    """Give each point that was not exported to the nearest token that has lost or lacks one."""
    was = tokens[kind].to_numpy()
    is_intact, is_known = _near_any(was, points), _near_any(points, was[~np.isnan(was)])
    free = np.flatnonzero(~is_intact)
    starts, ends = (f(tokens[e], was).to_numpy() for f, e in ((np.fmin, "start"), (np.fmax, "end")))
    moves: dict[int, float] = {}
    for time in points[~is_known].tolist():
        distances = np.maximum(starts[free] - time, time - ends[free])
        if not len(free) or distances.min() > _REACH[kind] or free[distances.argmin()] in moves:
            raise InputError(
                f"the {kind} at {time:.3f} s is a token's second, or is near no selected token."
            )
        moves[free[distances.argmin()]] = time
    return dict.fromkeys(free[~np.isnan(was[free])].tolist(), np.nan) | moves


def _near_any(times: np.ndarray, others: np.ndarray) -> np.ndarray:
    others = np.sort(others)
    return np.searchsorted(others, times - _SAME) < np.searchsorted(others, times + _SAME)


def _check_tokens(corpus: Corpus, changes: pd.DataFrame) -> None:
    """An id must still be the token that was exported, and not another store's."""
    if changes.empty:
        return
    tokens = corpus.tokens("id IN $ids", ids=changes["token_id"].unique())
    now = tokens.rows("id, talker, start_time").set_index("id").reindex(changes["token_id"])
    shifts = np.abs(now["start_time"].to_numpy(float) - changes["start_time"].to_numpy())
    is_other = (now["talker"].to_numpy() != changes["talker"].to_numpy()) | (shifts > 1e-4)
    for lost in changes[is_other].itertuples():
        raise InputError(
            f"{lost.path}: the token at {lost.start_time:.3f} s is not in this store. It was "
            "exported from another, or has been realigned since. Nothing was changed."
        )
