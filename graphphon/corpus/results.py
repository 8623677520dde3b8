"""What saved models have in common: a name, a record in the manifest, and going out of date."""

import logging
import re
from importlib.metadata import version
from typing import Any, Literal

import pyarrow as pa

from graphphon.errors import StoreError, suggestion
from graphphon.query.paths import names_on
from graphphon.schema import NODES
from graphphon.store.manifest import Result, Side
from graphphon.store.snapshot import Snapshot
from graphphon.store.transaction import Transaction

log = logging.getLogger(__name__)

Kind = Literal["space", "memory"]


def check_name(snapshot: Snapshot, name: str, kind: Kind) -> None:
    """Refuse a name that could not lead a path, or that would hide something else."""
    if not re.fullmatch(r"[^\W\d]\w*", name):
        raise StoreError(
            f"{name!r} cannot name a {kind}. Use letters, digits and _, as in stops_2."
        )
    if (saved := snapshot.manifest.results.get(name)) and saved.kind == kind:
        return
    taken = [*snapshot.manifest.results, "annotation", *names_on(snapshot, NODES["Token"])]
    if name.casefold() in {other.partition(".")[0].casefold() for other in taken}:
        raise StoreError(f"the name {name!r} is taken in this corpus. Give the {kind} another.")


def record(
    change: Transaction,
    name: str,
    kind: Kind,
    parameters: dict[str, Any],
    tables: dict[str, pa.Table],
) -> None:
    """Save a result. Its table `tokens` has the `id` of each token that it was made from."""
    check_name(change, name, kind)
    if name in change.manifest.results:
        log.info("Replacing the saved %s %r.", kind, name)
    files = {part: change.write(f"results/{kind}", rows) for part, rows in tables.items()}
    change.manifest.results[name] = Result(kind, parameters, version("graphphon"), files)


def recorded(snapshot: Snapshot, name: str, kind: Kind) -> Result:
    saved = {key: found for key, found in snapshot.manifest.results.items() if found.kind == kind}
    if name not in saved:
        raise StoreError(f"no {kind} is saved as {name!r}. {suggestion(name, saved)}")
    if saved[name].stale:
        log.warning("The %s %r is out of date: the corpus has changed since.", kind, name)
    return saved[name]


def result_side(name: str) -> Side:
    return Side("Token", "result", name)
