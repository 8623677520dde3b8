"""Judging results of format 1, which have no record of what they read.

That format kept them in step with their windows, but not with their audio or their selections.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from graphphon.provenance.verdict import NONE, Verdict
from graphphon.query.database import Database, Query, scan
from graphphon.query.nodes import NodeSet
from graphphon.store.manifest import File, Result, Side
from graphphon.store.snapshot import Snapshot

if TYPE_CHECKING:
    from graphphon.store.ids import Ids

MISREAD_BY_FORMAT_1 = (".mp3", ".ogg", ".oga", ".opus")
"""Version 0.1.0 took the wrong samples from such files."""


class OldJudge:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._known: dict[tuple[object, ...], Verdict] = {}

    def verdict_on_side(self, snapshot: Snapshot, side: Side) -> Verdict:
        from graphphon.provenance.old_selections import in_changed_groups

        if (key := self._key(snapshot, side.files)) not in self._known:
            self._known[key] = Verdict()  # for a selection that names these very values
            outdated = self._on_doubtful_audio(snapshot, side.node, _ids(snapshot, side.files))
            if side.name == "normalized":
                among, by = side.parameters["among"], side.parameters["by"]
                changed = in_changed_groups(self._tokens, among, _ids(snapshot, side.files), by)
                outdated = np.union1d(outdated, changed)
            self._known[key] = Verdict(rows=outdated)
        return self._known[key]

    def verdict_on_model(self, snapshot: Snapshot, result: Result) -> Verdict:
        from graphphon.provenance.old_selections import recovered_selection

        files = [result.files["tokens"]]
        if (key := self._key(snapshot, files)) not in self._known:
            self._known[key] = Verdict()
            ids, n_left_out = _ids(snapshot, files), result.parameters.get("left_out")
            text = result.derivation.selections[0]
            self._known[key] = Verdict(
                is_outdated=result.derivation.is_outdated
                or len(self._on_doubtful_audio(snapshot, "Token", ids)) > 0
                or not recovered_selection(self._tokens, text, ids, n_left_out)[1]
            )
        return self._known[key]

    @property
    def _tokens(self) -> NodeSet:
        return NodeSet.all(self._database)

    def _key(self, snapshot: Snapshot, files: list[File]) -> tuple[object, ...]:
        changed = self._database.judge.changed_audio(snapshot)
        return snapshot.manifest.commit, *(file.path for file in files), *changed

    def _on_doubtful_audio(self, snapshot: Snapshot, node: str, ids: Ids) -> Ids:
        recordings = [*self._database.judge.changed_audio(snapshot)]
        for row in snapshot.read("Recording", ["id", "audio"]).to_pylist():
            if str(row["audio"]).lower().endswith(MISREAD_BY_FORMAT_1):
                recordings.append(row["id"])
        if not recordings:
            return NONE
        # Asked of the bare tables, as asking a NodeSet for landmarks would lead back here.
        theirs = (
            f"SELECT id FROM {scan(snapshot, 'Token')} WHERE recording_id IN (FROM unnest($ids))"
        )
        if node == "Landmark":
            theirs = f"SELECT id FROM {scan(snapshot, node)} WHERE token_id IN ({theirs})"
        return np.intersect1d(ids, self._database.table(Query(theirs, {"ids": recordings}))["id"])


def _ids(snapshot: Snapshot, files: list[File]) -> Ids:
    return np.unique(np.concatenate([snapshot.read_file(file, ["id"])["id"] for file in files]))
