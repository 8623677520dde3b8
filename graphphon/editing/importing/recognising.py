"""Recognising the store's own files again, after they were renamed, moved, copied or edited.

A file is known, in this order, by its bytes, its path, its audio, its intervals, or by having
moved with others that are known.
"""

import os
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable
from itertools import islice
from typing import NamedTuple

import pandas as pd

from graphphon.editing.importing.edit import Edit
from graphphon.readers.files import is_within, split_name
from graphphon.readers.layout import FORMAT_OF
from graphphon.readers.transcripts import Transcripts
from graphphon.store.ids import among

_INTERVAL = ["label", "start_time", "end_time"]
# The share of a stored file's intervals that another must have: more, if the first is still there.
_SHARE_OF_A_MOVED_FILE, _SHARE_OF_A_COPY = 0.5, 0.8
_MOST_LOOK_ALIKES = 20
# What a file may share with a stored one, from its path and its audio's fingerprint.
_TRAITS: list[Callable[[str | None, str | None], str | None]] = [
    lambda path, audio: path,
    lambda path, audio: _tail(path, 2),
    lambda path, audio: audio or path,
    lambda path, audio: _name(path),
    lambda path, audio: os.path.dirname(_tail(path, 2)),
    lambda path, audio: None,
]


class Recognised(NamedTuple):
    ids: list[int | None]
    """Each file's id in the store, if it has one."""
    vanished: list[int]
    """The source's files that are there no longer."""
    unchanged: list[int]
    """Its files that stay as they are."""


def recognise(edit: Edit, found: Transcripts, intervals: pd.DataFrame, path: str) -> Recognised:
    """Match the files that were read from a path with the store's, and see which are gone."""
    if not edit.catalog.sources:
        return Recognised([None] * len(found.files), [], [])
    matcher = _Matcher(edit, found)
    if matcher.free:
        matcher.by_content()
        matcher.by_path()
        matcher.by_audio()
        matcher.by_intervals(intervals)
        matcher.by_company()

    former = matcher.former_place(path)
    vanished: list[int] = []
    unchanged: list[int] = []
    for key, row in edit.catalog.sources.items():
        if not row["path"] or split_name(row["path"])[2] not in FORMAT_OF or key in matcher.taken:
            continue
        if is_within(row["path"], path):
            is_gone = key in matcher.free and (key in matcher.gone or row["path"] in matcher.read)
            (vanished if is_gone else unchanged).append(key)
        elif former and is_within(row["path"], former):
            is_broken = path + row["path"][len(former) :] in found.notes.problems
            (unchanged if is_broken else vanished).append(key)
    return Recognised(matcher.ids, vanished, unchanged)


class _Matcher:
    def __init__(self, edit: Edit, found: Transcripts) -> None:
        self.edit, self.files, self.sources = edit, found.files, edit.catalog.sources
        self.ids: list[int | None] = [None] * len(found.files)
        self.taken: set[int] = set()
        self.read = {file.path for file in found.files}
        self.free = {
            key
            for key, row in self.sources.items()
            if not row["path"]
            or row["path"] in self.read
            or (row["path"] not in found.present and split_name(row["path"])[2] in FORMAT_OF)
        }
        # Where names ignore case, a file whose case was changed seems still to be there.
        folded = {path.casefold() for path in found.present}
        self.gone = {
            key
            for key in self.free
            if (old := self.sources[key]["path"]) not in self.read
            and (not old or old.casefold() in folded or not os.path.exists(old))
        }
        self.fingerprints = {
            row["source_id"]: row["fingerprint"] for row in edit.catalog.recordings.values()
        }
        free_rows = [self.sources[key] for key in self.free]
        contents = {(row["content"], _name(row["path"])) for row in free_rows}
        twins = {f.content for f in self.files if (f.content, _name(f.path)) in contents}
        self.is_a_copy = len(twins) > 1

    def by_content(self) -> None:
        # Files made from one template are alike, so those with most else in common pair off first.
        for trait in _TRAITS:
            alike: dict[tuple[str, str | None], deque[int]] = defaultdict(deque)
            for key in sorted(self.free - self.taken):
                row = self.sources[key]
                alike[row["content"], trait(row["path"], self.fingerprints.get(key))].append(key)
            for at in self._open():
                file = self.files[at]
                keys = alike[file.content, trait(file.path, self._fingerprint(at))]
                for key in list(islice(keys, _MOST_LOOK_ALIKES)):
                    if self._can_be(at, key):
                        self._take(at, key)
                        keys.remove(key)
                        break

    def by_path(self) -> None:
        keys = {self.sources[key]["path"]: key for key in self.free - self.taken}
        for at in self._open():
            if key := keys.get(self.files[at].path):
                self._take(at, key)

    def by_audio(self) -> None:
        owners = defaultdict(list)
        for key in self.gone - self.taken:
            owners[self.fingerprints.get(key)].append(key)
        heard = Counter(map(self._fingerprint, self._open()))
        for at in self._open():
            fingerprint = self._fingerprint(at)
            if fingerprint and heard[fingerprint] == len(owners.get(fingerprint, [])) == 1:
                self._take(at, owners[fingerprint][0])

    def by_intervals(self, intervals: pd.DataFrame) -> None:
        names = {_name(self.files[at].path) for at in self._open()}
        keys = [
            key
            for key in self.free - self.taken
            if key in self.gone or _name(self.sources[key]["path"]) in names
        ]
        if not names or not keys:
            return
        stored = [
            self.edit.before.read(node, ["source_id", *_INTERVAL], among("source_id", keys))
            for node in ("WordToken", "Token")
        ]
        old = pd.concat(table.to_pandas() for table in stored).round(6).drop_duplicates()
        new = intervals.loc[intervals["file"].isin(self._open()), ["file", *_INTERVAL]]
        new = new.astype({"label": "str"}).round(6).drop_duplicates()
        n_holders = new.groupby(_INTERVAL)["file"].transform("size")
        shared = new[n_holders <= _MOST_LOOK_ALIKES].merge(old)
        sizes = old["source_id"].value_counts().to_dict()

        pairs = []
        for (at, key), count in shared.groupby(["file", "source_id"]).size().items():
            least = _SHARE_OF_A_MOVED_FILE if key in self.gone else _SHARE_OF_A_COPY
            if (share := count / sizes[key]) > least:
                old_path, new_path = self.sources[key]["path"], self.files[at].path
                likeness = sum(_tail(old_path, n) == _tail(new_path, n) for n in (1, 2))
                pairs.append((-share, -likeness, at, key))
        for _, _, at, key in sorted(pairs):
            if self.ids[at] is None and key not in self.taken and self._can_be(at, key):
                self._take(at, key)

    def by_company(self) -> None:
        """Match rewritten files, in a folder whose other files are known to have moved."""
        came_from = {}
        for old, new in self._moves():
            while _name(old) == _name(new) and old != new and _name(old):
                old, new = os.path.dirname(old), os.path.dirname(new)
                came_from[new] = old
        keys = {self.sources[key]["path"]: key for key in self.free - self.taken}
        for at in self._open() if came_from else ():
            path = folder = self.files[at].path
            while folder not in came_from and _name(folder):
                folder = os.path.dirname(folder)
            if folder in came_from:
                key = keys.get(came_from[folder] + path[len(folder) :])
                if key and key not in self.taken:
                    self._take(at, key)

    def former_place(self, path: str) -> str | None:
        """Return the folder that this one is the moved or copied whole of, if any."""
        if any(row["path"] and is_within(row["path"], path) for row in self.sources.values()):
            return None
        places: Counter[str] = Counter()
        for old, new in self._moves():
            for _ in range(new[len(path) :].count(os.sep)):
                old = os.path.dirname(old)
            places[old] += 1
        if not places:
            return None
        place, n_moved = places.most_common(1)[0]
        paths = [row["path"] for row in self.sources.values() if row["path"]]
        n_held = sum(is_within(old, place) for old in paths)
        is_whole = n_moved > n_held / 2 or not os.path.exists(place)
        return place if is_whole else None

    def _open(self) -> list[int]:
        return [at for at, key in enumerate(self.ids) if key is None]

    def _moves(self) -> Iterable[tuple[str, str]]:
        for file, key in zip(self.files, self.ids, strict=True):
            if key and (old := self.sources[key]["path"]) and old != file.path:
                yield old, file.path

    def _fingerprint(self, at: int) -> str | None:
        sound = self.files[at].sound
        return sound.stamp.fingerprint if sound and sound.stamp else None

    def _take(self, at: int, key: int) -> None:
        self.ids[at] = key
        self.taken.add(key)

    def _can_be(self, at: int, key: int) -> bool:
        file, row = self.files[at], self.sources[key]
        if row["path"] == file.path:
            return True
        own, other = self._fingerprint(at), self.fingerprints.get(key)
        is_namesake = _name(row["path"]) == _name(file.path)
        # The digest covers the bytes and the talker, so only the audio's samples can differ.
        has_moved = key in self.gone and row["digest"] == file.digest
        if own and other and own != other and not (is_namesake and (has_moved or self.is_a_copy)):
            return False
        if key in self.gone or row["path"] in self.read:
            return True
        # The stored file is still where it was, so this is it only if it is plainly a copy.
        is_same_folder = _tail(row["path"], 2) == _tail(file.path, 2)
        return is_namesake and (is_same_folder or self.is_a_copy or row["digest"] == file.digest)


def _name(path: str | None) -> str:
    return _tail(path, 1)


def _tail(path: str | None, n_parts: int) -> str:
    return os.sep.join((path or "").split(os.sep)[-n_parts:])
