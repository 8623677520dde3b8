"""Telling whether the audio that a store refers to is still there, and still the same."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from xxhash import xxh3_64

if TYPE_CHECKING:
    from graphphon.store.snapshot import Snapshot

STAMPED = ("id", "audio", "fingerprint", "modified")

# Reading hundreds of hours would take far longer than importing them, so long files are sampled.
_READ_WHOLE = 2 << 20
_BLOCKS, _BLOCK_BYTES = 64, 4096


class Stamp(NamedTuple):
    fingerprint: str
    modified: int


@dataclass
class AudioStates:
    """Paths by recording id. `copied` files are as they were, but for their dates."""

    missing: dict[int, str] = field(default_factory=dict)
    changed: dict[int, str] = field(default_factory=dict)
    copied: dict[int, str] = field(default_factory=dict)


def stamp_of(path: str) -> Stamp | None:
    try:
        with open(path, "rb", buffering=0) as file:
            status = os.fstat(file.fileno())
            digest = xxh3_64(file.read(status.st_size) if status.st_size <= _READ_WHOLE else b"")
            for block in range(_BLOCKS) if status.st_size > _READ_WHOLE else ():
                file.seek((status.st_size - _BLOCK_BYTES) * block // (_BLOCKS - 1))
                digest.update(file.read(_BLOCK_BYTES))
    except OSError:
        return None
    return Stamp(f"{status.st_size}-{digest.hexdigest()}", status.st_mtime_ns // 1000)


def audio_states(snapshot: Snapshot, recordings: Iterable[tuple[Any, ...]]) -> AudioStates:
    """Compare rows of `STAMPED` with the files. Only those with another size or date are read."""
    states, n_present = AudioStates(), 0
    unsure: dict[int, str] = {}
    for key, stored, fingerprint, modified in (row for row in recordings if row[1]):
        path = snapshot.resolve(stored)
        try:
            status = os.stat(path)
        except (OSError, ValueError):
            states.missing[key] = path
            continue
        n_present += 1
        is_same_size = fingerprint and fingerprint.startswith(f"{status.st_size}-")
        if is_same_size and status.st_mtime_ns // 1000 == modified:
            continue
        if not fingerprint or (is_same_size and (stamp_of(path) or "?")[0] == fingerprint):
            is_sure = not fingerprint or status.st_size <= _READ_WHOLE
            (states.copied if is_sure else unsure)[key] = path
        else:
            states.changed[key] = path
    # A small edit can fall between the blocks. Copying dates most files anew; editing does not.
    is_a_copy = len(unsure) + len(states.copied) > n_present / 2
    (states.copied if is_a_copy else states.changed).update(unsure)
    return states
