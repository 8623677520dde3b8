"""The command that detects and corrects landmarks."""

from pathlib import Path
from typing import Annotated

import graphphon
from graphphon.cli.options import (
    Scheduler,
    StorePath,
    Where,
    option,
)
from graphphon.errors import InputError


def landmarks(
    store: StorePath,
    where: Where = None,
    corrected: Annotated[
        Path | None, option("Take corrections from exported TextGrids.", "DIR", "--from")
    ] = None,
    scheduler: Scheduler = None,
) -> None:
    """Detect the burst, voicing onset and vowel peak of stops before vowels."""
    corpus = graphphon.open(store)
    if corrected and where:
        raise InputError("--from takes every correction in the TextGrids. Leave out --where.")
    if corrected:
        corpus.correct_landmarks(corrected)
    else:
        with graphphon.cluster(scheduler):
            corpus.tokens(where).detect_landmarks()
