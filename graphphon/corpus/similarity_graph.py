"""The poster's graph over a selection of tokens."""

from __future__ import annotations

from functools import cached_property

from graphphon.corpus.graph_nodes import GraphNodes, Recipe
from graphphon.corpus.selection import WHO, Selection
from graphphon.corpus.space import Space
from graphphon.eigenmap.design import Design
from graphphon.eigenmap.embedding import check_components, embed
from graphphon.eigenmap.projection import Projector
from graphphon.eigenmap.similarity import as_patterns
from graphphon.eigenmap.weights import Weights, check_mu
from graphphon.errors import AnalysisError, counted


class SimilarityGraph:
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
            self.patterns = as_patterns(nodes.patterns)
        self.selection, self.recipe, self.left_out = selection, nodes.recipe, nodes.left_out
        self.tokens = nodes.tokens[WHO]
        groups, alignments = nodes.tokens["group"], nodes.tokens["alignment"]
        self.design = Design.from_labels(groups, alignments, n_tokens=len(self))

    @cached_property
    def weights(self) -> Weights:
        return Weights(self.patterns, self.design, mu=self.recipe.mu)

    def eigenmap(self, n_components: int = 2) -> Space:
        """Fit the Laplacian eigenmap. A graph in pieces is an error that says who is cut off."""
        check_components(n_components, n_tokens=len(self))
        self.design.check_connected()
        projector = Projector(embed(self.weights, n_components=n_components))
        about = {"selection": str(self.selection), "left_out": len(self.left_out)}
        return Space(self.selection.corpus, self.tokens, projector, self.recipe, about)

    def __len__(self) -> int:
        return len(self.tokens)

    def __repr__(self) -> str:
        talkers = counted(len(self.design.talker_names), "group")
        return f"<SimilarityGraph of {counted(len(self), 'token')} in {talkers}>"
