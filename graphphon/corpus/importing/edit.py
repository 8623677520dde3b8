"""One change to the corpus itself, with the books that every such change keeps."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from graphphon.corpus.importing.catalog import Catalog
from graphphon.corpus.importing.removal import Removal
from graphphon.corpus.importing.vocabulary import Vocabulary
from graphphon.store.ids import Ids, among
from graphphon.store.snapshot import Snapshot
from graphphon.store.transaction import Transaction

WATCHED = ("channel", "word_id", "slot")


class Edit:
    def __init__(self, change: Transaction) -> None:
        self.change = change
        self.checkpoint()
        self.catalog = Catalog(change)
        self.vocabulary = Vocabulary(change)
        self.removal = Removal(change, self.before)

    def checkpoint(self) -> None:
        """From here on, match nodes against those written so far."""
        self.before = Snapshot(self.change.root, copy.deepcopy(self.change.manifest))

    def stored(self, node: str, columns: Sequence[str], sources: Ids) -> pd.DataFrame:
        """Return ids and columns of the nodes that some files gave before this edit."""
        return self.before.read(node, ["id", *columns], among("source_id", sources)).to_pandas()

    def settle(self, node: str, matched: Ids, old: pd.DataFrame) -> Ids:
        """Give fresh ids where `matched` has -1, and do away with the old nodes left over."""
        self.removal.gone(node, old["id"][~old["id"].isin(matched)] if len(old) else [])
        ids = matched.copy()
        ids[matched < 0] = self.change.new_ids(int((matched < 0).sum()))
        return ids

    def write_landmarks(
        self, landmarks: Mapping[str, Any], sources: Ids, *, also_of_tokens: ArrayLike = ()
    ) -> Ids:
        """Put annotated landmarks in place of those that the same files gave before.

        On `also_of_tokens`, they replace another file's landmarks of the same kind too.
        """
        new, keys = pd.DataFrame(landmarks), ["token_id", "kind", "time"]
        rivals = among("token_id", also_of_tokens) & pc.field("source_id").is_valid()
        rivals &= pc.field("kind").isin(pa.array(new["kind"].unique().tolist(), pa.string()))
        old = self.before.read(
            "Landmark", ["id", *keys], among("source_id", sources) | rivals
        ).to_pandas()
        self.change.delete("Landmark", "id", old["id"].to_numpy())
        matched = matched_ids(new, old, keys)
        disturbed = np.concatenate(
            [old["token_id"][~old["id"].isin(matched)], new["token_id"][matched < 0]]
        )
        self.removal.disturbed(disturbed[disturbed < self.before.manifest.next_id])
        ids = self.settle("Landmark", matched, old)
        rows = new.assign(id=ids, source="annotated")
        self.change.append("Landmark", pa.Table.from_pandas(rows, preserve_index=False))
        return ids

    def note_changes(self, tokens: Mapping[str, Any], old: pd.DataFrame) -> None:
        """Note the kept tokens that now have another channel, word or slot."""
        if old.empty:
            return
        new = pa.table({n: tokens[n] for n in ("id", *WATCHED) if n in tokens}).to_pandas()
        new = new.reindex(columns=["id", *WATCHED]).set_index("id").astype(object).fillna(0)
        kept = (
            old[old["id"].isin(new.index)].set_index("id")[list(WATCHED)].astype(object).fillna(0)
        )
        differs = kept != new.loc[kept.index]
        self.removal.disturbed(kept.index[differs.any(axis=1)])


def matched_ids(new: pd.DataFrame, old: pd.DataFrame, keys: Sequence[str]) -> Ids:
    """Return the id of the old row with each new row's keys, or -1. Twins pair off in order."""
    if old.empty or new.empty:
        return np.full(len(new), -1)

    def numbered(rows: pd.DataFrame) -> pd.DataFrame:
        # To the microsecond, since programs write times back with more or fewer digits.
        rows = rows[list(keys)].round(6).reset_index(drop=True)
        rows = rows.astype(dict.fromkeys(rows.select_dtypes("category"), "str"))
        return rows.assign(twin=rows.groupby(list(keys), dropna=False, sort=False).cumcount())

    found = numbered(new).merge(numbered(old).assign(id=old["id"].to_numpy()), how="left")
    return found["id"].fillna(-1).to_numpy(np.int64, copy=True)
