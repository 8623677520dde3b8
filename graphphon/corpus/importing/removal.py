"""Taking nodes out of the graph, without ever losing the user's own work unasked."""

import logging
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike, NDArray

from graphphon.corpus.properties import stored_properties
from graphphon.errors import StoreError, counted
from graphphon.schema import NODES
from graphphon.store.snapshot import Snapshot
from graphphon.store.transaction import Transaction

log = logging.getLogger(__name__)

Ids = NDArray[np.int64]

_MOST_SHOWN = 20


def among(column: str, values: ArrayLike) -> pc.Expression:
    return pc.field(column).isin(pa.array(np.asarray(values, np.int64)))


class Removal:
    """Collects the nodes that a change does away with, and the tokens that it disturbs."""

    def __init__(self, change: Transaction, before: Snapshot) -> None:
        self._change, self._before = change, before
        self._gone: dict[str, list[Ids]] = defaultdict(list)
        self._moved: list[Ids] = []
        self._relabelled: list[Ids] = []

    def gone(self, node: str, ids: ArrayLike) -> None:
        self._gone[node].append(np.asarray(ids, np.int64))

    def moved(self, token_ids: ArrayLike) -> None:
        """Note tokens whose landmarks or audio changed, so that their measures no longer hold."""
        self._moved.append(np.asarray(token_ids, np.int64))

    def relabelled(self, token_ids: ArrayLike) -> None:
        """Note tokens that stand in another word or slot, so that models no longer hold."""
        self._relabelled.append(np.asarray(token_ids, np.int64))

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
        self._outdate(tokens)

    def _outdate(self, gone_tokens: Ids) -> None:
        change, moved = self._change, _joined(self._moved)
        if len(moved):
            landmarks = change.read("Landmark", ["id"], among("token_id", moved))["id"].to_numpy()
            detected = among("token_id", moved) & (pc.field("source") == "detected")
            change.delete("Landmark", "id", change.read("Landmark", ["id"], detected)["id"])
            for node, ids in (("Token", moved), ("Landmark", landmarks)):
                for side in (side for side in change.sides(node) if side.kind == "measure"):
                    change.delete(side, "id", ids)
        touched = _joined([gone_tokens, moved, *self._relabelled])
        for name, result in change.manifest.results.items() if len(touched) else ():
            if len(change.read_file(result.files["tokens"], ["id"], among("id", touched))):
                result.stale = True
                log.warning("The %s %r is now out of date: its tokens changed.", result.kind, name)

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
