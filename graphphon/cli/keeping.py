"""Commands that look after a store."""

from pathlib import Path
from typing import Annotated

import typer

import graphphon
from graphphon.cli.options import StorePath, option
from graphphon.cli.output import emit
from graphphon.errors import StoreError, counted


def check(store: StorePath) -> None:
    """Verify the store's files, its references and its audio."""
    found = graphphon.open(store).check()
    if not found:
        raise StoreError(f"{counted(len(found.problems), 'problem')} in {store}:\n{found}")
    print(found)


def relink(
    store: StorePath,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where the audio is now.")],
) -> None:
    """Find audio that was moved or renamed."""
    graphphon.open(store).relink(folder)


def history(store: StorePath) -> None:
    """List the commits that are kept."""
    emit(graphphon.open(store).history(), None, False)


def revert(
    store: StorePath,
    commit: Annotated[int, typer.Argument(metavar="COMMIT", help="A number from `history`.")],
) -> None:
    """Return to an earlier commit. This can itself be undone."""
    graphphon.open(store).revert(commit)


def compact(
    store: StorePath,
    keep_days: Annotated[float, option("How much history to keep. Default: 7.", "DAYS")] = 7,
) -> None:
    """Merge small files, and delete orphans and old commits."""
    graphphon.open(store).compact(keep_days=keep_days)
