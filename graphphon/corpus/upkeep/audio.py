"""Following audio files that were changed, copied or moved."""

import logging
from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from graphphon.acoustics.audio import Audio
from graphphon.corpus.upkeep.results import outdate_results
from graphphon.errors import InputError, listing
from graphphon.store.audio_files import STAMPED, AudioStates, audio_states, stamp_of
from graphphon.store.ids import among
from graphphon.store.snapshot import Snapshot
from graphphon.store.store import Store

log = logging.getLogger(__name__)


def current_states(snapshot: Snapshot) -> AudioStates:
    columns = snapshot.read("Recording", STAMPED).to_pydict().values()
    return audio_states(snapshot, zip(*columns, strict=True))


def take_in_changed_audio(store: Store) -> None:
    """Record the files as they are now, and drop all that was measured on ones that differ."""
    states, fresh = current_states(store.snapshot()), {}
    for key, path in (states.changed | states.copied).items():
        with suppress(InputError), Audio(path) as audio:
            if stamp := stamp_of(path):
                fresh[key] = audio.header._asdict() | stamp._asdict()
    if not fresh:
        return
    with store.transaction() as change:
        rows = [row | fresh.get(row["id"], {}) for row in change.read("Recording").to_pylist()]
        change.replace("Recording", pa.Table.from_pylist(rows))
        if not (changed := {key: path for key, path in states.changed.items() if key in fresh}):
            return
        log.warning(
            "The audio of %s has changed. What was measured on it is dropped.",
            listing(changed.values(), most=2),
        )
        tokens = change.read("Token", ["id"], among("recording_id", [*changed]))["id"].to_numpy()
        theirs = among("token_id", tokens)
        landmarks = change.read("Landmark", ["id"], theirs)["id"]
        detected = change.read("Landmark", ["id"], theirs & (pc.field("source") == "detected"))
        change.delete_nodes("Landmark", detected["id"])
        for node, ids in (("Token", tokens), ("Landmark", landmarks)):
            for side in (side for side in change.sides(node) if side.kind == "measure"):
                change.delete(side, "id", ids)
        outdate_results(change, tokens)
