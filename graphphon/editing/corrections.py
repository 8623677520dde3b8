"""Bringing back landmarks that were corrected in exported TextGrids."""

import logging
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from xxhash import xxh3_64_hexdigest

from graphphon.editing.exported_grids import SAME_TIME, landmarks_in
from graphphon.editing.importing.catalog import Catalog
from graphphon.errors import InputError, counted, listing
from graphphon.measures.detected import follow_corrections
from graphphon.query.nodes import NodeSet
from graphphon.readers.files import read_bytes, split_name, walk
from graphphon.readers.textgrid import parse_textgrid
from graphphon.schema.frames import to_arrow
from graphphon.store.transaction import Transaction

log = logging.getLogger(__name__)

_KEY = ["token_id", "kind"]
_FURTHEST_SHIFT = 0.25  # seconds that a token's start may have moved since its export


def correct_landmarks(tokens: NodeSet, source: Path) -> None:
    """Take in what the user changed in some grids, except where a later correction stands."""
    paths = list(walk(str(source))) if source.is_dir() else [str(source)]
    grids = [path for path in paths if split_name(path)[2] == "textgrid"]
    if not paths:
        log.warning("%s is empty, so there is nothing to correct.", source)
        return
    if not grids or not source.exists():
        raise InputError(f"{source} holds no TextGrids. Name those that `export` wrote.")
    catalog = Catalog(tokens.store.snapshot())
    points = pd.concat([_points_of(path, catalog) for path in grids], ignore_index=True)

    with tokens.store.transaction() as change:
        points = points.merge(_corrections(change), how="left", on=_KEY)
        is_corrected = points["id"].notna()
        is_own = _is_same_grid(points["corrected_in"], points["grid"])
        # A point that is where it was exported means something only in the grid that moved it.
        is_edited = is_own | ~_is_same(points["time"], points["was"])
        is_news = is_edited & ~(is_corrected & _is_same(points["time"], points["corrected"]))
        has_seen_it = _is_same(points["was"], points["corrected"]) & ~(
            points["corrected_at"] > points["commit"]
        )
        is_overtaken = is_corrected & ~is_own & ~has_seen_it

        changes = points[is_news & ~is_overtaken].drop_duplicates([*_KEY, "time"])
        if len(twice := changes[changes.duplicated(_KEY)]):
            path, kind = twice.iloc[0][["path", "kind"]]
            raise InputError(f"{path} and another file put one {kind} in two places.")
        _check_tokens(tokens, changes)
        write_corrections(change, changes)
        done = _in_words(changes)
        change.describe(f"Corrected landmarks from {source.name}: {done}.")
        if len(changes):
            follow_corrections(tokens.with_ids(changes["token_id"].unique()))

    log.info("%s: %s.", counted(len(grids), "TextGrid"), done)
    _warn_of(changes[_is_same(changes["time"], changes["was"])], "Put {} back as exported: {}.")
    _warn_of(
        points[is_news & is_overtaken],
        "Kept the later correction of {}: {}. To change it, export again.",
    )


def _warn_of(points: pd.DataFrame, message: str) -> None:
    if len(points):
        places = (f"{row.kind} at {row.start:.3f} s in {row.path}" for row in points.itertuples())
        log.warning("%s", message.format(counted(len(points), "landmark"), listing(places)))


def write_corrections(change: Transaction, changes: pd.DataFrame) -> None:
    """Store each row's `time` as the user's own, under the `id` of any earlier correction."""
    ids = changes["id"].fillna(-1).to_numpy(np.int64, copy=True)
    change.delete("Landmark", "id", ids[ids >= 0])
    ids[ids < 0] = change.new_ids(int((ids < 0).sum()))
    rows = changes[[*_KEY, "time"]].assign(
        id=ids,
        source="annotated",
        confidence=1.0,
        corrected_at=change.manifest.commit + 1,
        corrected_in=changes["grid"],
    )
    if len(rows):
        change.append("Landmark", to_arrow(rows))


def _points_of(path: str, catalog: Catalog) -> pd.DataFrame:
    try:
        points = landmarks_in(parse_textgrid(read_bytes(path)).tiers)
    except InputError as error:
        raise InputError(f"{path}: {error} Nothing was changed.") from None
    # Two people may each correct a copy of one export, so a grid is known by its place too.
    commit, status = float(points["commit"].max()), os.stat(path)
    place = catalog.relative(os.path.realpath(path))
    inode = (status.st_dev, status.st_ino) if status.st_ino else place
    hashes = (xxh3_64_hexdigest(ascii([name, commit]).encode()) for name in (place, inode))
    return points.assign(path=path, grid="".join(hashes))


def _is_same_grid(first: pd.Series, second: pd.Series) -> pd.Series:
    """A grid that is renamed keeps its inode, and one that is saved anew keeps its place."""
    first, second = first.fillna("").astype("str"), second.astype("str")
    return (first.str[:16] == second.str[:16]) | (first.str[16:] == second.str[16:])


def _corrections(change: Transaction) -> pd.DataFrame:
    is_correction = (pc.field("source") == "annotated") & pc.field("source_id").is_null()
    columns = ["id", *_KEY, "time", "corrected_at", "corrected_in"]
    found = change.read("Landmark", columns, is_correction).to_pandas()
    return found.rename(columns={"time": "corrected"})


def _is_same(first: pd.Series, second: pd.Series) -> pd.Series:
    return ((first - second).abs() < SAME_TIME) | (first.isna() & second.isna())


def _in_words(changes: pd.DataFrame) -> str:
    removed = int(changes["time"].isna().sum())
    fates = {"moved or added": len(changes) - removed, "removed": removed}
    parts = [f"{counted(count, 'landmark')} {fate}" for fate, count in fates.items() if count]
    return ", ".join(parts) or "no new corrections"


def _check_tokens(tokens: NodeSet, changes: pd.DataFrame) -> None:
    """An id must still be the token that was exported, and not another store's."""
    if changes.empty:
        return
    now = tokens.with_ids(changes["token_id"].unique()).rows("id, talker, start_time")
    now = now.set_index("id").reindex(changes["token_id"]).set_axis(changes.index)
    is_elsewhere = (now["start_time"].astype(float) - changes["start"]).abs() > _FURTHEST_SHIFT
    if len(lost := changes[(now["talker"] != changes["talker"]) | is_elsewhere]):
        path, start = lost.iloc[0][["path", "start"]]
        raise InputError(
            f"{path}: the token at {start:.3f} s is not in this store. It was exported from "
            "another, or has been realigned since. Nothing was changed."
        )
