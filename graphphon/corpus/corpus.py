"""A corpus in a store: the object that everything else is asked of."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterable
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from graphphon.errors import counted
from graphphon.schema import node_type
from graphphon.store.folder import KEEP_DAYS, conflict_copies, conflict_message
from graphphon.store.store import Store

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from graphphon.corpus.memory import Memory
    from graphphon.corpus.selection import Selection
    from graphphon.corpus.sequences import Sequences
    from graphphon.corpus.space import Space
    from graphphon.editing.importing.summary import ImportSummary
    from graphphon.plots.html import Html
    from graphphon.provenance.account import Provenance
    from graphphon.provenance.checkup import Checkup
    from graphphon.query.cypher import Cypher
    from graphphon.query.database import Database, Query
    from graphphon.query.nodes import NodeSet

log = logging.getLogger(__name__)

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
        from graphphon.provenance.judge import open_database

        return open_database(self.store)

    def _editing(self) -> AbstractContextManager[None]:
        """Let a change record, in its own commit, which stored results it has outdated."""
        return self.store.finishing_with(self._refresh)

    def _refresh(self) -> None:
        if self.store.snapshot().manifest.derivations():
            from graphphon.provenance.refreshing import refresh

            refresh(self.database, drop=None)

    def _all(self, node: str = "Token") -> NodeSet:
        from graphphon.query.nodes import NodeSet

        return NodeSet.all(self.database, node)

    def tokens(self, condition: str | None = None, /, **parameters: Any) -> Selection:
        """Select spoken phones, as in `corpus.tokens("phone = $p AND word_initial", p="T")`."""
        return self.nodes("Token", condition, **parameters)

    def nodes(self, node: str, condition: str | None = None, /, **parameters: Any) -> Selection:
        """Select nodes of any type, or the edges of a many-to-many relation such as NEIGHBOR."""
        from graphphon.corpus.selection import Selection

        return Selection(self, self._all(node)).where(condition, **parameters)

    def sequences(self, *steps: str, nodes: str = "Token", **parameters: Any) -> Sequences:
        """Match nodes in a row. A step is a condition, or a wildcard: `*`, `*{2}` or `*{0,3}`.

        >>> corpus.sequences("word = 'the'", "*{2}", "word = 'of'", nodes="WordToken").table()
        """
        from graphphon.corpus.sequences import Sequences

        return Sequences.of(self.nodes(nodes), steps, parameters)

    def sql(self, statement: str, /, **parameters: Any) -> pd.DataFrame:
        """Run one SELECT over a view for each node type and each edge type."""
        from graphphon.schema.frames import to_frame

        return to_frame(self.database.table_within_memory(self.sql_query(statement, **parameters)))

    def sql_query(self, statement: str, /, **parameters: Any) -> Query:
        from graphphon.query.views import read_only_query

        return read_only_query(self.store.snapshot(), self.database, statement, parameters)

    def cypher(self, statement: str, /, **parameters: Any) -> pd.DataFrame:
        """Run one read-only Cypher statement, on a copy that follows the store."""
        from graphphon.schema.frames import to_frame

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
        from graphphon.editing.annotating import annotate

        annotate(self.store, node_type(node), table, key=key, replace=replace, sheet=sheet)

    def remove_property(self, node: str, *names: str) -> None:
        """Remove properties that a table brought, or subsets."""
        from graphphon.editing.annotating import remove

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
        from graphphon.editing.importing.run import read_structure_options, restructure

        options = read_structure_options(pause, onsets, dictionary)
        with self._editing():
            restructure(self.store, options, replace=replace)

    def correct_landmarks(self, textgrids: PathLike) -> None:
        """Take in the landmarks that were moved, added or removed in exported TextGrids."""
        from graphphon.editing.corrections import correct_landmarks

        with self._editing():
            correct_landmarks(self._all(), Path(textgrids).expanduser())

    def space(self, name: str) -> Space:
        """Open a saved eigenmap."""
        from graphphon.corpus.space import Space
        from graphphon.models.saved_space import load_space

        return Space(self, load_space(self.database, name))

    def memory(self, name: str) -> Memory:
        """Open a saved exemplar memory."""
        from graphphon.corpus.memory import Memory
        from graphphon.models.saved_memory import load_memory

        return Memory(self, load_memory(self.database, name))

    def info(self) -> dict[str, Any]:
        """Return counts of nodes and edges, their properties, and the saved measures and models."""
        from graphphon.provenance.census import census

        snapshot = self.store.snapshot()
        return census(snapshot, lambda name: self.database.judge.is_outdated(snapshot, name))

    def provenance(self, name: str) -> Provenance:
        """Say how a path's values, a space or a memory were made.

        Args:
            name: a path such as "F1_z", "vot" or "talker.gender", or a saved model's name.

        Returns:
            Its `selection`, `settings`, `versions`, the tokens `left_out` and why, and a `methods`
            paragraph with its `citations`. Printing it shows all of that.

        >>> print(corpus.provenance("F1_z").methods)
        """
        from graphphon.provenance.account import account_of

        with self.store.reading():
            return account_of(self.database, name)

    def check(self) -> Checkup:
        """Verify checksums, schemas, references and audio. The result is true if all is well."""
        from graphphon.provenance.checkup import check

        return check(self.database)

    def remove(self, *names: PathLike, replace: bool = False) -> None:
        """Take recordings or sources out of the store, with all their tokens. No file is deleted.

        Args:
            names: each is a recording's name, or a file or folder that was imported.
            replace: go ahead even if your own properties, subsets or corrections go with them.

        >>> corpus.remove("s01_01", "pilot/")
        """
        from graphphon.editing.removing import remove_by_name

        with self._editing():
            remove_by_name(self.store, names, replace=replace)

    def relink(self, folder: PathLike) -> None:
        """Look for missing audio under a folder. A file is taken only if it is unchanged."""
        from graphphon.editing.relinking import relink

        with self._editing():
            relink(self.store, Path(folder).expanduser())

    def history(self) -> pd.DataFrame:
        """Return each kept commit, its time in UTC, and what it did."""
        import pandas as pd

        from graphphon.store.history import history

        return pd.DataFrame(history(self.store), columns=["commit", "time", "changes"])

    def revert(self, commit: int) -> None:
        """Return to an earlier commit, by making a new one that is like it."""
        from graphphon.store.history import revert

        revert(self.store, commit)

    def compact(self, *, keep_days: float = KEEP_DAYS) -> None:
        """Merge small files, and delete orphans and the states that ended longer ago than this."""
        from graphphon.provenance.audio import accept_changed_audio
        from graphphon.store.history import compact

        with self._editing():
            compact(self.store, keep_days)
            accept_changed_audio(self.store, only_dates=True)

    def play(self, tokens: Selection | pd.DataFrame, *, most: int = 10) -> Html:
        """Return a notebook table of the first tokens, each with a player. Rows need an `id`."""
        import pandas as pd

        from graphphon.corpus.unwrapping import node_set
        from graphphon.query.nodes import WHO
        from graphphon.views.cards import players

        rows = (
            tokens if isinstance(tokens, pd.DataFrame) else node_set(tokens).as_tokens().rows(*WHO)
        )
        return players(self._all(), rows, most)

    def plot(self, *, ax: Axes | None = None) -> Axes:
        """Draw the node types that this corpus has, with their counts and relations."""
        from graphphon.plots.schema import plot_schema

        census = self.info()
        return plot_schema(census["nodes"], census["relations"], ax=ax)

    def _repr_html_(self) -> str:
        from graphphon.views.cards import corpus_card

        return corpus_card(self._all(), self.info())

    def __repr__(self) -> str:
        snapshot = self.store.snapshot()
        counts = (
            counted(snapshot.count(node), node.lower()) for node in ("Talker", "Word", "Token")
        )
        return f"<Corpus {self.path.name}: {', '.join(counts)}>"


def open(store: PathLike, *, commit: int | None = None) -> Corpus:
    """Open a store. Each query sees its latest state, or with `commit`, that one, to read only."""
    corpus = Corpus(open_store(store, commit=commit))
    if copies := conflict_copies(corpus.path):
        log.warning("In %s, %s", corpus.path.name, conflict_message(copies))
    return corpus


def open_store(folder: PathLike, *, create: bool = False, commit: int | None = None) -> Store:
    return Store(folder, create=create, commit=commit, upgrade=_upgrade)


def _upgrade(store: Store) -> None:
    from graphphon.models.upgrade import upgrade

    upgrade(store)
