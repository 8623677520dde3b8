"""Which files of a folder make which recording, with what audio and which talker."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from graphphon.errors import InputError
from graphphon.readers.buckeye import buckeye_talker, parse_buckeye
from graphphon.readers.elan import parse_elan
from graphphon.readers.files import is_within, split_name, walk
from graphphon.readers.linked_media import follow_links
from graphphon.readers.options import ReadingOptions
from graphphon.readers.pairing import Name, Pairing, audio_by_stem, pair_audio
from graphphon.readers.talker_layout import choices, guess_rules
from graphphon.readers.talkers import TalkerRule, given_rule
from graphphon.readers.textgrid import parse_textgrid
from graphphon.readers.tier import Parsed
from graphphon.readers.timit import parse_timit, timit_talker


class Format(NamedTuple):
    extensions: tuple[str, ...]
    """Of the files that make one recording, in the order that `parse` takes their bytes."""
    parse: Callable[..., Parsed]
    talker: Callable[[str, str], dict[str, str] | None] = lambda folder, stem: None
    """A talker's name and properties, where the corpus's own conventions give them."""


FORMATS = {
    "textgrid": Format(("textgrid",), parse_textgrid),
    "elan": Format(("eaf",), parse_elan),
    "timit": Format(("phn", "wrd"), parse_timit, timit_talker),
    "buckeye": Format(("words", "phones"), parse_buckeye, buckeye_talker),
}
FORMAT_OF = {extension: name for name, kind in FORMATS.items() for extension in kind.extensions}
# Dr.VOT names its grids after the audio, with this added.
_PREDICTION = re.compile(r"(?<=.)_pred(POS|NEG)$")


class Entry(NamedTuple):
    """One recording's files."""

    path: str
    stem: str
    parts: list[str | None]
    parse: Callable[..., Parsed]
    audio: Pairing | None
    origin: float
    """The seconds to add to the file's times, to make them times in its audio."""
    talker: dict[str, str] | None
    rule: str | None
    """What found the talker, or None if the layout is ambiguous."""


class Layout(NamedTuple):
    entries: list[Entry]
    talker_choices: str | None
    """What to tell the user if an entry with no rule proves to need one."""


def find_layout(source: str, root: str, files: Sequence[str], options: ReadingOptions) -> Layout:
    """Return the recordings of a folder, or the one of a file.

    Args:
        source: the folder or file to import.
        root: the folder whose layout counts: that of the source, or one that it is a part of.
        files: all that lie in `root`.
        options: the user's.
    """
    paths = {split_name(path): path for path in files}
    formats = _formats(paths, options.format or _format_of(source))
    stems = {name: _PREDICTION.sub("", name[1]) for name in formats}
    audio_files = list(walk(options.audio)) if options.audio else files
    audio = pair_audio(
        [(folder, stem) for (folder, _), stem in stems.items()],
        audio_files,
        neighbours_of=None if options.audio else root,
    )
    sounds = audio_by_stem(audio_files) if "elan" in formats.values() else {}

    by_folder = defaultdict(list)
    for (folder, _), stem in stems.items():
        by_folder[folder].append(stem)
    rules: Mapping[str, TalkerRule | None]
    if options.talker:
        rules = dict.fromkeys(by_folder, given_rule(options.talker, root))
    else:
        rules = guess_rules(root, by_folder)

    entries = []
    for (folder, own_stem), name in formats.items():
        kind, rule, stem = FORMATS[name], rules[folder], stems[folder, own_stem]
        parts = [paths.get((folder, own_stem, extension)) for extension in kind.extensions]
        if source not in parts and not is_within(folder, source):
            continue
        path = next(filter(None, parts))
        pairing, origin = audio.get((folder, stem)), 0.0
        if name == "elan":
            pairing, origin = follow_links(path, pairing, sounds)
        if not options.talker and (talker := kind.talker(folder, stem)):
            found_by: str | None = f"{name}'s layout"
        else:
            named = rule.talker(folder, stem) if rule else None
            talker, found_by = {"name": named} if named else None, rule.name if rule else None
        entries.append(Entry(path, stem, parts, kind.parse, pairing, origin, talker, found_by))

    unclear = {folder: own for folder, own in by_folder.items() if rules[folder] is None}
    return Layout(entries, choices(root, unclear) if unclear else None)


def _format_of(source: str) -> str | None:
    return None if os.path.isdir(source) else FORMAT_OF[split_name(source)[2]]


def _formats(names: Iterable[tuple[str, str, str]], wanted: str | None) -> dict[Name, str]:
    """Return the format of each folder and stem that has annotations."""
    formats: dict[Name, str] = {}
    for folder, stem, extension in names:
        name = FORMAT_OF.get(extension)
        if name and wanted in (None, name) and formats.setdefault((folder, stem), name) != name:
            raise InputError(
                f"{os.path.join(folder, stem)} is there as both {formats[folder, stem]} and "
                f"{name}. Choose one with --format."
            )
    return formats
