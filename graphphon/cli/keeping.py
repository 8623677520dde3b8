"""Commands that look after a store."""

import json
import logging
from pathlib import Path
from typing import Annotated

import typer

import graphphon
from graphphon.cli.options import Overwrite, StorePath, flag, option
from graphphon.cli.output import check_output, emit
from graphphon.errors import StoreError, counted
from graphphon.store.folder import KEEP_DAYS

log = logging.getLogger(__name__)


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


def provenance(
    store: StorePath,
    name: Annotated[str, typer.Argument(metavar="NAME", help="A path, a space or a memory.")],
    as_json: Annotated[bool, flag("--json", "Print JSON.")] = False,
    output: Annotated[
        Path | None, option("Save the tokens left out.", "FILE", "--output", "-o")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Say how a path's values or a model were made, with a methods paragraph."""
    check_output(output, overwrite)
    found = graphphon.open(store).provenance(name)
    print(json.dumps(found.to_dict(), indent=2) if as_json else found)
    if output:
        emit(found.left_out, output, overwrite)


def history(store: StorePath) -> None:
    """List the commits that are kept."""
    emit(graphphon.open(store).history(), None, False)


def revert(
    store: StorePath,
    commit: Annotated[int, typer.Argument(metavar="COMMIT", help="A number from `history`.")],
) -> None:
    """Return to an earlier commit. This can itself be undone."""
    from graphphon.store.store import restore_manifest

    if restored := restore_manifest(store):
        log.info("Restored the manifest from commit %d.", restored)
    if commit != restored:
        graphphon.open(store).revert(commit)


def compact(
    store: StorePath,
    keep_days: Annotated[
        float, option(f"How much history to keep. Default: {KEEP_DAYS}.", "DAYS")
    ] = KEEP_DAYS,
) -> None:
    """Merge small files, and delete orphans and old commits."""
    graphphon.open(store).compact(keep_days=keep_days)
