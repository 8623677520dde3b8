"""Working out which part of the files' paths names the talker, where the user has not said.

Only what a layout shows plainly is taken. Where it can be read in two ways the import stops,
because talkers that were merged or split spoil every range and normalisation without a trace.
"""

import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from graphphon.errors import counted, listing
from graphphon.readers.talkers import (
    SEPARATOR,
    TalkerRule,
    folders_below,
    given_rule,
    is_plain_folder,
    own_folder,
    prefix_of,
)

Stems = Mapping[str, Sequence[str]]
"""The stems of the annotation files in each folder."""

_TASK = re.compile(
    r"(read(ing)?|passages?|word[ _-]?lists?|words|sentences?|interviews?|conversations?|"
    r"spontaneous|narratives?|story|stories|map[ _-]?task|naming|pictures?|elicitation|"
    r"minimal[ _-]?pairs|(pre|post)([ _-]?test)?|chapter|ch|take|run|trial|rep|"
    r"clear|casual|careful|formal|informal|slow|fast|normal)[ _-]?\d*|\d{4}-\d\d-\d\d",
    re.IGNORECASE,
)
_GROUP = re.compile(
    r"young(er)?|old(er)?|(fe)?males?|(wo)?men|boys|girls|child(ren)?|kids|adults?|controls?|"
    r"patients?|(non[ _-]?)?natives?|learners|(mono|bi)linguals?|train(ing)?|test|dev|"
    r"(group|condition|dr)[ _-]?\w?\d*|(train|test|dev)-.+",
    re.IGNORECASE,
)
_TALKER_CODE = re.compile(
    r"(s|sp|spkr?|speaker|sub|subj|subject|p|pp|participant|talker|f|m|child)[ _-]?\d+[a-z]?",
    re.IGNORECASE,
)
_SITTING_CODE = re.compile(r"s[1-9]", re.IGNORECASE)  # or a sentence's, or a subject's
_LAST_PART = "([^_ -]+)$"
_MOST_NAMES_SHOWN = 5


def guess_rules(root: str, stems: Stems) -> dict[str, TalkerRule | None]:
    """Return the rule for each folder, or None where its layout is ambiguous."""
    by_depth: dict[int, dict[str, tuple[str, ...]]] = defaultdict(dict)
    for folder, names in _candidate_names(root, stems).items():
        by_depth[len(names)][folder] = names

    rules: dict[str, TalkerRule | None] = {}
    for depth, names_of in by_depth.items():
        own_stems = {folder: stems[folder] for folder in names_of}
        if depth == 0:
            rule = _rule_for_loose_files(root, own_stems)
        elif (level := _talker_level(names_of, own_stems)) is None:
            rule = None
        else:
            talkers = {folder: names[level] for folder, names in names_of.items()}
            rule = _folder_or_prefix(root, talkers, own_stems)
        rules |= dict.fromkeys(names_of, rule)
    return rules


def choices(root: str, stems: Stems) -> str:
    """Return a message that shows the talkers which each likely rule would give."""
    depth = max(len(folders_below(root, folder)) for folder in stems)
    lines = ["the folders and file names do not show who the talkers are. Choose one:"]
    options = [*(f"folder:{level}" for level in range(depth + 1)), "prefix", "file"]
    if _have_prefixes(_all_stems(stems)):
        options.append(_LAST_PART)
    for option in options:
        rule = given_rule(option, root)
        found = {rule.talker(folder, stem) for folder in stems for stem in stems[folder]}
        names = sorted(filter(None, found))
        shown = listing(names, most=_MOST_NAMES_SHOWN)
        lines.append(
            f"  --talker {shlex.quote(option):<9} {counted(len(names), 'talker')}: {shown}"
        )
    return "\n".join(lines)


def _candidate_names(root: str, folders: Iterable[str]) -> dict[str, tuple[str, ...]]:
    """Return the names on the way to each folder that could be a talker's."""
    named = {
        folder: tuple(name for name in folders_below(root, folder) if not is_plain_folder(name))
        for folder in folders
    }
    without_tasks = {
        folder: tuple(name for name in names if not _TASK.fullmatch(name))
        for folder, names in named.items()
    }
    if not any(without_tasks.values()):
        return without_tasks
    # Among talkers' folders, one called Post or run is a talker's too.
    return {folder: without_tasks[folder] or names for folder, names in named.items()}


def _rule_for_loose_files(root: str, stems: Stems) -> TalkerRule | None:
    all_stems = _all_stems(stems)
    talker = own_folder(root)
    by_folder = TalkerRule("folder", lambda folder, stem: talker)
    if _all_mention(talker, all_stems):
        return by_folder
    if _have_prefixes(all_stems):
        prefixes, rests = zip(*(SEPARATOR.split(s, maxsplit=1) for s in all_stems), strict=True)
        is_item_first = _all_match(_TASK, prefixes) or _are_talker_codes(rests)
        if is_item_first and not _all_match(_TALKER_CODE, prefixes):
            return None
        return given_rule("prefix", root)
    if _TALKER_CODE.fullmatch(talker):
        return by_folder
    if _are_talker_codes(all_stems):
        return given_rule("file", root)
    # In reading/ann and interview/ann, the names could be talkers' or items'.
    in_tasks = [
        stem
        for folder, own in stems.items()
        if any(map(_TASK.fullmatch, folders_below(root, folder)))
        for stem in own
    ]
    return None if len(in_tasks) > len(set(in_tasks)) > 1 else by_folder


def _talker_level(names_of: Mapping[str, tuple[str, ...]], stems: Stems) -> int | None:
    """Return which of the nested folders is the talker's, as in talker/chapter or group/talker."""
    columns = list(zip(*names_of.values(), strict=True))
    levels = list(range(len(columns)))

    def narrow(fitting: Iterable[int]) -> list[int]:
        return list(fitting) or levels

    def begins_every_name(level: int) -> bool:
        # A name that recurs under several parents may be a task's, whatever the files are called.
        paths = {names[: level + 1] for names in names_of.values()}
        return len(paths) == len(set(columns[level])) and all(
            prefix_of(stem) == names[level] for f, names in names_of.items() for stem in stems[f]
        )

    def has_codes(level: int) -> bool:
        paths = {names[: level + 1] for names in names_of.values()}
        recurs = len(paths) > len(set(columns[level]))
        could_be_sittings = recurs and _all_match(_SITTING_CODE, columns[level])
        return _all_match(_TALKER_CODE, columns[level]) and not could_be_sittings

    levels = narrow(level for level in levels if not _all_match(_GROUP, columns[level]))
    levels = narrow(filter(has_codes, levels))
    if len(levels) > 1:
        levels = narrow(filter(begins_every_name, levels))
    levels = narrow(level for level in levels if len(set(columns[level])) > 1)
    # Levels that divide the files in the same way differ only in what the talkers are called.
    n_together = len(set(zip(*(columns[level] for level in levels), strict=True)))
    if all(len(set(columns[level])) == n_together for level in levels):
        return levels[0] if len(set(columns[levels[0]])) > 1 else levels[-1]
    return None


def _folder_or_prefix(root: str, talkers: Mapping[str, str], stems: Stems) -> TalkerRule | None:
    """Tell a talker's folder from a group's, whose files are named talker_item."""
    by_folder = TalkerRule("folder", lambda folder, stem: talkers[folder])
    names = set(talkers.values())
    all_stems = _all_stems(stems)
    n_mentions = sum(_mentions(talkers[f], stem) for f in stems for stem in stems[f])
    if _all_match(_TALKER_CODE, names) or n_mentions > len(all_stems) / 2:
        return by_folder

    pairs = {(prefix_of(stem), talkers[folder]) for folder in stems for stem in stems[folder]}
    folders_of_prefix = Counter(prefix for prefix, _ in pairs)
    divides_folders = len(pairs) > len(names) and _have_prefixes(all_stems)
    is_in_one_folder = max(folders_of_prefix.values()) == 1
    are_codes = _all_match(_TALKER_CODE, folders_of_prefix)

    if _all_match(_GROUP, names):
        if _have_prefixes(all_stems) and (are_codes or (divides_folders and is_in_one_folder)):
            return given_rule("prefix", root)
        return None if len(all_stems) > len(names) > 1 else by_folder
    if divides_folders and is_in_one_folder and (are_codes or len(names) > 1):
        return None
    if len(pairs) > len(names) > 1 and _are_talker_codes(folders_of_prefix):
        return None
    return by_folder


def _all_stems(stems: Stems) -> list[str]:
    return [stem for own in stems.values() for stem in own]


def _are_talker_codes(names: Iterable[str]) -> bool:
    """Say whether there are several names, such as s01 and s02, that stand for people."""
    distinct = set(names)
    are_codes = _all_match(_TALKER_CODE, distinct) and not _all_match(_SITTING_CODE, distinct)
    return len(distinct) > 1 and are_codes


def _have_prefixes(stems: Sequence[str]) -> bool:
    """Say whether names look like talker_item: prefixes differ, and they or the rest repeat."""
    parts = [SEPARATOR.split(stem, maxsplit=1) for stem in stems]
    if not parts or any(len(part) < 2 for part in parts):
        return False
    prefixes, rests = map(set, zip(*parts, strict=True))
    return len(prefixes) > 1 and min(len(prefixes), len(rests)) < len(parts)


def _all_mention(name: str, stems: Iterable[str]) -> bool:
    return all(_mentions(name, stem) for stem in stems)


def _mentions(name: str, stem: str) -> bool:
    return name in SEPARATOR.split(stem) or stem.startswith(f"{name}_")


def _all_match(pattern: re.Pattern[str], names: Iterable[str]) -> bool:
    return all(map(pattern.fullmatch, set(names)))
