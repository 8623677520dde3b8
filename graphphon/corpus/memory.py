"""An exemplar memory over tokens of a corpus, and what it perceives."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from graphphon.corpus.percepts import TokenPercepts
from graphphon.corpus.unwrapping import node_set
from graphphon.errors import counted
from graphphon.exemplar.memory import ExemplarMemory
from graphphon.export.graphs import Exportable, PropertyGraph
from graphphon.models.token_memory import TokenMemory

if TYPE_CHECKING:
    from graphphon.corpus.corpus import Corpus
    from graphphon.corpus.selection import Selection


@dataclass(eq=False, repr=False)
class Memory(Exportable):
    """Get one from `Selection.exemplar_memory` or `Corpus.memory`.

    Attributes:
        heard: for each exemplar in order, its token's id, talker, word and phone, its rate, its
            z-scores and its landmarks' times.
        model: the `ExemplarMemory` that holds them.
    """

    corpus: Corpus
    remembered: TokenMemory

    @property
    def heard(self) -> pd.DataFrame:
        return self.remembered.heard

    @property
    def model(self) -> ExemplarMemory:
        return self.remembered.model

    @property
    def labels(self) -> list[str]:
        return self.remembered.labels

    @property
    def is_stale(self) -> bool:
        """Whether anything that it was made from has changed since."""
        return not self.remembered.origin.holds()

    def perceive(
        self,
        tokens: Selection,
        *,
        k: int = 9,
        hold_out_talker: bool = False,
        absolute: bool = False,
    ) -> TokenPercepts:
        """Average the labels at each token's k highest peaks. The memory stays as it is.

        Args:
            hold_out_talker: let no token hear the exemplars of its own talker.
            absolute: take peaks of the correlation's size, whatever its sign.
        """
        found = self.remembered.perceive(
            node_set(tokens), k, hold_out_talker=hold_out_talker, absolute=absolute
        )
        return TokenPercepts(*found, self.heard, self.remembered.cues.kinds)

    def listen(self, tokens: Selection, *, k: int = 9, absolute: bool = False) -> TokenPercepts:
        """Take tokens in corpus order: perceive each, append it with its labels, and forget."""
        found = self.remembered.listen(node_set(tokens), k, absolute=absolute)
        return TokenPercepts(*found, self.heard, self.remembered.cues.kinds)

    def forget(self, cycles: int = 1) -> None:
        self.model.forget(cycles)

    def save(self, name: str) -> None:
        """Keep it as Exemplar nodes, in place of any memory of that name. See `Corpus.memory`."""
        from graphphon.models.saved_memory import save_memory

        save_memory(self.remembered, name)

    def subgraph(self) -> PropertyGraph:
        """Return its exemplars, tokens and labels, for `to_networkx`, `to_igraph` and `write`."""
        from graphphon.views.subgraph import memory_graph

        return memory_graph(self.remembered)

    def plot(self, probe: Selection | None = None, *, k: int = 9, ax: Any = None) -> Any:
        """Draw the memory where a token's k peaks lie, and its correlation there.

        The token is the selection's first. Without one, it is the memory's first exemplar.
        """
        from graphphon.views.memories import draw_memory

        return draw_memory(
            self.remembered,
            self.heard if probe is None else self.remembered.probes(node_set(probe))[0],
            k,
            ax,
        )

    def _repr_html_(self) -> str:
        from graphphon.views.cards import memory_card

        return memory_card(self.remembered)

    def __len__(self) -> int:
        return len(self.model)

    def __repr__(self) -> str:
        return f"<Memory of {counted(len(self), 'exemplar')}, labelled {', '.join(self.labels)}>"
