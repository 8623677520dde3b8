"""An exemplar memory over tokens of a corpus, and what it perceives."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from graphphon.corpus.cue_table import Cues
from graphphon.corpus.selection import WHO, Selection
from graphphon.errors import AnalysisError, counted
from graphphon.exemplar.memory import ExemplarMemory, Percepts
from graphphon.export.graphs import Exportable, PropertyGraph

if TYPE_CHECKING:
    from graphphon.corpus.corpus import Corpus

log = logging.getLogger(__name__)


@dataclass(eq=False, repr=False)
class Memory(Exportable):
    """Get one from `Selection.exemplar_memory` or `Corpus.memory`.

    Attributes:
        heard: for each exemplar in order, its token's id, talker, word and phone, its rate, its
            z-scores and its landmarks' times.
        model: the `ExemplarMemory` that holds them.
    """

    corpus: Corpus
    cues: Cues
    labels: list[str]
    model: ExemplarMemory
    heard: pd.DataFrame
    selection: str
    is_stale: bool = False

    @classmethod
    def of(
        cls,
        tokens: Selection,
        labels: list[str],
        preset: str,
        parameters: Sequence[str] | None,
        rates: Sequence[float],
        seed: int,
    ) -> Self:
        model = ExemplarMemory(preset)
        if not labels:
            raise AnalysisError("name at least one label, such as phone.voiced.")
        if not (len(rates) and all(0 < rate <= 10 for rate in rates)):
            raise AnalysisError(f"rates stretch time by factors such as 0.5, 1 and 2, not {rates}.")
        tokens.query(*labels)
        with tokens.corpus.store.atomic():
            cues, rows = Cues.of(tokens, parameters)
            heard = at_rates(rows[WHO].join(cues.z_scores(rows)), cues, rates, seed)
            marks = _labels_of(tokens, labels, heard["id"])
            model.add(*cues.arrays(heard), marks, talkers=heard["talker"])
        return cls(tokens.corpus, cues, labels, model, heard, str(tokens))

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
        with tokens.corpus.store.atomic():
            probes, marks = self._probes(tokens)
            own = probes["talker"] if hold_out_talker else None
            percepts = self.model.perceive(
                *self.cues.arrays(probes), k, absolute=absolute, hold_out=own
            )
        if not hold_out_talker and (known := int(probes["id"].isin(self.heard["id"]).sum())):
            log.warning(
                "The memory holds %s itself. Consider holding out talkers.", counted(known, "probe")
            )
        return TokenPercepts(probes[WHO], marks, percepts, self.heard, self.cues.kinds)

    def listen(self, tokens: Selection, *, k: int = 9, absolute: bool = False) -> TokenPercepts:
        """Take tokens in corpus order: perceive each, append it with its labels, and forget."""
        with tokens.corpus.store.atomic():
            probes, marks = self._probes(tokens)
            percepts = self.model.listen(
                *self.cues.arrays(probes), marks, k, absolute=absolute, talkers=probes["talker"]
            )
        self.heard = pd.concat([self.heard, probes.assign(rate=1.0)], ignore_index=True)
        return TokenPercepts(probes[WHO], marks, percepts, self.heard, self.cues.kinds)

    def forget(self, cycles: int = 1) -> None:
        self.model.forget(cycles)

    def save(self, name: str) -> None:
        """Keep it as Exemplar nodes, in place of any memory of that name. See `Corpus.memory`."""
        from graphphon.corpus.saved_memory import save_memory

        save_memory(self, name)

    def subgraph(self) -> PropertyGraph:
        """Return its exemplars, tokens and labels, for `to_networkx`, `to_igraph` and `write`."""
        from graphphon.corpus.saved_memory import memory_graph

        return memory_graph(self)

    def plot(self, probe: Selection | None = None, *, k: int = 9, ax: Any = None) -> Any:
        """Draw the memory where a token's k peaks lie, and its correlation there.

        The token is the selection's first. Without one, it is the memory's first exemplar.
        """
        from graphphon.corpus.views.memories import draw_memory

        return draw_memory(self, self.heard if probe is None else self._probes(probe)[0], k, ax)

    def _repr_html_(self) -> str:
        from graphphon.corpus.views.cards import memory_card

        return memory_card(self)

    def __len__(self) -> int:
        return len(self.model)

    def __repr__(self) -> str:
        return f"<Memory of {counted(len(self), 'exemplar')}, labelled {', '.join(self.labels)}>"

    def _probes(self, tokens: Selection) -> tuple[pd.DataFrame, pd.DataFrame]:
        rows = self.cues.rows(tokens.as_tokens())
        return rows[WHO].join(self.cues.z_scores(rows)), _labels_of(tokens, self.labels, rows["id"])


@dataclass(frozen=True, eq=False, repr=False)
class TokenPercepts:
    """What a memory made of some tokens. Every table and array has a row for each of `tokens`."""

    tokens: pd.DataFrame
    actual: pd.DataFrame
    """The labels that the tokens have in the corpus."""
    percepts: Percepts
    heard: pd.DataFrame
    kinds: list[str]

    @property
    def activations(self) -> pd.DataFrame:
        return self.percepts.activations

    @property
    def heights(self) -> NDArray[np.float64]:
        return self.percepts.heights

    @property
    def exemplars(self) -> NDArray[np.int64]:
        return self.percepts.exemplars

    def table(self) -> pd.DataFrame:
        """Return each token with its activations, the labels `heard.` and `actual.`, and peaks."""
        activations = self.activations.rename(
            columns=lambda n: f"activation.{n}" if n in WHO else n
        )
        peaks = {"height": self.heights[:, 0], "n_peaks": (self.exemplars >= 0).sum(axis=1)}
        labels = self.percepts.decisions.add_prefix("heard."), self.actual.add_prefix("actual.")
        return pd.concat([self.tokens, activations, *labels, pd.DataFrame(peaks)], axis=1)

    def accuracy(self) -> pd.Series:
        """Return the share of tokens heard as they are labelled. Numbers are rounded first."""
        heard = self.percepts.decisions.round()
        return pd.Series(
            {n: (heard[n][c.notna()] == c.dropna()).mean() for n, c in self.actual.round().items()}
        )

    def trace(self) -> pd.DataFrame:
        """Return a row for each peak: the exemplar that won, how high, and through what."""
        probe, rank = np.nonzero(self.exemplars >= 0)
        winners = self.exemplars[probe, rank]
        peaks = {
            "probe": self.tokens["id"].to_numpy()[probe],
            "rank": rank + 1,
            "height": self.heights[probe, rank],
            "position": winners + 1,
        }
        sources = self.heard[[*WHO, "rate"]].iloc[winners].rename(columns={"id": "token"})
        parts = pd.DataFrame(self.percepts.contributions[probe, rank], columns=self.kinds)
        shifts = pd.Series(self.percepts.shifts[probe, rank], name="shift")
        return pd.concat(
            [pd.DataFrame(peaks), sources.reset_index(drop=True), parts, shifts], axis=1
        )

    def __repr__(self) -> str:
        return repr(self.table())

    def _repr_html_(self) -> str:
        from graphphon.corpus.views.cards import percepts_card

        return percepts_card(self)


def at_rates(tokens: pd.DataFrame, cues: Cues, rates: Sequence[float], seed: int) -> pd.DataFrame:
    """Return each row once for each rate, with its times stretched. Several rates are shuffled."""
    times = [f"{kind}.time" for kind in cues.kinds]
    copies = (tokens.assign(rate=float(rate), **(rate * tokens[times])) for rate in rates)
    rows = pd.concat(copies, ignore_index=True)
    return rows.sample(frac=1, random_state=seed, ignore_index=True) if len(rates) > 1 else rows


def _labels_of(tokens: Selection, labels: list[str], ids: pd.Series) -> pd.DataFrame:
    return tokens.rows("id AS _id", *labels).set_index("_id").loc[ids].reset_index(drop=True)
