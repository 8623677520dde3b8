"""A set of nodes of one type, picked by conditions on paths."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from graphphon.errors import AnalysisError, QueryError, counted, suggestion
from graphphon.parallel.memory import check_fits, fits
from graphphon.query.database import TO_A_FILE, Query
from graphphon.query.paths import Context
from graphphon.query.select import Conditions, default_columns, select
from graphphon.query.syntax import check_used, expressions_in, parse_columns, parse_condition
from graphphon.schema import Node, node_type, to_many

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    import pyarrow as pa
    from matplotlib.axes import Axes
    from numpy.typing import NDArray

    from graphphon.corpus.corpus import Corpus
    from graphphon.corpus.measures.measure import Measured
    from graphphon.corpus.measures.planning import Window
    from graphphon.corpus.memory import Memory
    from graphphon.corpus.similarity_graph import SimilarityGraph
    from graphphon.export.graphs import PropertyGraph

WHO = ["id", "talker", "word", "phone"]
"""The columns that lead every table of a model's results."""


@dataclass(frozen=True, eq=False)
class Selection:
    """A query that is run anew on the store's latest state whenever it is asked for anything.

    >>> stops = corpus.tokens("phone IN ('T', 'K') AND word_initial")
    >>> stops.where("talker.gender = $gender", gender="F").table("word", "avg(duration)")
    """

    corpus: Corpus
    node: Node
    conditions: Conditions = ((),)

    def where(self, condition: str | None = None, /, **parameters: Any) -> Selection:
        """Return the nodes of this selection for which a condition holds too."""
        parsed = [] if condition is None else [parse_condition(condition, parameters)]
        check_used(parameters, parsed)
        narrowed = replace(self, conditions=[(*parts, *parsed) for parts in self.conditions])
        narrowed.query("1")  # so that a wrong name fails where it was written
        return narrowed

    def table(self, *columns: str | Iterable[str], **parameters: Any) -> pd.DataFrame:
        """Return paths or expressions as a DataFrame, in corpus order.

        A column is named by its path unless it has an `AS`. With aggregates among them, the
        other columns are the groups. `*` is every property.
        """
        from graphphon.export.frames import to_frame

        return to_frame(self.arrow(*columns, **parameters))

    def arrow(self, *columns: str | Iterable[str], **parameters: Any) -> pa.Table:
        """Return the same as `table`, as an Arrow table."""
        query = self.query(*columns, **parameters)
        if not fits(query.bytes_per_row * self.corpus.store.snapshot().count(self.node.name)):
            check_fits(query.bytes_per_row * len(self), f"{len(self):,} rows", TO_A_FILE)
        return self.corpus.database.table(query)

    def ids(self) -> NDArray[np.int64]:
        return self.arrow("id")["id"].to_numpy()

    def explain(self, *columns: str, **parameters: Any) -> str:
        """Return the SQL that `table` would run, and DuckDB's plan for it."""
        query = self.query(*columns, **parameters)
        plan = self.corpus.database.rows(replace(query, sql=f"EXPLAIN {query.sql}"))[-1][-1]
        return f"{query.sql}\n\n{plan}"

    def sample(self, n: int, *, by: str | None = None, seed: int = 0) -> Selection:
        """Return at most n of these nodes at random, or n for each value of the paths `by`."""
        from graphphon.corpus.subsets import sample

        return sample(self, n, by, seed)

    def save(self, name: str) -> None:
        """Keep these nodes as a subset: a property that is true of them and false of others."""
        from graphphon.corpus.subsets import save_subset

        save_subset(self, name)

    def tokens(self) -> Selection:
        """Return the tokens of these words, syllables, utterances, talkers and so on."""
        way_back = to_many(self.node).get("tokens")
        return self.related("Token", way_back[1].name) if way_back else self.as_tokens()

    def subgraph(self, follow: str | Sequence[str] | None = None, hops: int = 1) -> PropertyGraph:
        """Return these nodes, those within `hops` along some relations, and all edges among them.

        Args:
            follow: names of relations, to-one or to-many. By default, those that say what a node
                is, whose it is and what it is part of, with its landmarks and labels.
        """
        from graphphon.corpus.subgraph import CONTEXT, subgraph

        with self.corpus.store.reading():
            return subgraph(self, CONTEXT if follow is None else expressions_in(follow), hops)

    def export(self, folder: str | os.PathLike[str], format: str, *, padding: float = 0.0) -> None:
        """Write a new folder: a self-contained `store`, `textgrid` files, or audio `clips`.

        Args:
            padding: seconds of audio to keep on each side of a clip.
        """
        from graphphon.corpus.excerpts.clips import write_clips
        from graphphon.corpus.excerpts.store import write_store
        from graphphon.corpus.excerpts.textgrids import write_textgrids
        from graphphon.export.files import staged

        clips = partial(write_clips, padding=padding)
        writers: dict[str, Callable[..., None]] = {
            "store": write_store,
            "textgrid": write_textgrids,
            "clips": clips,
        }
        if format not in writers:
            raise QueryError(f"there is no format {format!r}. {suggestion(format, writers)}")
        with self.corpus.store.reading(), staged(folder, overwrite=False) as scratch:
            writers[format](self, scratch)

    def write(
        self,
        path: str | os.PathLike[str],
        *columns: str,
        overwrite: bool = False,
        **parameters: Any,
    ) -> None:
        """Stream the same as `table` to a .csv, .tsv or .parquet file."""
        from graphphon.export.tables import write_table

        with self.corpus.database.batches(self.query(*columns, **parameters)) as batches:
            write_table(batches, path, overwrite=overwrite)

    def detect_landmarks(self) -> Measured:
        """Find AC, A and V for each stop before a vowel. Annotated landmarks still come first."""
        from graphphon.corpus.measures.detected import detect_landmarks

        return detect_landmarks(self.as_tokens())

    def measure(self, measure: str | Callable[..., Any], /, **options: Any) -> Measured:
        """Store a measure on these tokens, where it is not stored yet. See docs/measures.md.

        >>> vowels.measure("formants", at=1 / 3)
        >>> vowels.measure(lambda samples, sample_rate: samples.std(), name="rms")
        """
        from graphphon.corpus.measures.named import measure_tokens

        return measure_tokens(self.as_tokens(), measure, options)

    def track(
        self,
        measure: str | Callable[..., Any],
        /,
        *columns: str,
        normalize: str | None = None,
        **options: Any,
    ) -> pd.DataFrame:
        """Measure at several times in each token, and return a row for each time.

        >>> vowels.track("pitch", "prev.phone", points=9, normalize="semitones")
        """
        from graphphon.corpus.measures.tracks import track_table

        return track_table(self.as_tokens(), measure, columns, normalize, options)

    def normalize(self, *paths: str, method: str = "z", by: str = "talker") -> Measured:
        """Store each path as `F1_z` and the like, relative to these tokens of the same talker.

        Args:
            method: "z" (Lobanov), "nearey" or "semitones".
        """
        return self.measure("normalized", of=expressions_in(paths), method=method, by=by)

    def similarity_graph(
        self,
        *,
        mu: float = 1 / 6,
        group_by: str = "talker",
        align_by: str | Sequence[str] = ("word", "slot"),
        window: Window = "auto",
        sample_rate: int | None = None,
        features: str = "excitation",
        memory_budget: float = 3.5,
    ) -> SimilarityGraph:
        """Link these tokens by their excitation patterns, measuring any that are missing.

        Args:
            mu: the weight of edges within a group, against 1 - mu for edges between groups.
            group_by: the path whose tokens are all linked.
            align_by: the paths that tokens of two groups must share to be linked.
            window: where patterns are taken; see `measure`.
            sample_rate: to analyse at. By default the lowest among these tokens.
            features: "excitation", or "dynamic" for patterns from the burst into the vowel.
            memory_budget: the GB that edges may take. Beyond it, the eigenmap samples them.
        """
        from graphphon.corpus.graph_nodes import Recipe
        from graphphon.corpus.similarity_graph import SimilarityGraph

        recipe = Recipe(
            mu, group_by, expressions_in(align_by), window, sample_rate, features, memory_budget
        )
        return SimilarityGraph(self.as_tokens(), recipe)

    def exemplar_memory(
        self,
        labels: str | Sequence[str],
        *,
        preset: str = "timing",
        parameters: Sequence[str] | None = None,
        rates: Sequence[float] = (1,),
        seed: int = 0,
    ) -> Memory:
        """Remember these tokens, measuring their landmarks' parameters if they have none.

        Args:
            labels: the paths that each exemplar is labelled with, such as "phone.voiced".
            preset: "timing" or "paper"; see `graphphon.ExemplarMemory`.
            parameters: paths such as "A.f0". By default, all numbers that the landmarks have.
            rates: store each token with its timing stretched by each of these.
            seed: for the shuffle, with several rates. With one, the order is the corpus's.
        """
        from graphphon.corpus.memory import Memory

        return Memory.of(self.as_tokens(), expressions_in(labels), preset, parameters, rates, seed)

    def plot_sound(self, *, padding: float = 0.15, ax: Any = None) -> Any:
        """Draw the first token's waveform and spectrogram, with phones and landmarks."""
        from graphphon.corpus.views.tokens import draw_sound

        return draw_sound(self.as_tokens(), padding, ax)

    def plot_vowels(
        self, first: str = "F1", second: str = "F2", *, color: str = "phone", ax: Axes | None = None
    ) -> Axes:
        """Draw a vowel space from two measured paths, with each class's mean and ellipse."""
        from graphphon.corpus.views.tokens import draw_vowels

        return draw_vowels(self, first, second, color, ax)

    def plot_tracks(
        self,
        measure: str = "formants",
        *,
        color: str = "phone",
        ax: Axes | None = None,
        **options: Any,
    ) -> Axes:
        """Draw each class's mean `track`, with a band of two standard errors."""
        from graphphon.corpus.views.tokens import draw_tracks

        return draw_tracks(self, measure, color, options, ax)

    def related(self, node: str, way_back: str) -> Selection:
        """Return the nodes of another type whose to-one path `way_back` leads to one of these."""
        steps = tuple(way_back.split("."))
        moved = [
            [replace(part, start=(*steps, *part.start)) for part in parts]
            for parts in self.conditions
        ]
        return Selection(self.corpus, node_type(node), moved).where(f"{way_back} IS NOT NULL")

    def __len__(self) -> int:
        return self.corpus.database.rows(self.query("count(*)"))[0][0]

    def __str__(self) -> str:
        alternatives = (" AND ".join(f"({part})" for part in parts) for parts in self.conditions)
        return " OR ".join(alternatives) or "all"

    def __repr__(self) -> str:
        return f"<Selection of {counted(len(self), self.node.name)}: {self}>"

    def _repr_html_(self) -> str:
        from graphphon.corpus.views.cards import selection_card

        return selection_card(self)

    def query(self, *columns: str | Iterable[str], **parameters: Any) -> Query:
        """Return the SQL and the values that `table` would run."""
        return self._select(columns, parameters, unfilled_as_null=False)

    def rows(self, *columns: str) -> pd.DataFrame:
        """Return the same as `table`, but with missing values for a path that is never filled."""
        from graphphon.export.frames import to_frame

        return to_frame(
            self.corpus.database.table(self._select(columns, {}, unfilled_as_null=True))
        )

    def as_tokens(self) -> Selection:
        if self.node.name != "Token":
            raise QueryError(
                f"this needs a selection of tokens, and these are {self.node.name} nodes."
            )
        return self

    def empty_error(self) -> AnalysisError:
        return AnalysisError(
            f"no {self.node.name} matches {self}. Check the spelling and case of its values: "
            "`graphphon query STORE --select 'phone, count(*)'` lists those of any path."
        )

    def _select(
        self,
        columns: Sequence[str | Iterable[str]],
        parameters: dict[str, Any],
        *,
        unfilled_as_null: bool,
    ) -> Query:
        context = Context(self.corpus.store.snapshot(), self.corpus.database)
        texts = [
            text for given in columns for text in ([given] if isinstance(given, str) else given)
        ]
        parsed = [column for text in texts for column in parse_columns(text, parameters)]
        check_used(parameters, parsed)
        parsed = parsed or default_columns(context, self.node)
        return select(
            context, self.node, self.conditions, parsed, unfilled_as_null=unfilled_as_null
        )
