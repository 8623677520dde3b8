"""Asking the store what a result reads, and taking a digest of the answer."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphphon.provenance.digests import digest_of, row_digests
from graphphon.provenance.voices import voice_digests, voice_sample
from graphphon.query.nodes import NodeSet
from graphphon.query.syntax import parse_columns
from graphphon.store.ids import Ids
from graphphon.store.manifest import Derivation

RECORDING = "_recording"


@dataclass(frozen=True)
class Reading:
    """What a derivation's `reads` give for some nodes, in one state of the store."""

    rows: pa.Table
    """`id`, the recording's id if audio is read, and a column for each expression."""
    digests: Ids
    paths: list[str]
    """The tables and properties behind the answer."""

    @property
    def ids(self) -> Ids:
        return self.rows["id"].to_numpy()

    @property
    def digest(self) -> str:
        return digest_of(self.ids, self.digests)

    def digests_of(self, ids: Ids) -> Ids:
        """Return the digests of some nodes, with -1 for one that was not read."""
        places = pc.index_in(pa.array(ids, pa.int64()), self.rows["id"])
        return pc.take(self.digests, places).fill_null(-1).to_numpy()


def read(nodes: NodeSet, derivation: Derivation, *, members_matter: bool) -> Reading:
    """Run a derivation's query.

    Args:
        members_matter: whether the paths of the nodes' conditions count as read too.
    """
    listened = [f"{derivation.audio} AS {RECORDING}"] if derivation.audio else []
    if derivation.voices:
        listened.append("talker.id AS _talker")
    columns = ["id", *listened, *(derivation.reads or [])]
    with nodes.store.reading():
        query = nodes.lenient_query(*columns)
        rows = nodes.database.table(query)
        if not members_matter:
            query = NodeSet(nodes.database, nodes.node).lenient_query(*columns)
        hashed = rows.drop_columns("id")
        if derivation.audio:
            hashed = hashed.append_column("_edition", _editions(nodes, rows[RECORDING]))
        paths = set(query.paths)
        if derivation.voices:
            sample, sample_paths = voice_sample(nodes, rows["_talker"])
            sample = sample.append_column("edition", _editions(nodes, sample["recording"]))
            hashed = hashed.append_column("_voice", voice_digests(sample, rows["_talker"]))
            paths |= sample_paths
    return Reading(rows, row_digests(hashed, within=derivation.within), sorted(paths))


def numbered(expressions: Iterable[str]) -> list[str]:
    """Return users' expressions under names of our own, which cannot clash."""
    columns = (column for text in expressions for column in parse_columns(text, {}))
    texts = dict.fromkeys(column.tree.unalias().sql(dialect="duckdb") for column in columns)
    return [f"{text} AS _read{place}" for place, text in enumerate(texts)]


def _editions(nodes: NodeSet, recordings: pa.ChunkedArray) -> pa.ChunkedArray:
    """Return a number for each recording that is another whenever its audio is."""
    snapshot = nodes.store.snapshot()
    known = snapshot.read("Recording", ["id", "audio", "audio_edits"])
    editions = known["audio_edits"].fill_null(0).to_numpy().copy()
    editions[known["audio"].is_null().to_numpy()] = -1
    editions[np.isin(known["id"], list(nodes.database.judge.changed_audio(snapshot)))] = -2
    return pc.take(editions, pc.index_in(recordings.cast(pa.int64()), known["id"]))
