"""Detecting landmarks, and keeping the graph's in step with the measures that find them."""

from __future__ import annotations

import logging
import re

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from graphphon.errors import counted
from graphphon.measures.landmarks import VowelPeak
from graphphon.measures.measure import Measure, Measured
from graphphon.measures.planning import Window
from graphphon.measures.releases import NOT_A_STOP, Releases
from graphphon.measures.run import check_any, run_measure
from graphphon.provenance.audio import accept_changed_audio
from graphphon.provenance.refreshing import refresh, withdraw_landmarks
from graphphon.query.nodes import NodeSet
from graphphon.schema.frames import to_arrow
from graphphon.store.ids import Ids, among
from graphphon.store.matching import matched_ids
from graphphon.store.snapshot import Snapshot

log = logging.getLogger(__name__)

FINDS = {Releases.name: ["AC", "A"], VowelPeak.name: ["V"]}


def detect_landmarks(tokens: NodeSet) -> Measured:
    """Give each released stop before a vowel its AC, A and V, beside any annotated ones."""
    with tokens.store.atomic():
        report, examined, released = _find_releases(tokens)
        check_any(tokens, examined, report.left_out)
        find_vowel_peaks(tokens.with_ids(released))
    others = len(report.left_out.ids.pop(NOT_A_STOP, []))
    log.info(
        "Landmarks on %s before a vowel.%s",
        counted(len(released), "stop"),
        f" Passed over {counted(others, 'other token')}." if others else "",
    )
    if report.left_out:
        log.warning("Left out %s:\n%s", counted(len(report.left_out), "token"), report.left_out)
    return report


def detect_missing(tokens: NodeSet, *kinds: str) -> None:
    """Detect the releases of the stops that lack any of these landmarks, and say so."""
    store = tokens.store
    if not kinds or not store.snapshot().is_filled("Recording", "audio"):
        return
    accept_changed_audio(store)
    rows = tokens.rows("id, phone.manner AS manner", *kinds)
    may_be_stop = rows["manner"].isna() | (rows["manner"] == "stop")
    if len(lacking := rows["id"][may_be_stop & rows[list(kinds)].isna().any(axis=1)]):
        report, _, released = _find_releases(tokens.with_ids(lacking))
        if report.computed and len(released):
            log.warning("Detected landmarks for %s that had none.", counted(len(released), "stop"))


def detect_for_window(tokens: NodeSet, window: Window) -> None:
    words = {"AC"} if window in ("auto", "burst") else set(re.findall(r"\w+", str(window).upper()))
    detect_missing(tokens, *(kind for kind in ("AC", "A") if words & {kind, "V", "VOT"}))
    if "V" in words:
        find_vowel_peaks(tokens)


def find_vowel_peaks(tokens: NodeSet, *, quiet: bool = True) -> None:
    found = run_measure(tokens, VowelPeak(), quiet=quiet)[1]
    publish_landmarks(tokens, VowelPeak(), found)


def publish_landmarks(tokens: NodeSet, measure: Measure, ids: Ids) -> pd.DataFrame:
    """Make a Landmark of each `_<kind>` that the measure holds. Annotated ones are not touched."""
    new, old = _found_and_published(tokens.store.snapshot(), measure, ids)
    keys = ["token_id", "kind", "time", "confidence"]
    if len(new) == old["time"].count() and (matched_ids(new, old, keys) >= 0).all():
        return new
    with tokens.store.transaction() as change:
        new, old = _found_and_published(change, measure, ids)
        kept = matched_ids(new, old, ["token_id", "kind"])
        withdraw_landmarks(change, np.setdiff1d(old["id"], kept))
        change.delete("Landmark", "id", kept[kept >= 0])
        kept[kept < 0] = change.new_ids(int((kept < 0).sum()))
        change.append("Landmark", to_arrow(new.assign(id=kept, source="detected")))
        change.describe(f"Detected {counted(len(new), 'landmark')}.")
        refresh(tokens.database)
    return new


def _found_and_published(
    snapshot: Snapshot, measure: Measure, tokens: Ids
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the landmarks that the measure holds for some tokens, and those that the graph has."""
    kinds = FINDS[measure.name]
    found = snapshot.read(snapshot.side(measure.side), where=among("id", tokens)).to_pandas()
    new = pd.concat(
        found.reindex(columns=["id", f"_{kind}", f"_{kind}_confidence"])
        .set_axis(["token_id", "time", "confidence"], axis=1)
        .assign(kind=kind)
        for kind in kinds
    ).dropna()
    ours = among("token_id", tokens) & (pc.field("source") == "detected")
    columns = ["id", "token_id", "kind", "time", "confidence"]
    return new, snapshot.read("Landmark", columns, ours & pc.field("kind").isin(kinds)).to_pandas()


def _find_releases(tokens: NodeSet) -> tuple[Measured, Ids, Ids]:
    report, examined = run_measure(tokens, Releases(), quiet=True)
    found = publish_landmarks(tokens, Releases(), examined)
    released = found["token_id"].unique().astype("int64")
    report.left_out.add("with no release", examined[~pd.Index(examined).isin(released)])
    return report, examined, released
