"""Recording what audio files are now, so that a later change to them is noticed."""

import logging
from collections.abc import Collection
from contextlib import suppress
from math import inf
from typing import Any

import pyarrow as pa

from graphphon.errors import InputError, counted, listing
from graphphon.parallel.threads import thread_map
from graphphon.store.audio_files import (
    STAMPED,
    AudioStates,
    audio_states,
    checksum_of,
    is_sampled,
    stamp_of,
)
from graphphon.store.snapshot import Snapshot
from graphphon.store.store import Store

log = logging.getLogger(__name__)


def current_states(snapshot: Snapshot, *, touched_since: float = inf) -> AudioStates:
    columns = snapshot.read("Recording", STAMPED).to_pydict().values()
    return audio_states(snapshot, zip(*columns, strict=True), touched_since=touched_since)


def accept_changed_audio(store: Store, *, only_dates: bool = False) -> None:
    """Record the files as they are now. What was measured on one that differs no longer holds."""
    states, fresh = current_states(store.snapshot()), {}
    if only_dates:
        states.changed.clear()
    for key, path in (states.changed | states.copied).items():
        from graphphon.acoustics.audio import Audio  # seldom needed, and slow to load

        with suppress(InputError), Audio(path) as audio:
            if stamp := stamp_of(path):
                fresh[key] = audio.header._asdict() | stamp._asdict()
    changed = {key: path for key, path in states.changed.items() if key in fresh}
    if changed:
        log.warning("The audio of %s has changed.", listing(changed.values(), most=2))
    if fresh:
        what = counted(len(changed or fresh), "recording")
        note = f"Took in the changed audio of {what}." if changed else f"Noted new dates of {what}."
        update_recordings(store, fresh, note, edited=changed)


def record_checksums(store: Store, recordings: Collection[int]) -> None:
    """Hash the whole of each long file among these, if that was never done."""
    snapshot, wanted = store.snapshot(), set(recordings)
    paths = {
        row["id"]: snapshot.resolve(row["audio"])
        for row in snapshot.read("Recording", STAMPED).to_pylist()
        if row["id"] in wanted
        and row["audio"]
        and is_sampled(row["fingerprint"])
        and not row["checksum"]
    }
    checksums = zip(paths, thread_map(checksum_of, paths.values()), strict=True) if paths else ()
    if fresh := {key: {"checksum": checksum} for key, checksum in checksums if checksum}:
        update_recordings(
            store, fresh, f"Took the checksums of {counted(len(fresh), 'recording')}."
        )


def update_recordings(
    store: Store, fresh: dict[int, dict[str, Any]], note: str, *, edited: Collection[int] = ()
) -> None:
    """Set columns of some recordings. The `edited` ones count as other audio from now on."""
    with store.transaction() as change:
        rows = change.read("Recording").to_pylist()
        for row in rows:
            if row["id"] in edited:
                row.update(audio_edits=(row["audio_edits"] or 0) + 1, checksum=None)
            row.update(fresh.get(row["id"], {}))
        change.replace("Recording", pa.Table.from_pylist(rows))
        change.describe(note)
