"""Taking nodes out of the graph, without ever losing the user's own work unasked."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from graphphon.corpus.properties import stored_properties
from graphphon.corpus.upkeep.results import outdate_results
from graphphon.errors import StoreError, counted
from graphphon.schema import NODES
from graphphon.store.ids import Ids, among
from graphphon.store.snapshot import Snapshot
from graphphon.store.transaction import Transaction

_MOST_SHOWN = 20


class Removal:
    """Collects the nodes that a change does away with, and the tokens that it disturbs."""

    def __init__(self, change: Transaction, before: Snapshot) -> None:
        self._change, self._before = change, before
        self._gone: dict[str, list[Ids]] = defaultdict(list)
        self._disturbed: list[Ids] = []

    def gone(self, node: str, ids: ArrayLike) -> None:
        self._gone[node].append(np.asarray(ids, np.int64))

    def disturbed(self, token_ids: ArrayLike) -> None:
        """Note tokens with other landmarks, or another word or slot: models no longer hold."""
        self._disturbed.append(np.asarray(token_ids, np.int64))

    def apply(self, *, replace: bool) -> None:
        change, tokens = self._change, _joined(self._gone["Token"])
        if len(tokens):
            self.gone("Landmark", change.read("Landmark", ["id"], among("token_id", tokens))["id"])
        gone = {node: ids for node, parts in self._gone.items() if len(ids := _joined(parts))}
        if not replace and (losses := [x for item in gone.items() for x in self._losses(*item)]):
            more = [f"  and {len(losses) - _MOST_SHOWN:,} more"] * (len(losses) > _MOST_SHOWN)
            raise StoreError(
                "\n".join(
                    [
                        f"this would lose your own work on {counted(len(losses), 'node')}:",
                        *losses[:_MOST_SHOWN],
                        *more,
                        "Nothing was changed. To go ahead without it, use --replace.",
                    ]
                )
            )
        change.delete("Landmark", "token_id", tokens)
        if len(tokens) and len(change.read("Exemplar", ["id"], among("token_id", tokens))):
            exemplars = change.read("Exemplar").to_pandas()  # a memory outlives its tokens
            exemplars["token_id"] = exemplars["token_id"].mask(exemplars["token_id"].isin(tokens))
            change.replace("Exemplar", pa.Table.from_pandas(exemplars, preserve_index=False))
        for node, ids in gone.items():
            for side in change.sides(node):
                change.delete(side, "id", ids)
        outdate_results(change, _joined([tokens, *self._disturbed]))

    def _losses(self, node: str, ids: Ids) -> Iterator[str]:
        own = stored_properties(self._before, node, "annotated")
        own = own[own.index.isin(ids)]
        lost = {key: ", ".join(row.dropna().index) for key, row in own.iterrows()}
        if node == "Landmark":
            corrected = pc.field("source_id").is_null() & (pc.field("source") == "annotated")
            found = self._before.read(node, ["id"], among("id", ids) & corrected)["id"]
            lost |= dict.fromkeys(found.to_pylist(), "its corrected time")
        if not lost:
            return
        telling = {"label", "kind", "start_time", NODES[node].key, "id", "recording_id"}
        columns = [name for name in NODES[node].columns if name in telling]
        recordings = self._before.read("Recording", ["id", "name"]).to_pydict()
        names = dict(zip(recordings["id"], recordings["name"], strict=True))
        for row in self._before.read(node, columns, among("id", list(lost))).to_pylist():
            what, recording = lost[row.pop("id")], names.get(row.pop("recording_id", None))
            where = f" in {recording}" if recording else ""
            yield f"  {node} {' at '.join(map(str, row.values()))}{where}: {what}"


def _joined(parts: list[Ids]) -> Ids:
    return np.concatenate([np.empty(0, np.int64), *parts])
