"""Fixing a set of nodes: a seeded sample, or a subset kept under a name."""

import numpy as np

from graphphon.corpus.selection import Selection
from graphphon.errors import QueryError, StoreError
from graphphon.query.paths import names_on
from graphphon.store.manifest import Side


def sample(selection: Selection, n: int, by: str | None, seed: int) -> Selection:
    if n < 0 or seed < 0:
        raise QueryError("a sample's size and seed cannot be negative.")
    rows = selection.table("id AS _id", by or "1 AS _all")
    rows = rows.iloc[np.random.default_rng(seed).permutation(len(rows))]
    chosen = rows.groupby(list(rows.columns[1:]), dropna=False).head(n)
    return selection.where("id IN $sampled", sampled=chosen["_id"].sort_values())


def save_subset(selection: Selection, name: str) -> None:
    node, ids = selection.node, selection.ids()
    if not len(ids):
        raise selection.empty_error()
    with selection.corpus.store.transaction() as change:
        side = Side(node.name, "subset", name.casefold())
        taken = {other.casefold() for other in names_on(change, node)}
        if not name.isidentifier() or (name.casefold() in taken and not change.side(side).files):
            raise StoreError(
                f"{name!r} cannot name a subset. Use a new name of letters, digits and _."
            )
        change.drop(side)
        change.upsert(side, {"id": ids, name: np.ones(len(ids), bool)})
