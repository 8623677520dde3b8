"""What an exemplar memory made of some tokens."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from graphphon.exemplar.memory import Percepts
from graphphon.query.nodes import WHO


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
        from graphphon.views.cards import percepts_card

        return percepts_card(self.table(), self.accuracy())
