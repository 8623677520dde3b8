"""The graph of talker and word edges over a selection of tokens."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd
from scipy import sparse

from graphphon.corpus.space import Space
from graphphon.errors import counted
from graphphon.export.graphs import Exportable, PropertyGraph
from graphphon.models.token_graph import TokenGraph

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from graphphon.corpus.selection import Selection


class SimilarityGraph(Exportable):
    """Tokens linked within each talker (SAME_TALKER) and across talkers by word (SAME_WORD).

    Attributes:
        tokens: id, talker, word and phone, in the order of every matrix.
        left_out: the selected tokens that are not in the graph, by the reason.
    """

    def __init__(self, selection: Selection, linked: TokenGraph) -> None:
        self.selection, self.linked = selection, linked
        self.tokens, self.left_out = linked.tokens, linked.origin.left_out

    def eigenmap(self, n_components: int = 2, *, sharpen: bool | None = None) -> Space:
        """Return the eigenmap of this graph in `n_components` dimensions.

        It warns of a dimension that is mostly talkers, one word or a few tokens. Under the
        poster's method, a graph in pieces is an error that says who is cut off.

        Args:
            n_components: how many dimensions to keep.
            sharpen: whether the smooth method solves again on its own coordinates, which draws
                clusters tighter. It does by default, except on neural features. Turn it off to
                study gradient differences.

        >>> vowels.similarity_graph().eigenmap(8).diagnostics()
        """
        return Space(self.selection.corpus, self.linked.eigenmap(n_components, sharpen))

    def coverage(self) -> pd.DataFrame:
        """Return how often each talker (row) says each word and slot (column)."""
        return self.linked.coverage()

    def bridges(self, first: str, second: str) -> pd.DataFrame:
        """Return the words that tie two talkers: their edges and summed weight, strongest first."""
        return self.linked.bridges(first, second)

    def talker_weights(self) -> pd.DataFrame:
        """Return the summed weight of the word edges between each two talkers."""
        return self.linked.talker_weights()

    def talkers(self) -> pd.DataFrame:
        """Return how each talker is tied in, the weakest first. See docs/eigenmaps.md."""
        return self.linked.talkers()

    def partners(self, k: int = 3) -> pd.DataFrame:
        """Return each token's k most similar tokens of the same word from other talkers."""
        return self.linked.partners(k)

    def edges(self, top_k: int | None = None) -> pd.DataFrame:
        """Return each edge once: `source`, `target`, `type`, `similarity` and `weight`.

        Args:
            top_k: keep an edge only if it is among the k heaviest of one of its tokens.
        """
        return self.linked.edges(top_k)

    def to_scipy(self, top_k: int | None = None) -> sparse.csr_array:
        """Return the symmetric weights W. The poster's have each token's own edge, of weight mu."""
        return self.linked.to_scipy(top_k)

    def subgraph(self, top_k: int | None = None) -> PropertyGraph:
        """Return the tokens and `edges`, for `to_networkx`, `to_igraph` and `write`."""
        return self.linked.subgraph(top_k)

    def plot_patterns(self, color: str = "phone", *, ax: Axes | None = None) -> Axes:
        """Draw the mean features for each value of a path, over some tokens' own."""
        from graphphon.views.spaces import draw_patterns

        return draw_patterns(self.linked, color, ax)

    def plot_coverage(self, *, ax: Axes | None = None) -> Axes:
        """Draw how often each talker says each word."""
        from graphphon.views.spaces import draw_coverage

        return draw_coverage(self.linked.design, ax)

    def plot_mu(
        self,
        mus: Sequence[float] = (0.01, 1 / 6, 0.5, 0.99),
        *,
        color: str = "phone",
        ax: Any = None,
    ) -> Any:
        """Draw the eigenmap at each mu: from words alone toward talkers alone."""
        from graphphon.views.spaces import draw_mu

        return draw_mu(self.linked, mus, color, ax)

    def _repr_html_(self) -> str:
        from graphphon.views.cards import graph_card

        return graph_card(self.linked)

    def __len__(self) -> int:
        return len(self.tokens)

    def __repr__(self) -> str:
        talkers = counted(len(self.linked.design.talker_names), "group")
        return f"<SimilarityGraph of {counted(len(self), 'token')} in {talkers}>"
