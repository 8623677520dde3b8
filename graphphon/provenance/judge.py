"""Deciding whether stored results still hold. Readers ask; no writer has to tell them.

A result holds if its query gives the same digest now. The query is skipped while the files
behind it are those that it was last checked against, which is nearly always.
"""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from xxhash import xxh3_128

from graphphon.errors import QueryError
from graphphon.provenance.old_judge import OldJudge
from graphphon.provenance.verdict import NONE, Verdict
from graphphon.query.database import Database, Query, scan
from graphphon.query.nodes import NodeSet
from graphphon.store.audio_files import STAMPED, audio_states
from graphphon.store.manifest import Derivation, File, Side
from graphphon.store.snapshot import Snapshot
from graphphon.store.store import Store

if TYPE_CHECKING:
    from graphphon.store.ids import Ids

_SECONDS_WORTH_SAVING = 0.005


def open_database(store: Store) -> Database:
    return Database(store, Judge)


def trusting_database(store: Store) -> Database:
    """Return one that shows every stored value, for when those are known to hold."""
    return Database(store, lambda _: _Trusting())


class _Trusting:
    def outdated_rows(self, snapshot: Snapshot, side: Side) -> Ids:
        return NONE

    def outdated_landmarks(self, snapshot: Snapshot, kind: str) -> Ids:
        return NONE

    def is_outdated(self, snapshot: Snapshot, name: str) -> bool:
        return False

    def changed_audio(self, snapshot: Snapshot) -> dict[int, str]:
        return {}


def judge_of(database: Database) -> Judge:
    assert isinstance(database.judge, Judge)
    return database.judge


class Judge:
    def __init__(self, database: Database) -> None:
        self._database, self._old = database, OldJudge(database)
        self._verdicts: dict[tuple[str, ...], Verdict] = {}
        self._under_way: set[tuple[str, ...]] = set()
        self._lock = threading.RLock()
        self._recordings: tuple[list[File], list[tuple[Any, ...]]] = [], []
        self._changed: dict[int, str] = {}
        self._changed_known_until = 0.0
        self._is_holding_audio = False

    def outdated_rows(self, snapshot: Snapshot, side: Side) -> Ids:
        return self.verdict_on_side(snapshot, side).rows

    def outdated_landmarks(self, snapshot: Snapshot, kind: str) -> Ids:
        """Return the tokens whose detected landmark of one kind no longer holds."""
        finders, earlier = snapshot.sides_of_path("Token", f"_{kind}")
        outdated = [self.outdated_rows(snapshot, side) for side in finders]
        if earlier:
            outdated.append(np.setdiff1d(_ids(snapshot, earlier), _ids(snapshot, finders)))
        return np.concatenate([NONE, *outdated])

    def is_outdated(self, snapshot: Snapshot, name: str) -> bool:
        return self.verdict_on_model(snapshot, name).is_outdated

    def changed_audio(self, snapshot: Snapshot) -> dict[int, str]:
        """Return the recordings whose files differ from what the store knows, with their paths."""
        rows, started = self._recording_rows(snapshot), time.monotonic()
        if started >= self._changed_known_until and not self._is_holding_audio:
            self._changed = audio_states(snapshot, rows).changed
            # With thousands of files, look no more often than takes a tenth of the time.
            if (taken := time.monotonic() - started) > _SECONDS_WORTH_SAVING and len(rows) > 500:
                self._changed_known_until = started + 10 * min(taken, 0.1)
        return self._changed

    @contextmanager
    def one_look(self, snapshot: Snapshot) -> Iterator[None]:
        """Look at the audio files once for all the checks inside."""
        with self._lock:
            self.changed_audio(snapshot)
            before, self._is_holding_audio = self._is_holding_audio, True
            try:
                yield
            finally:
                self._is_holding_audio = before

    def state_of(
        self,
        snapshot: Snapshot,
        paths: Iterable[str],
        *,
        has_audio: bool,
        known: Mapping[int, Ids] | None = None,
    ) -> str:
        """Return a hash of all that decides what some paths give.

        Args:
            known: the outdated rows of every side table that has any, by its `id()`.
        """
        state = xxh3_128()
        for path in [*paths, "Recording"] if has_audio else paths:
            node, _, name = path.partition(".")
            shown, passed_over = snapshot.sides_of_path(node, name) if name else ([], [])
            files = [side.files for side in shown] if name else [snapshot.files(node)]
            state.update(ascii([path, len(passed_over), *map(_names, files)]).encode())
            for side in shown:
                rows = (
                    self.outdated_rows(snapshot, side)
                    if known is None
                    else known.get(id(side), NONE)
                )
                state.update(rows.tobytes())
        if has_audio:
            state.update(ascii(sorted(self.changed_audio(snapshot))).encode())
        return state.hexdigest()

    def verdict_on_side(self, snapshot: Snapshot, side: Side) -> Verdict:
        derivation = side.derivation
        if side.kind not in ("measure", "result") or not (derivation and side.files):
            return Verdict()
        if derivation.reads is None:
            return self._old.verdict_on_side(snapshot, side)
        key = _names([*side.files, *derivation.files()])
        return self._verdict(
            snapshot, key, derivation, lambda: self._check_side(snapshot, side, derivation)
        )

    def verdict_on_model(self, snapshot: Snapshot, name: str) -> Verdict:
        result = snapshot.manifest.results[name]
        derivation = result.derivation
        if derivation.reads is None:
            return self._old.verdict_on_model(snapshot, result)
        key = derivation.digest, *_names(derivation.files())
        return self._verdict(snapshot, key, derivation, lambda: self._check_model(derivation))

    def _verdict(
        self,
        snapshot: Snapshot,
        key: tuple[str, ...],
        derivation: Derivation,
        check: Callable[[], Verdict],
    ) -> Verdict:
        """Return the stored or remembered verdict if its files are the same, or else a new one."""
        stored = Verdict(derivation.paths, derivation.checked, derivation.is_outdated)
        has_audio = derivation.audio is not None
        with self.one_look(snapshot), self._database.store.reading(snapshot):
            if key in self._under_way:  # it reads itself, by way of another result
                return Verdict()
            self._under_way.add(key)
            try:
                for known in (stored, self._verdicts.get(key)):
                    if known and known.checked == self.state_of(
                        snapshot, known.paths, has_audio=has_audio
                    ):
                        return known
                found = check()
                checked = self.state_of(snapshot, found.paths, has_audio=has_audio)
                self._verdicts[key] = replace(found, checked=checked)
                return self._verdicts[key]
            finally:
                self._under_way.remove(key)

    def _check_side(self, snapshot: Snapshot, side: Side, derivation: Derivation) -> Verdict:
        from graphphon.provenance.members import read_members
        from graphphon.provenance.reading import read

        # Rows without a digest, the fitted tokens of a space, stand or fall with their model.
        stored = snapshot.read(side, ["id", "_read"]).drop_null()
        ids, digests = stored["id"].to_numpy(), stored["_read"].to_numpy()
        try:
            if derivation.members:
                nodes = read_members(self._database, derivation.members)
            else:
                nodes = NodeSet.all(self._database, side.node).with_ids(ids)
            now = read(nodes, derivation, members_matter=bool(derivation.members))
        except QueryError:  # it names a property that is gone
            return Verdict(derivation.paths, rows=ids)
        return Verdict(now.paths, rows=ids[now.digests_of(ids) != digests])

    def _check_model(self, derivation: Derivation) -> Verdict:
        from graphphon.provenance.members import read_members
        from graphphon.provenance.reading import read

        if not derivation.members:
            return Verdict(is_outdated=True)
        try:
            nodes = read_members(self._database, derivation.members)
            now = read(nodes, derivation, members_matter=True)
        except QueryError:
            return Verdict(derivation.paths, is_outdated=True)
        return Verdict(now.paths, is_outdated=now.digest != derivation.digest)

    def _recording_rows(self, snapshot: Snapshot) -> list[tuple[Any, ...]]:
        if (files := snapshot.files("Recording")) != self._recordings[0]:
            sql = f"SELECT {', '.join(STAMPED)} FROM {scan(snapshot, 'Recording')}"
            self._recordings = list(files), self._database.rows(Query(sql))
            self._changed_known_until, self._is_holding_audio = 0.0, False
        return self._recordings[1]


def _names(files: Iterable[File]) -> tuple[str, ...]:
    return tuple(file.path for file in files)


def _ids(snapshot: Snapshot, sides: list[Side]) -> Ids:
    return np.concatenate([NONE, *(snapshot.read(side, ["id"])["id"] for side in sides)])
