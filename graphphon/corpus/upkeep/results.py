"""Marking saved spaces and memories as out of date."""

import logging
import re
from collections.abc import Iterable

import msgspec

from graphphon.store.ids import Ids, among
from graphphon.store.manifest import Result, Side
from graphphon.store.transaction import Transaction

log = logging.getLogger(__name__)


def outdate_results(change: Transaction, tokens: Ids, *, measure: str | None = None) -> None:
    """Mark the models that were made from any of these tokens, or from one measure of them.

    Tokens that were only projected into a space lose their coordinates.
    """
    for name, result in change.manifest.results.items() if len(tokens) else ():
        if measure and measure not in result.parameters["measures"]:
            continue
        if len(change.read_file(result.files["tokens"], ["id"], among("id", tokens))):
            mark_outdated(name, result, "its tokens changed")
        else:
            change.delete(change.side(Side("Token", "result", name)), "id", tokens)


def outdate_results_naming(change: Transaction, properties: Iterable[str]) -> None:
    """Mark the models whose selection, labels or alignment name a property that changed."""
    for changed in properties:
        for name, result in change.manifest.results.items():
            if re.search(
                rf"(?<!\w){re.escape(changed)}(?!\w)",
                msgspec.json.encode(result.parameters["paths"]).decode(),
                re.IGNORECASE,
            ):
                mark_outdated(name, result, f"{changed} changed")


def mark_outdated(name: str, result: Result, why: str) -> None:
    if not result.stale:
        result.stale = True
        log.warning("The %s %r is now out of date: %s.", result.kind, name, why)
