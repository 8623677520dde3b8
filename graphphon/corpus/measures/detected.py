"""Keeping detected landmarks in step with the measure that finds them."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from graphphon.corpus.importing.edit import matched_ids
from graphphon.corpus.importing.removal import among
from graphphon.corpus.measures.measure import Measure
from graphphon.store.store import Store


def publish_landmarks(
    store: Store, measure: Measure, tokens: NDArray[np.int64], kinds: list[str]
) -> None:
    """Make a Landmark of each `_<kind>` that the measure holds. Annotated ones are not touched."""
    snapshot = store.snapshot()
    found = snapshot.read(snapshot.side(measure.side), where=among("id", tokens)).to_pandas()
    new = pd.concat(
        pd.DataFrame(
            {
                "token_id": found["id"],
                "kind": kind,
                "time": found[f"_{kind}"],
                "confidence": found[f"_{kind}_confidence"],
            }
        )
        for kind in kinds
    ).dropna()
    ours = (
        among("token_id", tokens)
        & (pc.field("source") == "detected")
        & pc.field("kind").isin(kinds)
    )
    keys = ["token_id", "kind", "time"]
    old = snapshot.read("Landmark", ["id", *keys], ours).to_pandas()
    if len(old) == len(new) and (matched_ids(new, old, keys) >= 0).all():
        return
    with store.transaction() as change:
        old = change.read("Landmark", ["id", *keys], ours).to_pandas()
        matched = matched_ids(new, old, keys)
        outdated = old["id"][~old["id"].isin(matched)]
        change.delete("Landmark", "id", outdated)
        for side in change.sides("Landmark"):
            change.delete(side, "id", outdated)
        fresh = new[matched < 0]
        rows = fresh.assign(id=change.new_ids(len(fresh)), source="detected")
        change.append("Landmark", pa.Table.from_pandas(rows, preserve_index=False))
