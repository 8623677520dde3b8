"""Rules that tell from a file's path who speaks in it."""

import os
import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import PurePath

from graphphon.errors import InputError

# Folders that sort files by kind or by sitting, and so are nobody's name.
_NOT_A_TALKER = re.compile(
    r"textgrids?|grids?|tgs?|eafs?|wavs?|audios?|sounds?|recs|recordings?|annotations?|"
    r"align(ed|ments?)?|output|(session|day|visit|block|part|list|task)[ _-]?\d+",
    re.IGNORECASE,
)
_SEPARATOR = re.compile(r"[_\- ]")


@dataclass(frozen=True)
class TalkerRule:
    name: str
    talker: Callable[[str, str], str | None]
    """From a file's folder and stem to its talker."""


def talker_rule(
    given: str | None, root: str, loose_stems: Sequence[str]
) -> Callable[[str], TalkerRule]:
    """Return what picks the rule for a folder. `loose_stems` are files in no talker's folder."""
    if given:
        rule = _parse(given, root)
        return lambda folder: rule
    by_folder = _parse("folder", root)
    loose = _parse("prefix", root) if _have_prefixes(loose_stems, root) else by_folder
    return lambda folder: loose if is_loose(folder, root) else by_folder


def is_loose(folder: str, root: str) -> bool:
    return all(map(_NOT_A_TALKER.fullmatch, PurePath(folder).relative_to(root).parts))


@lru_cache(maxsize=4096)
def own_folder(folder: str) -> str:
    """Return the nearest folder whose name could be a talker's."""
    parts = reversed(PurePath(folder).parts)
    name = next((part for part in parts if not _NOT_A_TALKER.fullmatch(part)), folder)
    return unicodedata.normalize("NFC", name)


def _parse(rule: str, root: str) -> TalkerRule:
    if rule == "folder":
        return TalkerRule("folder", lambda folder, _: own_folder(folder))
    if rule == "tier":
        return TalkerRule("tier name", lambda folder, stem: None)
    if rule == "file":
        return TalkerRule("file name", lambda _, stem: stem)
    if rule == "prefix":
        return TalkerRule("file-name prefix", lambda _, stem: _SEPARATOR.split(stem)[0] or stem)
    if match := re.fullmatch(r"(?:prefix:)?([1-9]\d*)", rule):
        length = int(match[1])
        return TalkerRule(f"the first {length} characters of the name", lambda _, s: s[:length])
    return _pattern_rule(rule, root)


def _pattern_rule(rule: str, root: str) -> TalkerRule:
    try:
        pattern = re.compile(rule)
    except re.error as error:
        raise InputError(f"--talker {rule!r} is not a regular expression: {error}.") from None
    if not pattern.groups:
        raise InputError(
            f"--talker {rule!r} is not a rule. Use folder, tier, file, prefix, a number of "
            "characters, or a regular expression with the talker in brackets, such as '^(s\\d+)'."
        )

    def talker(folder: str, stem: str) -> str | None:
        path = PurePath(os.path.relpath(folder, root), stem).as_posix()
        match = pattern.search(stem) or pattern.search(path)
        return match[1] if match else None

    return TalkerRule(f"the pattern {rule}", talker)


def _have_prefixes(stems: Sequence[str], root: str) -> bool:
    """Say whether names look like talker_item: prefixes differ, and they or the rest repeat."""
    parts = [_SEPARATOR.split(stem, maxsplit=1) for stem in stems]
    if not parts or any(len(part) < 2 for part in parts):
        return False
    if all(own_folder(root) in _SEPARATOR.split(stem) for stem in stems):
        return False
    prefixes, rests = map(set, zip(*parts, strict=True))
    return len(prefixes) > 1 and min(len(prefixes), len(rests)) < len(parts)
