"""The command that detects and corrects landmarks."""

from pathlib import Path
from typing import Annotated

import graphphon
from graphphon.cli.options import (
    Scheduler,
    StorePath,
    Where,
    flag,
    option,
)
from graphphon.errors import InputError


def landmarks(
    store: StorePath,
    where: Where = None,
    corrected: Annotated[
        Path | None, option("Take corrections from exported TextGrids.", "DIR", "--from")
    ] = None,
    learn: Annotated[
        bool, flag("--learn", "First adapt to the annotated and checked landmarks.")
    ] = False,
    scheduler: Scheduler = None,
) -> None:
    """Detect the closure, burst, voicing onset and vowel peak of stops."""
    corpus = graphphon.open(store)
    if corrected and where:
        raise InputError("--from takes every correction in the TextGrids. Leave out --where.")
    if corrected:
        corpus.correct_landmarks(corrected)
    if learn or not corrected:
        with graphphon.cluster(scheduler):
            corpus.tokens(where).detect_landmarks(learn=learn)
