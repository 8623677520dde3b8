"""Writing the grids, and remembering from what each was made, so that a run can resume."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from graphphon.aligning.recordings import Recording
from graphphon.aligning.utterance import UNKNOWN_PHONE, Alignment, Failure, Utterance
from graphphon.aligning.words import is_remark
from graphphon.errors import InputError
from graphphon.export.files import staged
from graphphon.export.textgrid import Interval, textgrid_text

_JOURNAL = ".aligned.jsonl"
_UNALIGNED_WORD = "<unk>"


class Made(msgspec.Struct):
    """One grid that was written, and what the summary says of it."""

    grid: str
    inputs: str
    """A digest of the audio, the utterances and the aligner."""
    content: str
    n_words: int
    unknown_words: list[str]
    doubts: list[float]
    unaligned: list[tuple[float, str]]


class Grids:
    """The output folder. A grid is replaced only if it is still just as it was written."""

    def __init__(self, folder: str) -> None:
        self._folder = Path(folder)
        self._made: dict[str, list[Made]] = defaultdict(list)
        journal = self._folder / _JOURNAL
        for line in journal.read_bytes().splitlines() if journal.exists() else ():
            with suppress(msgspec.DecodeError, UnicodeError):  # cut short when a run was killed
                made = msgspec.json.decode(line, type=Made)
                self._made[made.grid].append(made)

    def finished(self, recording: Recording, inputs: str) -> Made | None:
        """Return the record of a grid that can stay, or None if one is to be written."""
        path = self._folder / recording.grid
        if not path.exists():
            return None
        content, history = digest(path.read_bytes()), self._made[recording.grid]
        same = [made for made in history if made.content == content]
        # A grid that was corrected since stays for as long as its sources do.
        for made in same or history[-1:]:
            if made.inputs == inputs:
                return made
        if same:
            return None
        raise InputError(
            f"{path} was {'edited after it was aligned from other input' if history else 'there'}, "
            "and is left as it is. Move it away to align again."
        )

    def write(
        self, recording: Recording, inputs: str, results: Sequence[Alignment | Failure]
    ) -> Made:
        if self.finished(recording, inputs):  # someone may have saved one during a long run
            raise InputError(f"{self._folder / recording.grid} appeared while this was aligned.")
        content = _grid_text(recording, results).encode()
        made = Made(recording.grid, inputs, digest(content), 0, [], [], [])
        for utterance, result in zip(recording.utterances, results, strict=True):
            if isinstance(result, Failure):
                made.unaligned.append((utterance.start, result.reason))
            else:
                made.n_words += len(result.words)
                made.unknown_words += _unknown_words(result)
                made.doubts += [utterance.start + time for time in result.doubts]
        # The record goes first: a grid without one would be taken for somebody else's.
        self._folder.mkdir(parents=True, exist_ok=True)
        with (self._folder / _JOURNAL).open("ab") as journal:
            journal.write(b"\n" + msgspec.json.encode(made))
        with staged(self._folder / recording.grid, overwrite=True) as scratch:
            scratch.write_bytes(content)
        return made


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def _unknown_words(alignment: Alignment) -> list[str]:
    spans = {(start, end) for start, end, phone in alignment.phones if phone == UNKNOWN_PHONE}
    unknown = [word for start, end, word in alignment.words if (start, end) in spans]
    return [word for word in unknown if not is_remark(word)]


def _grid_text(recording: Recording, results: Sequence[Alignment | Failure]) -> str:
    """Return tiers named as the Montreal Forced Aligner names them."""
    tiers: dict[str, list[Interval]] = defaultdict(list)
    for utterance, result in zip(recording.utterances, results, strict=True):
        if isinstance(result, Failure):
            length = utterance.end - utterance.start
            labels = {
                "words": _UNALIGNED_WORD,
                "phones": UNKNOWN_PHONE,
                "unaligned": utterance.text,
            }
            found = {kind: [(0.0, length, label)] for kind, label in labels.items()}
        else:
            found = {"words": result.words, "phones": result.phones}
        for kind, intervals in found.items():
            name = f"{utterance.talker} - {kind}" if utterance.talker else kind
            tiers[name] += _in_recording(intervals, utterance)
    return textgrid_text(recording.duration, tiers)


def _in_recording(intervals: list[Interval], utterance: Utterance) -> list[Interval]:
    def time(since_start: float) -> float:
        return min(max(round(utterance.start + since_start, 6), utterance.start), utterance.end)

    moved = [(time(start), time(end), label) for start, end, label in intervals]
    return [(start, end, label) for start, end, label in moved if start < end]
