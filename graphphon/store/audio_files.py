"""Telling whether the audio that a store refers to is still there, and still the same."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from xxhash import xxh3_64

if TYPE_CHECKING:
    from graphphon.store.snapshot import Snapshot

STAMPED = ("id", "audio", "fingerprint", "modified", "checksum")

# Reading hundreds of hours would take far longer than importing them. So an import only samples a
# long file, and it gets a checksum of all its bytes when it is first measured.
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


def is_sampled(fingerprint: str | None) -> bool:
    """Say whether a fingerprint leaves some of its file unread."""
    size = (fingerprint or "").partition("-")[0]
    return size.isdecimal() and int(size) > _READ_WHOLE


def checksum_of(path: str) -> str | None:
    try:
        with open(path, "rb") as file:
            return hashlib.file_digest(file, xxh3_64).hexdigest()
    except OSError:
        return None


@lru_cache(maxsize=100_000)
def _is_same(path: str, modified: int, fingerprint: str, checksum: str | None) -> bool:
    """The date is an argument so that a file is read again when it changes, and only then."""
    if checksum:
        return checksum_of(path) == checksum
    stamp = stamp_of(path)
    return stamp is not None and stamp.fingerprint == fingerprint


def audio_states(
    snapshot: Snapshot, recordings: Iterable[tuple[Any, ...]], *, trust_dates: bool = True
) -> AudioStates:
    """Compare rows of `STAMPED` with the files. Those with the same size and date are not read."""
    states, n_present = AudioStates(), 0
    unsure: dict[int, str] = {}
    is_same = _is_same if trust_dates else _is_same.__wrapped__
    for key, stored, fingerprint, modified, checksum in (row for row in recordings if row[1]):
        path = snapshot.resolve(stored)
        try:
            status = os.stat(path)
        except (OSError, ValueError):
            states.missing[key] = path
            continue
        n_present += 1
        has_same_size = fingerprint and fingerprint.startswith(f"{status.st_size}-")
        has_same_date = status.st_mtime_ns // 1000 == modified
        if has_same_size and has_same_date and trust_dates:
            continue
        if not fingerprint:
            states.copied[key] = path
        elif not (has_same_size and is_same(path, status.st_mtime_ns, fingerprint, checksum)):
            states.changed[key] = path
        elif not has_same_date:
            is_sure = checksum or not is_sampled(fingerprint)
            (states.copied if is_sure else unsure)[key] = path
    # These were never measured, or only by format 1, and an edit can fall between their blocks.
    # Copying dates all files anew, and editing does not.
    is_a_copy = len(unsure) + len(states.copied) == n_present > 1
    (states.copied if is_a_copy else states.changed).update(unsure)
    return states
