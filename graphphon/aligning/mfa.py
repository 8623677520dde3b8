"""Calling an installed Montreal Forced Aligner, for any language that it has a model of."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import soundfile

from graphphon.aligning.utterance import (
    SAMPLE_RATE,
    Alignment,
    Failure,
    Utterance,
    in_batches,
    samples_of,
)
from graphphon.errors import GraphphonError, InputError
from graphphon.export.textgrid import Interval
from graphphon.parallel.threads import core_count
from graphphon.readers.textgrid import parse_textgrid
from graphphon.readers.tier import Tier
from graphphon.store.audio_files import stamp_of

# MFA is slow to start and adapts to each talker, so a call gets much. A stopped run loses one call.
_SECONDS_IN_A_CALL = 3 * 3600
_LINES_OF_ERROR = 15


class Mfa:
    """A model or a dictionary is a file, or the name of one that MFA has downloaded."""

    def __init__(self, model: str, dictionary: str) -> None:
        if (program := shutil.which("mfa")) is None:
            raise GraphphonError(
                "there is no command `mfa`. Install the Montreal Forced Aligner (conda install -c "
                "conda-forge montreal-forced-aligner), and put its environment on the PATH."
            )
        self._program = program
        self._resources = [
            os.path.abspath(name) if os.path.exists(name) else name
            for name in map(os.path.expanduser, (dictionary, model))
        ]
        stamps = [stamp_of(name) for name in self._resources]
        self._settings = [
            stamp.fingerprint if stamp else name
            for name, stamp in zip(self._resources, stamps, strict=True)
        ]

    def settings_for(self, utterances: Sequence[Utterance]) -> object:
        return self._settings

    def align(self, utterances: Sequence[Utterance]) -> Iterator[Alignment | Failure]:
        for batch in in_batches(utterances, _SECONDS_IN_A_CALL):
            with tempfile.TemporaryDirectory(prefix="graphphon-mfa-") as scratch:
                results = self._align_batch(batch, Path(scratch))
            yield from results

    def _align_batch(self, batch: list[Utterance], scratch: Path) -> list[Alignment | Failure]:
        """MFA gets a WAV for each utterance, so that channels and an MP3's times are ours."""
        speakers: dict[object, int] = {}
        names: list[Path | Failure] = []
        for number, utterance in enumerate(batch):
            try:
                samples = samples_of(utterance)
            except InputError as error:
                names.append(Failure(str(error)))
                continue
            speaker = speakers.setdefault(_speaker_of(utterance), len(speakers))
            names.append(name := Path(f"speaker{speaker}", f"utterance{number}"))
            stem = scratch / "corpus" / name
            stem.parent.mkdir(parents=True, exist_ok=True)
            soundfile.write(stem.with_suffix(".wav"), samples, SAMPLE_RATE)
            stem.with_suffix(".lab").write_text(" ".join(utterance.text.split()), "utf-8")
        if speakers:
            self._call(scratch, n_jobs=min(core_count(), len(speakers)))
        return [
            name if isinstance(name, Failure) else _result_at(scratch / "grids" / name)
            for name in names
        ]

    def _call(self, scratch: Path, *, n_jobs: int) -> None:
        options = ["--temporary_directory", scratch / "work", "--num_jobs", str(n_jobs)]
        options += ["--output_format", "long_textgrid"]
        arguments = [scratch / "corpus", *self._resources, scratch / "grids"]
        ended = subprocess.run(
            [self._program, "align", *map(str, options), "--", *map(str, arguments)],
            stdin=subprocess.DEVNULL,
            # Where a person is watching, MFA shows its own progress and errors.
            stdout=sys.stderr if sys.stderr.isatty() else subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )
        if ended.returncode:
            said = [line.rstrip() for line in (ended.stdout or "").splitlines() if line.strip()]
            heading = f"the Montreal Forced Aligner failed, with status {ended.returncode}."
            raise GraphphonError("\n".join([heading, *said[-_LINES_OF_ERROR:]]))


def _speaker_of(utterance: Utterance) -> object:
    """Return what utterances of one voice share. Too fine a guess only makes MFA adapt less."""
    folder, name = os.path.split(utterance.audio)
    if utterance.talker:
        return utterance.audio, utterance.talker
    prefix, *rest = re.split(r"[_\- ]", name)
    return folder, prefix if rest and not prefix.isdigit() else None


def _result_at(stem: Path) -> Alignment | Failure:
    grid = stem.with_suffix(".TextGrid")
    if not grid.exists():
        return Failure("the Montreal Forced Aligner could not align it")
    tiers = {tier.name: tier for tier in parse_textgrid(grid.read_bytes()).tiers}
    return Alignment(_labelled(tiers["words"]), _labelled(tiers["phones"]))


def _labelled(tier: Tier) -> list[Interval]:
    rows = zip(tier.starts.tolist(), tier.ends.tolist(), tier.labels, strict=True)
    return [(start, end, label) for start, end, label in rows if label]
