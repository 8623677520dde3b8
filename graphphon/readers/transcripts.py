"""Reading a corpus's annotation files into tiers."""

import hashlib
import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from graphphon.errors import InputError, listing
from graphphon.parallel.executor import spread
from graphphon.parallel.progress import progress
from graphphon.readers.files import read_bytes
from graphphon.readers.layout import Entry
from graphphon.readers.notes import Notes
from graphphon.readers.options import ReadingOptions
from graphphon.readers.recording import Sound, channels_of_tiers, sound_at, sound_of_tiers
from graphphon.readers.roles import UnrecognisedTiersError, assign_roles
from graphphon.readers.staging import Staging
from graphphon.readers.tier import Parsed, Tier

_MOST_FILES_AT_ONCE = 100
_BYTES_AT_ONCE = 1 << 20


_Job = tuple[Sequence[Entry], ReadingOptions, Sequence[object]]


class Transcript(NamedTuple):
    path: str
    digest: str
    sound: Sound | None


@dataclass
class Transcripts:
    """The new and changed files of a corpus. Unchanged ones are only counted."""

    files: list[Transcript] = field(default_factory=list)
    tiers: list[tuple[int, int, Tier]] = field(default_factory=list)
    """Each after the index of its file and its channel, which is 0 where there is no audio."""
    talkers: dict[str, dict[str, str]] = field(default_factory=dict)
    talker_rules: dict[str, int] = field(default_factory=Counter)
    unchanged: int = 0
    unaligned: dict[str, str] = field(default_factory=dict)
    """The stem of each file that has neither words nor phones, by its path."""
    notes: Notes = field(default_factory=Notes)

    def extend(self, more: "Transcripts") -> None:
        self.tiers += [(len(self.files) + file, ch, tier) for file, ch, tier in more.tiers]
        self.files += more.files
        self.talkers |= more.talkers
        self.talker_rules = Counter(self.talker_rules) + Counter(more.talker_rules)
        self.unchanged += more.unchanged
        self.unaligned |= more.unaligned
        self.notes.problems |= more.notes.problems
        for what, cases in more.notes.remarks.items():
            self.notes.remarks[what] += cases


@dataclass(slots=True)
class _File:
    """An entry on its way through the steps of reading."""

    entry: Entry
    contents: list[bytes] = field(default_factory=list)
    sound: Sound | None = None
    digest: str = ""
    parsed: Parsed = field(default_factory=lambda: Parsed([]))


def read_transcripts(
    entries: Sequence[Entry],
    options: ReadingOptions,
    known: Mapping[str, tuple[str, str | None]],
    staging: Staging,
) -> Transcripts:
    """Read every entry, apart from those whose digest and audio file are `known` by their path."""
    found = Transcripts()
    jobs = [
        (batch, options, [known.get(entry.path) for entry in batch]) for batch in _batches(entries)
    ]
    for part in progress(
        spread(partial(_recalled, staging), jobs, len(jobs)), "Reading", total=len(jobs)
    ):
        found.extend(part)

    aligned_stems = {entry.stem for entry in entries if entry.path not in found.notes.problems}
    for path, stem in found.unaligned.items():
        if stem in aligned_stems:
            del found.notes.problems[path]
            found.notes.remark("file", "passed over as the aligner's input", path)
    _check_named_tiers(found, options)
    return found


def _recalled(staging: Staging, job: _Job) -> Transcripts:
    entries, options, known = job
    paths = (p for e in entries for p in (*e.parts, e.audio and e.audio.path) if p)

    def how() -> object:
        return [(entry.audio, entry.talker, entry.rule) for entry in entries], options, known

    return staging.recalled(partial(_read_batch, job), Transcripts, paths, how)


def _read_batch(job: _Job) -> Transcripts:
    """Take each step with all files: that is faster than all steps with one after another."""
    entries, options, known = job
    found, settings = Transcripts(), repr(replace(options, audio=None, format=None))
    was = {entry.path: state for entry, state in zip(entries, known, strict=True)}

    def each(files: list[_File], step: Callable[[_File], object]) -> list[_File]:
        for file in files:
            try:
                step(file)
            except InputError as error:
                found.notes.problems[file.entry.path] = str(error)
                if isinstance(error, UnrecognisedTiersError):
                    found.unaligned[file.entry.path] = file.entry.stem
        return [file for file in files if file.entry.path not in found.notes.problems]

    files = each([_File(entry) for entry in entries], _load)
    files = each(files, lambda file: _identify(file, settings, found.notes))
    new = [f for f in files if was[f.entry.path] != (f.digest, f.sound and f.sound.path)]
    found.unchanged = len(files) - len(new)
    each(each(new, _parse), lambda file: _add(file, options, found))
    return found


def _batches(entries: Sequence[Entry]) -> Iterator[Sequence[Entry]]:
    """Yield runs of entries: long ones where a look at the first says that files are small."""
    at = 0
    while at < len(entries):
        size = os.path.getsize(entries[at].path) if os.path.isfile(entries[at].path) else 0
        count = min(_MOST_FILES_AT_ONCE, 1 + _BYTES_AT_ONCE // (size + 1))
        yield entries[at : at + count]
        at += count


def _load(file: _File) -> None:
    file.contents = [read_bytes(part) if part else b"" for part in file.entry.parts]


def _identify(file: _File, settings: str, notes: Notes) -> None:
    file.sound = sound_at(file.entry.audio.path, notes) if file.entry.audio else None
    # No folder goes into the digest, so that a corpus which was only moved is recognised.
    how = ascii((file.entry.talker, file.sound and tuple(file.sound.header or ()), settings))
    file.digest = hashlib.sha256(b"\0".join([*file.contents, how.encode()])).hexdigest()[:32]


def _parse(file: _File) -> None:
    file.parsed = file.entry.parse(*file.contents)


def _add(file: _File, options: ReadingOptions, into: Transcripts) -> None:
    entry, parsed, sound = file.entry, file.parsed, file.sound
    tiers, rule = _with_talkers(assign_roles(parsed.tiers, options), entry, options)
    if sound is None and parsed.audio:
        linked = os.path.normpath(os.path.join(os.path.dirname(entry.path), parsed.audio))
        sound = sound_at(linked, into.notes) if os.path.isfile(linked) else None
    sound = sound_of_tiers(sound, tiers, entry, into.notes)
    channels = channels_of_tiers(sound, tiers, options.channel, into.notes)

    into.tiers += [(len(into.files), channels.get(tier.talker, 0), tier) for tier in tiers]
    into.files.append(Transcript(entry.path, file.digest, sound))
    into.talker_rules[rule] += 1
    if entry.talker and len(entry.talker) > 1:
        into.talkers[entry.talker["name"]] = entry.talker
    for role in sorted({"word", "phone"}.difference([tier.role for tier in tiers])):
        into.notes.remark("file", f"with no {role} tier (--{role}-tier names one)", entry.path)
    if parsed.note:
        into.notes.remark("file", parsed.note, entry.path)


def _with_talkers(
    tiers: list[Tier], entry: Entry, options: ReadingOptions
) -> tuple[list[Tier], str]:
    """Give tiers their talkers. Names on tiers win, unless there is one and a rule was given."""
    speakers = {tier.talker for tier in tiers if tier.role in ("word", "phone")}
    by_path = entry.talker["name"] if entry.talker else None
    if None in speakers and by_path is None:
        raise InputError(f"{entry.rule} finds no talker for it. Choose another rule with --talker.")
    if len(speakers) > 1:
        speech = ("word", "phone")
        named = [t._replace(talker=t.talker or by_path) if t.role in speech else t for t in tiers]
        return named, "tier name"
    (by_tier,) = speakers
    talker = by_path if by_tier is None or (options.talker and by_path) else by_tier
    owned = [t._replace(talker=talker) if t.talker in (None, by_tier) else t for t in tiers]
    return owned, entry.rule if talker == by_path else "tier name"


def _check_named_tiers(found: Transcripts, options: ReadingOptions) -> None:
    roles = {tier.role for _, _, tier in found.tiers}
    for role in ("word", "phone", "vot", "burst") if found.files and not found.unchanged else ():
        if (name := getattr(options, f"{role}_tier")) and role not in roles:
            names = sorted({repr(tier.name) for _, _, tier in found.tiers})
            raise InputError(
                f"--{role}-tier names {name!r}, and no file has such a tier"
                f"{'' if role == 'burst' else ' of intervals'}. Tiers: {listing(names, most=30)}."
            )
