"""Reading a corpus's annotation files into one table of intervals."""

import hashlib
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd

from graphphon.errors import InputError, listing
from graphphon.parallel.progress import progress
from graphphon.readers.files import read_bytes
from graphphon.readers.layout import Entry
from graphphon.readers.notes import Notes
from graphphon.readers.options import ReadingOptions
from graphphon.readers.recording import Sound, channels_of_tiers, sound_at, sound_of_tiers
from graphphon.readers.roles import UnrecognisedTiersError, assign_roles
from graphphon.readers.tier import Tier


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
    talker_rules: Counter[str] = field(default_factory=Counter)
    unchanged: int = 0
    notes: Notes = field(default_factory=Notes)

    def take_intervals(self) -> pd.DataFrame:
        """Return every interval as a row, and let go of the tiers."""
        files, channels, tiers = zip(*self.tiers, strict=True) if self.tiers else ((), (), ())
        self.tiers = []
        sizes = np.array([len(tier.labels) for tier in tiers], np.intp)
        labels = np.fromiter(chain.from_iterable(t.labels for t in tiers), object, sizes.sum())

        def repeated(values: Sequence[str | None]) -> pd.Categorical:
            return _categorical(np.array(values, object)).repeat(sizes)

        columns = {
            "file": np.array(files, np.int32).repeat(sizes),
            "channel": np.array(channels, np.int16).repeat(sizes),
            "talker": repeated([tier.talker for tier in tiers]),
            "role": repeated([tier.role or "annotation" for tier in tiers]),
            "tier": repeated([tier.name for tier in tiers]),
            "is_point": np.array([tier.is_points for tier in tiers], bool).repeat(sizes),
            "label": _categorical(labels),
            "start_time": np.concatenate([[], *(tier.starts for tier in tiers)]),
            "end_time": np.concatenate([[], *(tier.ends for tier in tiers)]),
        }
        return pd.DataFrame(columns, copy=False)


def read_transcripts(
    entries: Sequence[Entry], options: ReadingOptions, known: Mapping[str, tuple[str, str | None]]
) -> Transcripts:
    """Read every entry, apart from those whose digest and audio file are `known` by their path."""
    found = Transcripts()
    settings = repr(replace(options, audio=None, format=None))
    unaligned, aligned_stems = [], set()
    for entry in progress(entries, "Reading", total=len(entries)):
        try:
            contents = [read_bytes(part) if part else b"" for part in entry.parts]
            sound = sound_at(entry.audio.path, found.notes) if entry.audio else None
            # No folder goes into the digest, so that a corpus which was only moved is recognised.
            how = ascii((entry.talker, sound and sound.header, settings)).encode()
            digest = hashlib.sha256(b"\0".join([*contents, how])).hexdigest()[:32]
            if known.get(entry.path) == (digest, sound and sound.path):
                found.unchanged += 1
            else:
                _read(Transcript(entry.path, digest, sound), entry, contents, options, found)
            aligned_stems.add(entry.stem)
        except InputError as error:
            found.notes.problems[entry.path] = str(error)
            unaligned += [entry] * isinstance(error, UnrecognisedTiersError)

    for entry in unaligned:
        if entry.stem in aligned_stems:
            del found.notes.problems[entry.path]
            found.notes.remark("file", "passed over as the aligner's input", entry.path)
    _check_named_tiers(found, options)
    return found


def _read(
    file: Transcript,
    entry: Entry,
    contents: list[bytes],
    options: ReadingOptions,
    into: Transcripts,
) -> None:
    parsed = entry.parse(*contents)
    tiers, rule = _with_talkers(assign_roles(parsed.tiers, options), entry, options)
    sound = file.sound
    if sound is None and parsed.audio:
        linked = os.path.normpath(os.path.join(os.path.dirname(entry.path), parsed.audio))
        sound = sound_at(linked, into.notes) if os.path.isfile(linked) else None
    sound = sound_of_tiers(sound, tiers, entry, into.notes)
    channels = channels_of_tiers(sound, tiers, options.channel, into.notes)

    into.tiers += [(len(into.files), channels.get(tier.talker, 0), tier) for tier in tiers]
    into.files.append(Transcript(file.path, file.digest, sound))
    into.talker_rules[rule] += 1
    if entry.talker and len(entry.talker) > 1:
        into.talkers[entry.talker["name"]] = entry.talker
    for role in sorted({"word", "phone"}.difference(tier.role for tier in tiers)):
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


def _categorical(values: np.ndarray) -> pd.Categorical:
    codes, names = pd.factorize(values)
    return pd.Categorical.from_codes(codes, pd.Index(names, dtype="str"), validate=False)
