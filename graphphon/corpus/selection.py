"""A set of nodes of one type, picked by conditions on paths."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from graphphon.errors import QueryError, counted, suggestion
from graphphon.query.database import Query
from graphphon.query.nodes import NodeSet
from graphphon.query.syntax import expressions_in

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    import pyarrow as pa
    from matplotlib.axes import Axes
    from numpy.typing import NDArray

    from graphphon.corpus.corpus import Corpus
    from graphphon.corpus.memory import Memory
    from graphphon.corpus.similarity_graph import SimilarityGraph
    from graphphon.eigenmap.model import Method
    from graphphon.export.graphs import PropertyGraph
    from graphphon.measures.measure import Measured
    from graphphon.measures.planning import Window
    from graphphon.models.features.named import Features


@dataclass(frozen=True, eq=False)
class Selection:
    """A query that is run anew on the store's latest state whenever it is asked for anything.

    >>> stops = corpus.tokens("phone IN ('T', 'K') AND word_initial")
    >>> stops.where("talker.gender = $gender", gender="F").table("word", "avg(duration)")
    """

    corpus: Corpus
    _nodes: NodeSet

    def where(self, condition: str | None = None, /, **parameters: Any) -> Selection:
        """Return the nodes of this selection for which a condition holds too."""
        narrowed = self._nodes.where(condition, **parameters)
        narrowed.query("1")  # so that a wrong name fails where it was written
        return Selection(self.corpus, narrowed)

    def table(self, *columns: str | Iterable[str], **parameters: Any) -> pd.DataFrame:
        """Return paths or expressions as a DataFrame, in corpus order.

        A column is named by its path unless it has an `AS`. With aggregates among them, the
        other columns are the groups. `*` is every property.
        """
        return self._nodes.table(*columns, **parameters)

    def arrow(self, *columns: str | Iterable[str], **parameters: Any) -> pa.Table:
        """Return the same as `table`, as an Arrow table."""
        return self._nodes.arrow(*columns, **parameters)

    def ids(self) -> NDArray[np.int64]:
        return self.arrow("id")["id"].to_numpy()

    def explain(self, *columns: str, **parameters: Any) -> str:
        """Return the SQL that `table` would run, and DuckDB's plan for it."""
        query = self._query(*columns, **parameters)
        plan = self.corpus.database.rows(replace(query, sql=f"EXPLAIN {query.sql}"))[-1][-1]
        return f"{query.sql}\n\n{plan}"

    def sample(self, n: int, *, by: str | None = None, seed: int = 0) -> Selection:
        """Return at most n of these nodes at random, or n for each value of the paths `by`."""
        from graphphon.editing.subsets import sample

        return Selection(self.corpus, sample(self._nodes, n, by, seed))

    def save(self, name: str) -> None:
        """Keep these nodes as a subset: a property that is true of them and false of others."""
        from graphphon.editing.subsets import save_subset

        save_subset(self._nodes, name)

    def tokens(self) -> Selection:
        """Return the tokens of these words, syllables, utterances, talkers and so on."""
        return Selection(self.corpus, self._nodes.tokens())

    def subgraph(self, follow: str | Sequence[str] | None = None, hops: int = 1) -> PropertyGraph:
        """Return these nodes, those within `hops` along some relations, and all edges among them.

        Args:
            follow: names of relations, to-one or to-many. By default, those that say what a node
                is, whose it is and what it is part of, with its landmarks and labels.
        """
        from graphphon.views.subgraph import CONTEXT, subgraph

        with self.corpus.store.reading():
            return subgraph(
                self._nodes, CONTEXT if follow is None else expressions_in(follow), hops
            )

    def export(self, folder: str | os.PathLike[str], format: str, *, padding: float = 0.0) -> None:
        """Write a new folder: a self-contained `store`, `textgrid` files, or audio `clips`.

        Args:
            padding: seconds of audio to keep on each side of a clip.
        """
        from graphphon.export.files import staged
        from graphphon.views.excerpts.clips import write_clips
        from graphphon.views.excerpts.store import write_store
        from graphphon.views.excerpts.textgrids import write_textgrids

        clips = partial(write_clips, padding=padding)
        writers: dict[str, Callable[..., None]] = {
            "store": write_store,
            "textgrid": write_textgrids,
            "clips": clips,
        }
        if format not in writers:
            raise QueryError(f"there is no format {format!r}. {suggestion(format, writers)}")
        with self.corpus.store.reading(), staged(folder, overwrite=False) as scratch:
            writers[format](self._nodes, scratch)

    def write(
        self,
        path: str | os.PathLike[str],
        *columns: str,
        overwrite: bool = False,
        **parameters: Any,
    ) -> None:
        """Stream the same as `table` to a .csv, .tsv or .parquet file."""
        from graphphon.export.tables import write_table

        with self.corpus.database.batches(self._query(*columns, **parameters)) as batches:
            write_table(batches, path, overwrite=overwrite)

    def detect_landmarks(self, *, learn: bool = False) -> Measured:
        """Find each stop's AC, A and V, and measure its closure. See docs/landmarks.md.

        Annotated and corrected landmarks still come first, and are never changed.

        Args:
            learn: first adapt the detector to the annotated and checked landmarks of the whole
                store. If that helps, it holds for all detected landmarks, now and later.

        Returns:
            How many stops were examined, and which were left out.

        >>> stops.detect_landmarks(learn=True)
        """
        from graphphon.measures.detected import detect_landmarks

        return detect_landmarks(self._nodes.as_tokens(), learn=learn)

    def measure(self, measure: str | Callable[..., Any], /, **options: Any) -> Measured:
        """Store a measure on these nodes, where it is not stored yet. See docs/measures.md.

        Args:
            measure: "formants", "pitch", "intensity", "voice", "moments", "vot", "outliers" or
                another that `graphphon measure --help` lists; or a function of
                `(samples, sample_rate)` that returns a number, a vector or a dictionary of those.
            options: when to measure (`at`, `window`, `points`, `step`), a `prefix` for its paths,
                and the measure's own, such as `ceiling`.

        Returns:
            How many nodes were measured, were stored already and were left out, and the `paths`.

        >>> vowels.measure("formants", at=1 / 3)
        >>> vowels.measure(lambda samples, sample_rate: samples.std(), name="rms")
        """
        from graphphon.measures.named import measure_tokens

        return measure_tokens(self._nodes, measure, options)

    def track(
        self,
        measure: str | Callable[..., Any],
        /,
        *columns: str,
        normalize: str | None = None,
        **options: Any,
    ) -> pd.DataFrame:
        """Measure at several times in each token, and return a row for each time.

        Args:
            measure: as for `measure`.
            columns: more paths to show beside each value.
            normalize: "z", "nearey" or "semitones", within each talker, over all points.
            options: as for `measure`. The default is `points=9`.

        Returns:
            Each node with `point`, `relative_time`, `time` and the values there.

        >>> vowels.track("pitch", "prev.phone", points=9, normalize="semitones")
        """
        from graphphon.measures.tracks import track_table

        return track_table(self._nodes, measure, columns, normalize, options)

    def normalize(self, *paths: str, method: str = "z", by: str = "talker") -> Measured:
        """Store each path as `F1_z` and the like, relative to these tokens of the same talker.

        Args:
            paths: the numbers to normalise.
            method: "z" (Lobanov), "nearey" or "semitones".
            by: the path whose groups are each normalised alone.

        Returns:
            What `measure` returns. Nodes outside this selection have null from now on.

        >>> vowels.where("NOT excluded").normalize("F1", "F2")
        """
        return self.measure("normalized", of=expressions_in(paths), method=method, by=by)

    def similarity_graph(
        self,
        *,
        method: Method = "smooth",
        features: Features | None = None,
        mu: float | None = None,
        group_by: str = "talker",
        align_by: str | Sequence[str] = ("word", "slot"),
        window: Window = "auto",
        sample_rate: int | None = None,
        memory_budget: float = 3.5,
    ) -> SimilarityGraph:
        """Link these tokens by talker and by word, measuring any features that are missing.

        Args:
            method: "smooth" suits any corpus. "poster" is exactly that of Reidy et al.
            features: "spectra", "excitation", "dynamic" or "neural"; a list of paths; a function
                from `(samples, sample_rate)` to a vector; or a `FeatureSet`. The default is
                "spectra", or "excitation" for the poster's method.
            mu: the weight of edges within a group, against 1 - mu for edges between groups.
                The default is 1/6, or 0.8 for neural features.
            group_by: the path whose tokens are linked by their sound.
            align_by: the paths that tokens of two groups must share to be linked.
            window: where features are taken; see `measure`. "auto" goes by the kind of sound.
            sample_rate: to analyse at. By default the lowest among these tokens.
            memory_budget: for the poster's method, the GB of edges beyond which it samples them.

        Returns:
            The graph, to inspect, export or embed. docs/eigenmaps.md describes it.

        >>> corpus.tokens("phone.is_vowel").similarity_graph().eigenmap().plot()
        """
        from graphphon.corpus.similarity_graph import SimilarityGraph
        from graphphon.models.features.named import feature_set
        from graphphon.models.graph_nodes import Recipe
        from graphphon.models.token_graph import TokenGraph

        chosen = feature_set(features, method, window, sample_rate)
        mu = chosen.usual_mu if mu is None else mu
        recipe = Recipe(method, chosen, mu, group_by, expressions_in(align_by), memory_budget)
        return SimilarityGraph(self, TokenGraph(self._nodes.as_tokens(), recipe))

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
        from graphphon.models.token_memory import TokenMemory

        tokens, paths = self._nodes.as_tokens(), expressions_in(labels)
        return Memory(self.corpus, TokenMemory.of(tokens, paths, preset, parameters, rates, seed))

    def plot_sound(self, *, padding: float = 0.15, ax: Any = None) -> Any:
        """Draw the first token's waveform and spectrogram, with phones and landmarks."""
        from graphphon.views.tokens import draw_sound

        return draw_sound(self._nodes.as_tokens(), padding, ax)

    def plot_vowels(
        self, first: str = "F1", second: str = "F2", *, color: str = "phone", ax: Axes | None = None
    ) -> Axes:
        """Draw a vowel space from two measured paths, with each class's mean and ellipse."""
        from graphphon.views.tokens import draw_vowels

        return draw_vowels(self._nodes, first, second, color, ax)

    def plot_tracks(
        self,
        measure: str = "formants",
        *,
        color: str = "phone",
        ax: Axes | None = None,
        **options: Any,
    ) -> Axes:
        """Draw each class's mean `track`, with a band of two standard errors."""
        from graphphon.views.tokens import draw_tracks

        return draw_tracks(self._nodes.as_tokens(), measure, color, options, ax)

    def __len__(self) -> int:
        return self.corpus.database.rows(self._query("count(*)"))[0][0]

    def __str__(self) -> str:
        return str(self._nodes)

    def __repr__(self) -> str:
        return f"<Selection of {counted(len(self), self._nodes.node.name)}: {self}>"

    def _repr_html_(self) -> str:
        from graphphon.views.cards import selection_card

        return selection_card(self._nodes)

    def rows(self, *columns: str) -> pd.DataFrame:
        """For our own commands and studies: `table`, with nulls for a path that is never filled."""
        return self._nodes.rows(*columns)

    def __dir__(self) -> list[str]:
        return [name for name in super().__dir__() if name != "rows"]

    def _query(self, *columns: str, **parameters: Any) -> Query:
        query = self._nodes.query(*columns, **parameters)
        self.corpus.database.warn(query.warnings)
        return query
