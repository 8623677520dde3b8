"""Dropping measures whose windows have moved, as when a neighbour or a landmark is corrected."""

import logging
from collections.abc import Collection

import pandas as pd
import pyarrow.compute as pc

from graphphon.corpus.corpus import Corpus
from graphphon.corpus.upkeep.results import outdate_results
from graphphon.errors import QueryError, StoreError, counted
from graphphon.store.store import Store

log = logging.getLogger(__name__)


def drop_outdated_measures(store: Store, only: Collection[str] | None = None) -> None:
    """Find each stored value's window anew, and drop the value where that differs."""
    sides = [
        side
        for side in store.snapshot().manifest.sides
        if side.kind == "measure" and side.files and (only is None or side.name in only)
    ]
    if not sides:
        return
    from graphphon.corpus.measures.detected import FINDS, publish_landmarks
    from graphphon.corpus.measures.measure import LeftOut, row_hashes
    from graphphon.corpus.measures.named import KINDS, stored_measure

    corpus, order = Corpus(store), list(KINDS)
    for side in (side for side in sides if side.name not in KINDS):
        raise StoreError(f"this store has a measure {side.name!r}. Upgrade graphphon to change it.")
    with store.transaction() as change:
        for like in sorted(sides, key=lambda side: order.index(side.name)):
            side, measure = change.side(like), stored_measure(like)
            stored = change.read(side, ["id", "_place"], pc.field("_place") > 0).to_pandas()
            if stored.empty:
                continue
            nodes = corpus.nodes(side.node, "id IN $ids", ids=stored["id"])
            try:
                rows = measure.locate(nodes, LeftOut())
                now = pd.Series(row_hashes(rows), rows["id"]).reindex(stored["id"], fill_value=0)
                moved = stored["id"][stored["_place"] != now.to_numpy()].to_numpy()
            except QueryError:  # its window names a property that is gone
                moved = stored["id"].to_numpy()
            if not len(moved):
                continue
            change.delete(side, "id", moved)
            if side.name in FINDS:
                publish_landmarks(store, measure, moved)
            outdate_results(change, moved, measure=side.name)
            log.warning(
                "Dropped %s of %s, as what it was measured from has changed.",
                side.name,
                counted(len(moved), side.node.lower()),
            )
