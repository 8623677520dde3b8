"""What an import learns from audio: its header, and which channel each talker is on."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphphon.acoustics.audio import Audio, Header
from graphphon.acoustics.channels import talker_channels
from graphphon.errors import InputError
from graphphon.phones.labels import is_pause
from graphphon.readers.files import read_bytes, split_name
from graphphon.readers.layout import Entry
from graphphon.readers.notes import Notes
from graphphon.readers.options import ReadingOptions
from graphphon.readers.pairing import VIDEO_EXTENSIONS, Pairing
from graphphon.readers.roles import assign_roles
from graphphon.readers.textgrid import parse_textgrid
from graphphon.readers.tier import Tier
from graphphon.store.audio_files import Stamp, stamp_of

_LENGTH_TOLERANCE = 0.03  # seconds: aligners round a file's end to their frames
_LONGEST_UNMARKED_END = 0.15  # seconds: they drop the last frames, and an MP3's padding
_BYTES_OF_A_HEADER = 128
_CONVERT = "Convert it to WAV or FLAC."


class Sound(NamedTuple):
    path: str
    header: Header | None
    stamp: Stamp | None = None


def sound_at(path: str, notes: Notes) -> Sound:
    """Return audio with its header. Audio that is missing or cut off has none, and is noted.

    A whole file that cannot be read is a problem, which stops the import.
    """
    try:
        with Audio(path) as audio:
            return Sound(path, audio.header, stamp_of(path))
    except InputError as error:
        if os.path.isfile(path) and os.path.getsize(path) >= _BYTES_OF_A_HEADER:
            notes.problems[path] = f"this audio cannot be read. {_CONVERT}"
        else:
            notes.remark("recording", f"whose audio {error}", path)
        return Sound(path, None)


def paired_sound(pairing: Pairing | None, notes: Notes) -> Sound | None:
    """Return an annotation file's audio, or raise if it is in a format that cannot be read."""
    if pairing is None:
        return None
    if split_name(pairing.path)[2] in VIDEO_EXTENSIONS:
        notes.remark("video", "whose sound is not read (save it as WAV or FLAC)", pairing.path)
        return None
    sound = sound_at(pairing.path, notes)
    if notes.problems.pop(pairing.path, None) and not pairing.is_guess:
        raise InputError(f"its audio {os.path.basename(pairing.path)} cannot be read. {_CONVERT}")
    return sound


def sound_of_tiers(
    sound: Sound | None, tiers: Sequence[Tier], entry: Entry, notes: Notes
) -> Sound | None:
    """Return the sound, unless it was a guess and is of another length or is another grid's."""
    end = max((tier.ends[-1] for tier in tiers if tier.labels), default=0.0)
    overrun = end - sound.header.duration if sound and sound.header else np.nan
    guess = entry.audio.path if entry.audio and entry.audio.is_guess else None
    if guess and _is_aligned_already(guess):
        sound = None
    elif guess and not -_LONGEST_UNMARKED_END <= overrun <= _LENGTH_TOLERANCE:
        notes.remark("audio file", "passed over for a length unlike its grid's", guess)
        sound = None
    if sound is None:
        notes.remark("file", "with no audio (--audio names its folder)", entry.path)
    elif overrun > _LENGTH_TOLERANCE:
        notes.remark("file", "longer than its audio", entry.path)
    return sound


def _is_aligned_already(audio: str) -> bool:
    """Say whether words or phones lie beside it. An aligner's input has only a transcript."""
    with suppress(InputError):
        grid = parse_textgrid(read_bytes(os.path.splitext(audio)[0] + ".TextGrid"))
        return bool(assign_roles(grid.tiers, ReadingOptions()))
    return False


def channels_of_tiers(
    sound: Sound | None, tiers: Sequence[Tier], given: int | None, notes: Notes
) -> dict[str | None, int]:
    if sound is None or sound.header is None:
        return {}
    if sound.header.n_channels == 1:
        return {tier.talker: 1 for tier in tiers}
    speech = {}
    for tier in tiers:
        spoken = [tier.role in ("word", "phone") and not is_pause(label) for label in tier.labels]
        if any(spoken):
            speech[tier.talker] = np.column_stack([tier.starts, tier.ends])[spoken]
    return channels_of_talkers(sound, speech, given, notes)


def channels_of_talkers(
    sound: Sound, speech: Mapping[str | None, NDArray[np.float64]], given: int | None, notes: Notes
) -> dict[str | None, int]:
    """Return each talker's channel in a file of several, given the times at which they speak."""
    if given and sound.header and given > sound.header.n_channels:
        raise InputError(f"{sound.path} has no channel {given}.")
    if given or not speech:
        return dict.fromkeys(speech, given or 1)
    with Audio(sound.path) as audio:
        channels = dict(zip(speech, talker_channels(audio, list(speech.values())), strict=True))
    chosen = ", ".join(f"{talker} on {channel}" for talker, channel in channels.items())
    notes.remark("recording", "with channels told apart by loudness", f"{sound.path} ({chosen})")
    return channels
