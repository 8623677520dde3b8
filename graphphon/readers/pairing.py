"""Finding the audio that belongs to each annotation file."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from graphphon.readers.files import split_name
from graphphon.readers.talkers import own_folder

# Where one recording is there in several forms, the first of these is taken.
AUDIO_EXTENSIONS = ("wav", "flac", "aiff", "aif", "sph", "nist", "ogg", "opus", "mp3")
# These cannot be read. They are paired all the same, so that the user is told to convert them.
VIDEO_EXTENSIONS = ("mp4", "mov", "mkv", "avi", "mpg")
_UNREADABLE_EXTENSIONS = ("m4a", "aac", "wma", "amr", "webm", *VIDEO_EXTENSIONS)
_MOST_SIBLING_FOLDERS = 200

Name = tuple[str, str]
"""A folder and a stem."""


class Pairing(NamedTuple):
    path: str
    is_guess: bool = False
    """A guess holds only if the audio proves as long as the annotation."""


def pair_audio(
    annotations: Sequence[Name], files: Iterable[str], *, neighbours_of: str | None
) -> dict[Name, Pairing]:
    """Pair by stem: in the same folder, in a parallel one, or in one next to `neighbours_of`."""
    files = list(files)
    audio = _index(files)
    paired = {name: Pairing(audio[name]) for name in annotations if name in audio}
    claimed = set(paired)
    for key in _KEYS if len(paired) < len(annotations) else ():
        sounds = _unique(audio, key)
        for shared, name in _unique((n for n in annotations if n not in paired), key).items():
            if found := sounds.get(shared):
                paired[name] = Pairing(audio[found], is_guess=found in claimed)
    if neighbours_of:
        paired |= _in_neighbours([n for n in annotations if n not in paired], neighbours_of)
    left = [name for name in annotations if name not in paired]
    unreadable = _index(files, _UNREADABLE_EXTENSIONS) if left else {}
    return paired | {name: Pairing(unreadable[name]) for name in left if name in unreadable}


def audio_by_stem(files: Iterable[str]) -> dict[str, list[str]]:
    """Return the audio among some files, by its stem in lower case."""
    sounds = defaultdict(list)
    for (_, stem), path in _index(files).items():
        sounds[stem.lower()].append(path)
    return sounds


def _last_folders(count: int) -> Callable[[Name], object]:
    return lambda name: (*name[0].split(os.sep)[-count:], name[1])


_KEYS: list[Callable[[Name], object]] = [
    _last_folders(3),
    _last_folders(2),
    lambda name: (own_folder(name[0]), name[1]),
    _last_folders(1),
    lambda name: name[1].casefold(),
]


def _unique(names: Iterable[Name], key: Callable[[Name], object]) -> dict[object, Name]:
    groups = defaultdict(list)
    for name in names:
        groups[key(name)].append(name)
    return {shared: group[0] for shared, group in groups.items() if len(group) == 1}


def _index(files: Iterable[str], extensions: Sequence[str] = AUDIO_EXTENSIONS) -> dict[Name, str]:
    found = [(split_name(path), path) for path in files]
    ranked = [(extensions.index(n[2]), n[:2], p) for n, p in found if n[2] in extensions]
    return {name: path for _, name, path in sorted(ranked, reverse=True)}


def _in_neighbours(annotations: Sequence[Name], root: str) -> dict[Name, Pairing]:
    """Look where an aligner leaves audio: at the same place under a folder next to its output."""
    siblings = [
        path for path in files_in(os.path.dirname(root)) if annotations and os.path.isdir(path)
    ]
    if len(siblings) > _MOST_SIBLING_FOLDERS:
        return {}
    candidates: dict[Name, list[str]] = defaultdict(list)
    for folder in {folder for folder, _ in annotations}:
        for sibling in siblings:
            for (_, stem), path in _index(files_in(sibling + folder[len(root) :])).items():
                candidates[folder, stem].append(path)
    only = (name for name in annotations if len(candidates[name]) == 1)
    return {name: Pairing(candidates[name][0], is_guess=True) for name in only}


def files_in(folder: str) -> list[str]:
    """Return a folder's own files and folders, or none if it cannot be listed."""
    with suppress(OSError):
        return [os.path.join(folder, name) for name in sorted(os.listdir(folder)) if name[0] != "."]
    return []
