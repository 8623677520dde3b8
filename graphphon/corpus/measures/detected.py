"""Detecting landmarks, and keeping the graph's in step with the measures that find them."""

from __future__ import annotations

import logging
import re
from typing import TYPE_CHECKING

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from graphphon.corpus.importing.edit import matched_ids
from graphphon.corpus.measures.landmarks import VowelPeak
from graphphon.corpus.measures.measure import Measure, Measured
from graphphon.corpus.measures.planning import Window
from graphphon.corpus.measures.releases import NOT_A_STOP, Releases
from graphphon.corpus.measures.run import check_any, run_measure
from graphphon.corpus.upkeep.audio import take_in_changed_audio
from graphphon.errors import counted
from graphphon.store.ids import Ids, among
from graphphon.store.snapshot import Snapshot
from graphphon.store.store import Store

if TYPE_CHECKING:
    from graphphon.corpus.selection import Selection

log = logging.getLogger(__name__)

FINDS = {Releases.name: ["AC", "A"], VowelPeak.name: ["V"]}


def detect_landmarks(tokens: Selection) -> Measured:
    """Give each released stop before a vowel its AC, A and V, beside any annotated ones."""
    with tokens.corpus.store.atomic():
        report, examined, released = _find_releases(tokens)
        check_any(tokens, examined, report.left_out)
        find_vowel_peaks(tokens.corpus.tokens("id IN $ids", ids=released))
    others = len(report.left_out.ids.pop(NOT_A_STOP, []))
    log.info(
        "Landmarks on %s before a vowel.%s",
        counted(len(released), "stop"),
        f" Passed over {counted(others, 'other token')}." if others else "",
    )
    if report.left_out:
        log.warning("Left out %s:\n%s", counted(len(report.left_out), "token"), report.left_out)
    return report


def detect_missing(tokens: Selection, *kinds: str) -> None:
    """Detect the releases of the stops that lack any of these landmarks, and say so."""
    store = tokens.corpus.store
    if not kinds or not store.snapshot().is_filled("Recording", "audio"):
        return
    take_in_changed_audio(store)
    rows = tokens.rows("id, phone.manner AS manner", *kinds)
    may_be_stop = rows["manner"].isna() | (rows["manner"] == "stop")
    if len(lacking := rows["id"][may_be_stop & rows[list(kinds)].isna().any(axis=1)]):
        report, _, released = _find_releases(tokens.corpus.tokens("id IN $ids", ids=lacking))
        if report.computed and len(released):
            log.warning("Detected landmarks for %s that had none.", counted(len(released), "stop"))


def detect_for_window(tokens: Selection, window: Window) -> None:
    words = {"AC"} if window in ("auto", "burst") else set(re.findall(r"\w+", str(window).upper()))
    detect_missing(tokens, *(kind for kind in ("AC", "A") if words & {kind, "V", "VOT"}))
    if "V" in words:
        find_vowel_peaks(tokens)


def find_vowel_peaks(tokens: Selection, *, quiet: bool = True) -> None:
    found = run_measure(tokens, VowelPeak(), quiet=quiet)[1]
    publish_landmarks(tokens.corpus.store, VowelPeak(), found)


def publish_landmarks(store: Store, measure: Measure, tokens: Ids) -> pd.DataFrame:
    """Make a Landmark of each `_<kind>` that the measure holds. Annotated ones are not touched."""
    new, fresh, outdated = _differences(store.snapshot(), measure, tokens)
    if len(fresh) or len(outdated):
        with store.transaction() as change:
            new, fresh, outdated = _differences(change, measure, tokens)
            change.delete_nodes("Landmark", outdated)
            rows = fresh.assign(id=change.new_ids(len(fresh)), source="detected")
            change.append("Landmark", pa.Table.from_pandas(rows, preserve_index=False))
    return new


def _differences(
    snapshot: Snapshot, measure: Measure, tokens: Ids
) -> tuple[pd.DataFrame, pd.DataFrame, pd.Series]:
    """Return the measure's landmarks, those that the graph lacks, and ids that it must lose."""
    kinds, keys = FINDS[measure.name], ["token_id", "kind", "time"]
    found = snapshot.read(snapshot.side(measure.side), where=among("id", tokens)).to_pandas()
    new = pd.concat(
        found.reindex(columns=["id", f"_{kind}", f"_{kind}_confidence"])
        .set_axis(["token_id", "time", "confidence"], axis=1)
        .assign(kind=kind)
        for kind in kinds
    ).dropna()
    ours = among("token_id", tokens) & (pc.field("source") == "detected")
    old = snapshot.read("Landmark", ["id", *keys], ours & pc.field("kind").isin(kinds)).to_pandas()
    matched = matched_ids(new, old, keys)
    return new, new[matched < 0], old["id"][~old["id"].isin(matched)]


def _find_releases(tokens: Selection) -> tuple[Measured, Ids, Ids]:
    report, examined = run_measure(tokens, Releases(), quiet=True)
    found = publish_landmarks(tokens.corpus.store, Releases(), examined)
    released = found["token_id"].unique().astype("int64")
    report.left_out.add("with no release", examined[~pd.Index(examined).isin(released)])
    return report, examined, released
