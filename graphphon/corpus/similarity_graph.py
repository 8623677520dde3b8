"""The poster's graph over a selection of tokens."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import sparse

from graphphon.corpus.graph_nodes import GraphNodes, Recipe
from graphphon.corpus.selection import WHO, Selection
from graphphon.corpus.space import Space
from graphphon.eigenmap.alignment import strongest, talker_ties, talker_weights
from graphphon.eigenmap.blocks import Blocks, Edges, joined
from graphphon.eigenmap.design import Design
from graphphon.eigenmap.embedding import check_components, embed
from graphphon.eigenmap.projection import Projector
from graphphon.eigenmap.similarity import as_patterns
from graphphon.eigenmap.sparsified import block_bytes
from graphphon.eigenmap.weights import Weights, check_mu, plan_memory
from graphphon.errors import AnalysisError, counted, suggestion
from graphphon.export.frames import to_arrow
from graphphon.export.graphs import Exportable, PropertyGraph
from graphphon.parallel.memory import check_fits

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class SimilarityGraph(Exportable):
    """Tokens linked within each talker (SAME_TALKER) and across talkers by word (SAME_WORD).

    Attributes:
        tokens: id, talker, word and phone, in the order of every matrix.
        left_out: the selected tokens that are not in the graph, by the reason.
    """

    def __init__(self, selection: Selection, recipe: Recipe) -> None:
        check_mu(recipe.mu)
        if not recipe.align_by:
            raise AnalysisError("align_by needs at least one path, such as 'word'.")
        with selection.corpus.store.atomic():
            nodes = GraphNodes.of(selection, recipe)
            self.patterns = as_patterns(nodes.patterns())
        self.selection, self.recipe, self.left_out = selection, nodes.recipe, nodes.left_out
        self.tokens = nodes.tokens[WHO]
        groups, alignments = nodes.tokens["group"], nodes.tokens["alignment"]
        self.design = Design.from_labels(groups, alignments, n_tokens=len(self))

    @cached_property
    def weights(self) -> Weights:
        budget = self.recipe.memory_budget
        return Weights(self.patterns, self.design, mu=self.recipe.mu, memory_budget=budget)

    @cached_property
    def _exact_weights(self) -> Weights:
        """Edges that are listed one by one are never a sample."""
        if plan_memory(self.design, 0, self.recipe.memory_budget) is None:
            return self.weights
        needed = block_bytes([self.design.talkers, self.design.shared_words()])
        check_fits(needed, f"{self.design.count_edges():,} edges", "Select fewer tokens.")
        return Weights(self.patterns, self.design, mu=self.recipe.mu, memory_budget=np.inf)

    def eigenmap(self, n_components: int = 2) -> Space:
        """Fit the Laplacian eigenmap. A graph in pieces is an error that says who is cut off."""
        check_components(n_components, n_tokens=len(self))
        self.design.check_connected()
        projector = Projector(
            embed(self.weights, n_components=n_components), self.recipe.shape_windows
        )
        about: dict[str, Any] = {"selection": str(self.selection), "left_out": len(self.left_out)}
        about["most_partners"] = self.weights.most_partners
        return Space(self.selection.corpus, self.tokens, projector, self.recipe, about)

    def coverage(self) -> pd.DataFrame:
        """Return how often each talker (row) says each word and slot (column)."""
        design = self.design
        cells = len(design.talker_names) * len(design.word_names)
        check_fits(8 * cells, f"a table of {cells:,} cells", "Select fewer words.")
        counts = pd.DataFrame(design.coverage().toarray(), design.talker_names, design.word_names)
        return counts.rename_axis(index="talker", columns="word").sort_index().sort_index(axis=1)

    def bridges(self, first: str, second: str) -> pd.DataFrame:
        """Return the words that tie two talkers: their edges and summed weight, strongest first."""
        design = self.design
        for name in {first, second}.difference(design.talker_names):
            raise AnalysisError(
                f"{name!r} is not in this graph. {suggestion(str(name), design.talker_names)}"
            )
        rows = np.flatnonzero(
            np.isin(design.talkers, design.talker_names.get_indexer([first, second]))
        )
        blocks = Blocks(self.patterns[rows], design.words[rows], apart=design.talkers[rows])
        i, _, similarities = joined(blocks.pairs())
        weights = pd.Series((1 - self.recipe.mu) * similarities)
        words = weights.groupby(design.word_names[design.words[rows[i]]]).agg(
            edges="size", weight="sum"
        )
        return words.sort_values("weight", ascending=False).reset_index(names="word")

    def talker_weights(self) -> pd.DataFrame:
        """Return the summed weight of the word edges between each two talkers."""
        names = self.design.talker_names
        return (
            pd.DataFrame(talker_weights(self.weights), names, names).sort_index().sort_index(axis=1)
        )

    def talkers(self) -> pd.DataFrame:
        """Return how each talker is tied in, the weakest first. See docs/eigenmaps.md."""
        return talker_ties(self.weights).sort_values("share", ignore_index=True)

    def partners(self, k: int = 3) -> pd.DataFrame:
        """Return each token's k most similar tokens of the same word from other talkers."""
        best = strongest(self._exact_weights.same_word.pairs(), k)
        own, other = (
            self.tokens.iloc[best[end]].reset_index(drop=True) for end in ("token", "partner")
        )
        return own.assign(
            rank=best["rank"].to_numpy(),
            partner=other["id"],
            partner_talker=other["talker"],
            similarity=best["value"].to_numpy(),
        )

    def edges(self, top_k: int | None = None) -> pd.DataFrame:
        """Return each edge once: `source`, `target`, `type`, `similarity` and `weight`.

        Args:
            top_k: keep an edge only if it is among the k heaviest of one of its tokens.
        """
        i, j, weights = self._edges(top_k)
        ids, within = self.tokens["id"].to_numpy(), self.design.talkers[i] == self.design.talkers[j]
        kinds = pd.Categorical.from_codes(within.astype(int), ["SAME_WORD", "SAME_TALKER"])
        factors = np.where(within, self.recipe.mu, 1 - self.recipe.mu)
        columns = {
            "source": ids[i],
            "target": ids[j],
            "type": kinds,
            "similarity": weights / factors,
        }
        return pd.DataFrame(columns | {"weight": weights})

    def to_scipy(self, top_k: int | None = None) -> sparse.csr_array:
        """Return the symmetric weights W, with each token's own edge of weight mu."""
        edges = self._edges(top_k)
        return self._exact_weights.to_sparse(*edges)

    def subgraph(self, top_k: int | None = None) -> PropertyGraph:
        """Return the tokens and `edges`, for `to_networkx`, `to_igraph` and `write`."""
        by_type = self.edges(top_k).groupby("type", observed=True)
        edges = {kind: to_arrow(rows.drop(columns="type")) for kind, rows in by_type}
        return PropertyGraph({"Token": to_arrow(self.tokens)}, edges, directed=False)

    def plot_patterns(self, color: str = "phone", *, ax: Axes | None = None) -> Axes:
        """Draw the mean excitation pattern for each value of a path, over some tokens' own."""
        from graphphon.corpus.views.spaces import draw_patterns

        return draw_patterns(self, color, ax)

    def plot_coverage(self, *, ax: Axes | None = None) -> Axes:
        """Draw how often each talker says each word."""
        from graphphon.corpus.views.spaces import draw_coverage

        return draw_coverage(self.design, ax)

    def plot_mu(
        self,
        mus: Sequence[float] = (0.01, 1 / 6, 0.5, 0.99),
        *,
        color: str = "phone",
        ax: Any = None,
    ) -> Any:
        """Draw the eigenmap at each mu: from words alone toward talkers alone."""
        from graphphon.corpus.views.spaces import draw_mu

        return draw_mu(self, mus, color, ax)

    def _repr_html_(self) -> str:
        from graphphon.corpus.views.cards import graph_card

        return graph_card(self)

    def _edges(self, top_k: int | None) -> Edges:
        if top_k is not None:
            best = strongest(self._exact_weights.edges(), top_k)
            ends = np.sort(best[["token", "partner"]].to_numpy(), axis=1)
            ends, first = np.unique(ends, axis=0, return_index=True)
            return ends[:, 0], ends[:, 1], best["value"].to_numpy()[first]
        count = self.design.count_edges()
        check_fits(
            64 * count, f"{count:,} edges", "Keep each token's heaviest with top_k (--top-k)."
        )
        return joined(self._exact_weights.edges())

    def __len__(self) -> int:
        return len(self.tokens)

    def __repr__(self) -> str:
        talkers = counted(len(self.design.talker_names), "group")
        return f"<SimilarityGraph of {counted(len(self), 'token')} in {talkers}>"
