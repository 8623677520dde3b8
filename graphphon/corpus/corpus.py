"""A corpus in a store: the object that everything else is asked of."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from graphphon.errors import counted
from graphphon.schema import EDGES, NODES, node_type
from graphphon.store.store import Store

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from graphphon.corpus.importing.summary import ImportSummary
    from graphphon.corpus.memory import Memory
    from graphphon.corpus.selection import Selection
    from graphphon.corpus.sequences import Sequences
    from graphphon.corpus.space import Space
    from graphphon.corpus.upkeep.checkup import Checkup
    from graphphon.plots.html import Html
    from graphphon.query.cypher import Cypher
    from graphphon.query.database import Database, Query

PathLike = str | os.PathLike[str]


class Corpus:
    """The graph in one store. Get one from `graphphon.open` or `graphphon.import_corpus`."""

    def __init__(self, store: Store, last_import: ImportSummary | None = None) -> None:
        self.store, self.last_import = store, last_import

    @property
    def path(self) -> Path:
        return self.store.root

    @cached_property
    def database(self) -> Database:
        from graphphon.query.database import Database

        return Database(self.path)

    def tokens(self, condition: str | None = None, /, **parameters: Any) -> Selection:
        """Select spoken phones, as in `corpus.tokens("phone = $p AND word_initial", p="T")`."""
        return self.nodes("Token", condition, **parameters)

    def nodes(self, node: str, condition: str | None = None, /, **parameters: Any) -> Selection:
        """Select nodes of any type, or the edges of a many-to-many relation such as NEIGHBOR."""
        from graphphon.corpus.selection import Selection

        return Selection(self, node_type(node, among=NODES | EDGES)).where(condition, **parameters)

    def sequences(self, *steps: str, nodes: str = "Token", **parameters: Any) -> Sequences:
        """Match nodes in a row. A step is a condition, or a wildcard: `*`, `*{2}` or `*{0,3}`.

        >>> corpus.sequences("word = 'the'", "*{2}", "word = 'of'", nodes="WordToken").table()
        """
        from graphphon.corpus.sequences import Sequences

        return Sequences.of(self.nodes(nodes), steps, parameters)

    def sql(self, statement: str, /, **parameters: Any) -> pd.DataFrame:
        """Run one SELECT over a view for each node type and each edge type."""
        from graphphon.export.frames import to_frame

        return to_frame(self.database.table_within_memory(self.sql_query(statement, **parameters)))

    def sql_query(self, statement: str, /, **parameters: Any) -> Query:
        from graphphon.query.views import read_only_query

        return read_only_query(self.store.snapshot(), self.database, statement, parameters)

    def cypher(self, statement: str, /, **parameters: Any) -> pd.DataFrame:
        """Run one read-only Cypher statement, on a copy that follows the store."""
        from graphphon.export.frames import to_frame

        return to_frame(self._cypher.run(self.store.snapshot(), statement, parameters))

    @cached_property
    def _cypher(self) -> Cypher:
        from graphphon.query.cypher import Cypher

        return Cypher(self.database)

    def annotate(
        self,
        node: str,
        table: PathLike | pd.DataFrame,
        *,
        key: str | None = None,
        replace: bool = False,
        sheet: str | None = None,
    ) -> None:
        """Attach a table's columns to nodes as properties.

        Args:
            node: the node type, such as "Talker".
            table: a CSV, TSV, xlsx or Parquet file, or a DataFrame.
            key: the column that names each node. By default `id`, or the type's own name or key.
            replace: let these values take the place of different ones that the nodes have.
            sheet: which sheet of a workbook, where several hold tables.
        """
        from graphphon.corpus.annotating import annotate

        annotate(self.store, node_type(node), table, key=key, replace=replace, sheet=sheet)

    def remove_property(self, node: str, *names: str) -> None:
        """Remove properties that a table brought, or subsets."""
        from graphphon.corpus.annotating import remove

        remove(self.store, node_type(node), names)

    def restructure(
        self,
        *,
        pause: float | None = None,
        onsets: Iterable[str] | None = None,
        dictionary: PathLike | None = None,
        replace: bool = False,
    ) -> None:
        """Change the pause, onsets or dictionary, as if they had been given to `import_corpus`."""
        from graphphon.corpus.importing.run import read_structure_options, restructure

        restructure(self.store, read_structure_options(pause, onsets, dictionary), replace=replace)

    def correct_landmarks(self, textgrids: PathLike) -> None:
        """Take in the landmarks that were moved, added or removed in exported TextGrids."""
        from graphphon.corpus.corrections import correct_landmarks

        correct_landmarks(self, Path(textgrids).expanduser())

    def space(self, name: str) -> Space:
        """Open a saved eigenmap."""
        from graphphon.corpus.saved_space import load_space

        return load_space(self, name)

    def memory(self, name: str) -> Memory:
        """Open a saved exemplar memory."""
        from graphphon.corpus.saved_memory import load_memory

        return load_memory(self, name)

    def info(self) -> dict[str, Any]:
        """Return counts of nodes and edges, their properties, and the saved measures and models."""
        from graphphon.corpus.census import census

        return census(self.store.snapshot())

    def check(self) -> Checkup:
        """Verify checksums, schemas, references and audio. The result is true if all is well."""
        from graphphon.corpus.upkeep.checkup import check

        return check(self.store.snapshot())

    def relink(self, folder: PathLike) -> None:
        """Look for missing audio under a folder. A file is taken only if it is unchanged."""
        from graphphon.corpus.upkeep.relinking import relink

        relink(self.store, Path(folder).expanduser())

    def history(self) -> pd.DataFrame:
        """Return each kept commit, its time in UTC, and what it changed."""
        import pandas as pd

        from graphphon.store.history import history

        return pd.DataFrame(history(self.store), columns=["commit", "time", "changes"])

    def revert(self, commit: int) -> None:
        """Return to an earlier commit, by making a new one that is like it."""
        from graphphon.store.history import revert

        revert(self.store, commit)

    def compact(self, *, keep_days: float = 7) -> None:
        """Merge small files, and delete orphans and the states that ended longer ago than this."""
        from graphphon.store.history import compact

        compact(self.store, keep_days)

    def play(self, tokens: Selection | pd.DataFrame, *, most: int = 10) -> Html:
        """Return a notebook table of the first tokens, each with a player. Rows need an `id`."""
        from graphphon.corpus.views.cards import players

        return players(self, tokens, most)

    def plot(self, *, ax: Axes | None = None) -> Axes:
        """Draw the node types that this corpus has, with their counts and relations."""
        from graphphon.plots.schema import plot_schema

        census = self.info()
        return plot_schema(census["nodes"], census["relations"], ax=ax)

    def _repr_html_(self) -> str:
        from graphphon.corpus.views.cards import corpus_card

        return corpus_card(self)

    def __repr__(self) -> str:
        snapshot = self.store.snapshot()
        counts = (
            counted(snapshot.count(node), node.lower()) for node in ("Talker", "Word", "Token")
        )
        return f"<Corpus {self.path.name}: {', '.join(counts)}>"


def open(store: PathLike, *, commit: int | None = None) -> Corpus:
    """Open a store. Each query sees its latest state, or with `commit`, that one, to read only."""
    return Corpus(Store(store, commit=commit))


def import_corpus(
    source: PathLike | pd.DataFrame,
    store: PathLike,
    *,
    format: str | None = None,
    audio: PathLike | None = None,
    talker: str | int | None = None,
    word_tier: str | None = None,
    phone_tier: str | None = None,
    vot_tier: str | None = None,
    burst_tier: str | None = None,
    prevoiced: str | None = None,
    channel: int | None = None,
    columns: Mapping[str, str] | None = None,
    time_unit: str | None = None,
    sheet: str | None = None,
    pause: float | None = None,
    onsets: Iterable[str] | None = None,
    dictionary: PathLike | None = None,
    skip_bad: bool = False,
    replace: bool = False,
) -> Corpus:
    """Read a corpus into a store, new or existing, in one commit. See docs/importing.md.

    Unchanged files are passed over. In changed ones, unchanged tokens keep their ids and all
    that hangs on them. Options are remembered for each source. The summary is `last_import`.

    Args:
        source: a folder or file of annotations, or a token table.
        store: the store's folder.
        format: textgrid, elan, timit, buckeye, table or wav-stops, if not to be recognised.
        audio: the folder that holds the audio, if it is not found.
        talker: folder, tier, file, prefix, a number of characters, or a pattern with one group.
        word_tier: the tier of words, if its name is not a usual one.
        phone_tier: likewise for phones.
        vot_tier: a tier whose intervals run from burst to voicing onset.
        burst_tier: a tier whose points, or intervals' starts, are bursts.
        prevoiced: the labels, with commas between, of VOT intervals that end at the burst: "neg".
        channel: the channel for all talkers, from 1, in place of the one they are loudest on.
        columns: a table's own names for known columns, such as {"speaker": "talker"}.
        time_unit: of a table's times: "s" or "ms".
        sheet: which sheet of a workbook, where several hold tables.
        pause: the seconds of silence that end an utterance: 0.15.
        onsets: the legal syllable onsets, such as ["S T R", "T"], in place of learned ones.
        dictionary: a pronunciation dictionary in CMU or MFA form.
        skip_bad: import the other files when some cannot be read.
        replace: go ahead even if your own properties are lost with nodes that no longer exist.
    """
    from graphphon.corpus.importing.run import run_import

    reading = {
        "format": format and format.lower(),
        "audio": audio,
        "talker": None if talker is None else str(talker),
        "word_tier": word_tier,
        "phone_tier": phone_tier,
        "vot_tier": vot_tier,
        "burst_tier": burst_tier,
        "prevoiced": prevoiced,
        "channel": channel,
        "columns": columns and dict(columns),
        "time_unit": time_unit,
        "sheet": sheet,
    }
    structure = {"pause": pause, "onsets": onsets, "dictionary": dictionary}
    opened = Store(store, create=True)
    summary = run_import(opened, source, reading, structure, skip_bad=skip_bad, replace=replace)
    return Corpus(Store(store), summary)
