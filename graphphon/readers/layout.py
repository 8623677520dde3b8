"""Which files of a folder make which recording, with what audio and which talker."""

import os
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from graphphon.errors import InputError
from graphphon.readers.buckeye import buckeye_talker, parse_buckeye
from graphphon.readers.elan import parse_elan
from graphphon.readers.files import split_name, walk
from graphphon.readers.options import ReadingOptions
from graphphon.readers.pairing import Pairing, pair_audio
from graphphon.readers.talkers import is_loose, talker_rule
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


class Entry(NamedTuple):
    """One recording's files."""

    path: str
    stem: str
    parts: list[str | None]
    parse: Callable[..., Parsed]
    audio: Pairing | None
    talker: dict[str, str] | None
    rule: str


def find_entries(source: str, files: Sequence[str], options: ReadingOptions) -> list[Entry]:
    """Return the recordings of a folder, or the one of a file. `files` lists the whole folder."""
    root = source if os.path.isdir(source) else os.path.dirname(source)
    paths = {split_name(path): path for path in files}
    wanted = options.format or (None if source == root else FORMAT_OF[split_name(source)[2]])
    formats: dict[tuple[str, str], str] = {}
    for folder, stem, extension in paths:
        name = FORMAT_OF.get(extension)
        if name and wanted in (None, name) and formats.setdefault((folder, stem), name) != name:
            raise InputError(
                f"{os.path.join(folder, stem)} is there as both {formats[folder, stem]} and "
                f"{name}. Choose one with --format."
            )

    audio = pair_audio(
        list(formats),
        walk(options.audio) if options.audio else files,
        neighbours_of=None if options.audio else root,
    )
    loose = {folder for folder in {folder for folder, _ in formats} if is_loose(folder, root)}
    rule_for = cache(talker_rule(options.talker, root, [s for f, s in formats if f in loose]))

    entries = []
    for (folder, stem), name in formats.items():
        kind, rule = FORMATS[name], rule_for(folder)
        parts = [paths.get((folder, stem, extension)) for extension in kind.extensions]
        if source != root and source not in parts:
            continue
        described = None if options.talker else kind.talker(folder, stem)
        named = rule.talker(folder, stem)
        entries.append(
            Entry(
                path=next(filter(None, parts)),
                stem=stem,
                parts=parts,
                parse=kind.parse,
                audio=audio.get((folder, stem)),
                talker=described or ({"name": named} if named else None),
                rule=f"{name}'s layout" if described else rule.name,
            )
        )
    return entries
