"""The graph of Reidy et al. over a set of tokens."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from graphphon.eigenmap.alignment import strongest, talker_ties, talker_weights
from graphphon.eigenmap.blocks import Blocks, Edges, joined
from graphphon.eigenmap.design import Design
from graphphon.eigenmap.embedding import check_components, embed
from graphphon.eigenmap.projection import Projector
from graphphon.eigenmap.similarity import as_patterns
from graphphon.eigenmap.sparsified import block_bytes
from graphphon.eigenmap.weights import Weights, check_mu, plan_memory
from graphphon.errors import AnalysisError, suggestion
from graphphon.export.graphs import PropertyGraph
from graphphon.models.fitted_space import FittedSpace
from graphphon.models.graph_nodes import GraphNodes, Recipe
from graphphon.parallel.memory import check_fits
from graphphon.query.nodes import WHO, NodeSet
from graphphon.schema.frames import to_arrow


class TokenGraph:
    """What `SimilarityGraph` documents."""

    def __init__(self, selected: NodeSet, recipe: Recipe) -> None:
        check_mu(recipe.mu)
        if not recipe.align_by:
            raise AnalysisError("align_by needs at least one path, such as 'word'.")
        with selected.store.atomic():
            nodes = GraphNodes.of(selected, recipe)
            self.patterns = as_patterns(nodes.patterns())
        self.recipe, self.origin = nodes.recipe, nodes.origin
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

    def eigenmap(self, n_components: int) -> FittedSpace:
        check_components(n_components, n_tokens=len(self))
        self.design.check_connected()
        projector = Projector(
            embed(self.weights, n_components=n_components), self.recipe.shape_windows
        )
        about: dict[str, Any] = {"selection": str(self.origin.nodes)}
        about["left_out"] = len(self.origin.left_out)
        about["most_partners"] = self.weights.most_partners
        return FittedSpace(self.origin, self.tokens, projector, self.recipe, about)

    def coverage(self) -> pd.DataFrame:
        design = self.design
        cells = len(design.talker_names) * len(design.word_names)
        check_fits(8 * cells, f"a table of {cells:,} cells", "Select fewer words.")
        counts = pd.DataFrame(design.coverage().toarray(), design.talker_names, design.word_names)
        return counts.rename_axis(index="talker", columns="word").sort_index().sort_index(axis=1)

    def bridges(self, first: str, second: str) -> pd.DataFrame:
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
        names = self.design.talker_names
        return (
            pd.DataFrame(talker_weights(self.weights), names, names).sort_index().sort_index(axis=1)
        )

    def talkers(self) -> pd.DataFrame:
        return talker_ties(self.weights).sort_values("share", ignore_index=True)

    def partners(self, k: int) -> pd.DataFrame:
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

    def edges(self, top_k: int | None) -> pd.DataFrame:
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

    def to_scipy(self, top_k: int | None) -> sparse.csr_array:
        edges = self._edges(top_k)
        return self._exact_weights.to_sparse(*edges)

    def subgraph(self, top_k: int | None) -> PropertyGraph:
        by_type = self.edges(top_k).groupby("type", observed=True)
        edges = {kind: to_arrow(rows.drop(columns="type")) for kind, rows in by_type}
        return PropertyGraph({"Token": to_arrow(self.tokens)}, edges, directed=False)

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
