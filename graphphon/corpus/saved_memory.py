"""A memory in the graph: Exemplar nodes in temporal order, linked to their tokens and labels."""

from __future__ import annotations

import uuid
from dataclasses import asdict
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from graphphon.corpus.cue_table import Cues
from graphphon.corpus.importing.edit import matched_ids
from graphphon.corpus.memory import Memory
from graphphon.corpus.results import record, recorded
from graphphon.corpus.selection import WHO
from graphphon.corpus.upkeep.results import mark_outdated
from graphphon.enrich.runs import nullable
from graphphon.exemplar.memory import ExemplarMemory
from graphphon.export.frames import to_arrow, to_frame
from graphphon.export.graphs import PropertyGraph
from graphphon.store.ids import Ids, among
from graphphon.store.manifest import Side
from graphphon.store.transaction import Transaction

if TYPE_CHECKING:
    from graphphon.corpus.corpus import Corpus


def memory_graph(memory: Memory) -> PropertyGraph:
    """Return the memory as it would be saved, with its tokens and labels. Nothing is committed."""
    name = f"memory_{uuid.uuid4().hex[:8]}"
    with memory.corpus.store.trial():
        save_memory(memory, name)
        graph = memory.corpus.nodes("Exemplar", "memory = $name", name=name).subgraph()
    graph.nodes["Exemplar"] = graph.nodes["Exemplar"].drop_columns("memory")
    return graph


def save_memory(memory: Memory, name: str) -> None:
    heard, model = memory.heard, memory.model
    parameters = {
        "selection": memory.selection,
        "labels": memory.labels,
        "measures": ["release", "vowel peak"] if memory.cues.sample_rate else [],
        "paths": [memory.selection, *memory.labels, *memory.cues.means],
        "settings": asdict(model.settings),
        "cues": asdict(memory.cues),
    }
    with memory.corpus.store.transaction() as change:
        tables = {"tokens": to_arrow(heard[WHO]), "labels": to_arrow(model.labels)}
        record(change, name, "memory", parameters, tables)
        tokens = heard["id"].to_numpy()
        exists = np.isin(tokens, change.read("Token", ["id"], among("id", tokens))["id"])
        if memory.is_stale or not exists.all() or not memory.cues.still_give(memory.corpus, heard):
            mark_outdated(name, change.manifest.results[name], "its tokens changed")

        keys = {"position": np.arange(1, len(heard) + 1), "rate": heard["rate"].to_numpy()}
        old = change.read("Exemplar", where=pc.field("memory") == name).to_pandas()
        ids = matched_ids(pd.DataFrame(keys | {"token_id": tokens}), old, [*keys, "token_id"])
        ids[ids < 0] = change.new_ids(int((ids < 0).sum()))
        for side in change.sides("Exemplar"):
            change.delete(side, "id", np.setdiff1d(old["id"], ids))
        change.delete("Exemplar", "id", old["id"])
        change.delete("LABELED", "exemplar_id", old["id"])

        links = {
            "token_id": nullable(tokens, exists),
            "next_id": pa.array([*ids[1:].tolist(), None], pa.int64()),
        }
        own = {
            "id": ids,
            "memory": pa.repeat(name, len(ids)),
            "onset": model.onsets,
            "age": model.ages,
        }
        change.append("Exemplar", own | keys | links)
        change.drop(_values(name))
        change.upsert(_values(name), to_arrow(heard.drop(columns=[*WHO, "rate"]).assign(id=ids)))
        _link_labels(change, ids, tables["labels"])


def load_memory(corpus: Corpus, name: str) -> Memory:
    snapshot = corpus.store.snapshot()
    corpus.database.check_audio(snapshot)
    result = recorded(snapshot, name, "memory")
    saved, cues = result.parameters, Cues(**result.parameters["cues"])
    tokens, labels = (
        to_frame(snapshot.read_file(result.files[part])) for part in ("tokens", "labels")
    )
    nodes = (
        snapshot.read("Exemplar", where=pc.field("memory") == name).sort_by("position").to_pandas()
    )
    values = (
        snapshot.read(snapshot.side(_values(name))).to_pandas().set_index("id").loc[nodes["id"]]
    )
    heard = tokens.join(values.reset_index(drop=True)).assign(rate=nodes["rate"])
    model = ExemplarMemory(**saved["settings"])
    model.add(*cues.arrays(heard), labels, talkers=heard["talker"], ages=nodes["age"])
    return Memory(corpus, cues, saved["labels"], model, heard, saved["selection"], result.stale)


def _link_labels(change: Transaction, exemplars: Ids, labels: pa.Table) -> None:
    edges = pd.concat(
        pd.DataFrame(
            {
                "exemplar_id": exemplars,
                "name": name,
                "value": labels[name].cast(pa.string()).to_pandas(),
            }
        )
        for name in labels.column_names
    ).dropna()
    known = change.read("Label").to_pandas()
    wanted = edges[["name", "value"]].drop_duplicates()
    fresh = wanted[matched_ids(wanted, known, ["name", "value"]) < 0]
    known = pd.concat([known, fresh.assign(id=change.new_ids(len(fresh)))])
    change.append("LABELED", to_arrow(edges.merge(known).rename(columns={"id": "label_id"})))
    used = change.read("LABELED", ["label_id"])["label_id"].to_numpy()
    change.replace("Label", to_arrow(known[known["id"].isin(used)]))


def _values(name: str) -> Side:
    return Side("Exemplar", "result", name)
