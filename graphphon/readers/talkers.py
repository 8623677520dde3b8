"""Rules that tell from a file's path who speaks in it."""

import os
import re
import unicodedata
from collections.abc import Callable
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
SEPARATOR = re.compile(r"[_\- ]")


@dataclass(frozen=True)
class TalkerRule:
    name: str
    talker: Callable[[str, str], str | None]
    """From a file's folder and stem to its talker."""


def is_plain_folder(name: str) -> bool:
    return _NOT_A_TALKER.fullmatch(name) is not None


@lru_cache(maxsize=4096)
def own_folder(folder: str) -> str:
    """Return the nearest folder whose name could be a talker's."""
    parts = reversed(PurePath(folder).parts)
    name = next((part for part in parts if not is_plain_folder(part)), folder)
    return unicodedata.normalize("NFC", name)


@lru_cache(maxsize=4096)
def folders_below(root: str, folder: str) -> tuple[str, ...]:
    parts = PurePath(folder).relative_to(root).parts
    return tuple(unicodedata.normalize("NFC", part) for part in parts)


def prefix_of(stem: str) -> str:
    return SEPARATOR.split(stem, maxsplit=1)[0] or stem


def given_rule(rule: str, root: str) -> TalkerRule:
    """Return the rule that a value of `--talker` stands for."""
    if rule == "folder":
        return TalkerRule("folder", lambda folder, stem: own_folder(folder))
    if rule == "tier":
        return TalkerRule("tier name", lambda folder, stem: None)
    if rule == "file":
        return TalkerRule("file name", lambda folder, stem: stem)
    if rule == "prefix":
        return TalkerRule("file-name prefix", lambda folder, stem: prefix_of(stem))
    if match := re.fullmatch(r"folder:(\d+)", rule):
        return _level_rule(int(match[1]), root)
    if match := re.fullmatch(r"(?:prefix:)?([1-9]\d*)", rule):
        length = int(match[1])
        name = f"the first {length} characters of the name"
        return TalkerRule(name, lambda folder, stem: stem[:length])
    return _pattern_rule(rule, root)


def _level_rule(level: int, root: str) -> TalkerRule:
    def talker(folder: str, stem: str) -> str | None:
        names = (own_folder(root), *folders_below(root, folder))
        return names[level] if level < len(names) else None

    return TalkerRule(f"the folder at level {level}", talker)


def _pattern_rule(rule: str, root: str) -> TalkerRule:
    try:
        pattern = re.compile(rule)
    except re.error as error:
        raise InputError(f"--talker {rule!r} is not a regular expression: {error}.") from None
    if not pattern.groups:
        raise InputError(
            f"--talker {rule!r} is not a rule. Use folder, folder:1, tier, file, prefix, a number "
            "of characters, or a regular expression with the talker in brackets, such as "
            "'^(s\\d+)'."
        )

    def talker(folder: str, stem: str) -> str | None:
        path = PurePath(os.path.relpath(folder, root), stem).as_posix()
        match = pattern.search(stem) or pattern.search(path)
        return match[1] if match else None

    return TalkerRule(f"the pattern {rule}", talker)
