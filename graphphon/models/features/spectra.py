"""The default features: three spectra and a duration, less some of the talker's voice."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from graphphon.acoustics.spectra import N_BANDS, band_centres
from graphphon.eigenmap.smooth.sounds import Comparison, Sounds, Voices
from graphphon.measures.bands import (
    BURST,
    MAY_BE_RELEASED,
    N_SPECTRA,
    RELEASE_WINDOWS,
    Spectra,
    VoiceSpectrum,
    talker_spectra,
)
from graphphon.measures.planning import NO_BURST, describe_window
from graphphon.models.features.base import BaseFeatures, Values, leave_out
from graphphon.plots.axis import Axis
from graphphon.provenance.left_out import LeftOut
from graphphon.query.nodes import NodeSet
from graphphon.store.ids import Ids
from graphphon.store.manifest import Derivation

# The weights of the three spectra and of the duration, chosen by cross-validation over training
# talkers. After a burst, word edges would reward the next vowel if it weighed as much.
_WEIGHTS = {"release": ((1, 0.4, 0.2), 8), "thirds": ((1, 1, 1), 25), "mixed": ((1, 1, 1), 25)}
_TITLES = {
    "release": ("Burst", "Midway", "Onset of voicing"),
    "thirds": ("First third", "Second third", "Last third"),
    "mixed": ("First third, or burst", "Second third, or release", "Last third, or voicing"),
}


@dataclass(frozen=True, kw_only=True)
class SpectraFeatures(BaseFeatures):
    name = "spectra"

    layout: str = "thirds"
    """What the training tokens' windows are: on each `release`, `thirds`, or `mixed`."""
    usual_voice: list[float] | None = field(default=None, compare=False)

    @property
    def measure(self) -> Spectra:
        return Spectra(window=self.window, sample_rate=self.sample_rate)

    @property
    def comparison(self) -> Comparison:
        spectra, duration = _WEIGHTS[self.layout]
        weights = np.repeat(np.array(spectra) / np.linalg.norm(spectra), N_BANDS)
        return Comparison("euclidean", weights=(*weights.tolist(), duration))

    @property
    def derivation(self) -> Derivation:
        derivation = self.measure.derivation
        derivation.voices = True
        derivation.method = (
            f"{self.measure.describe_over(self._windows)} {self._describe_weights()} "
            f"{VoiceSpectrum(sample_rate=0).describe()} As much of it was subtracted as made "
            "words agree best across talkers, by least squares."
        )
        return derivation

    @property
    def learned(self) -> dict[str, Any]:
        return {"usual_voice": self.usual_voice}

    def __str__(self) -> str:
        length = {"release": ", and VOT", "thirds": ", and its duration", "mixed": ""}
        return f"spectra at {self.sample_rate} Hz over {self._windows}{length[self.layout]}"

    @property
    def _windows(self) -> str:
        if self.layout == "release":
            return RELEASE_WINDOWS
        if self.layout == "mixed":
            return f"{RELEASE_WINDOWS} of released stops, and each third of other tokens"
        return f"each third of {describe_window('whole' if self.window == 'auto' else self.window)}"

    def _describe_weights(self) -> str:
        spectra, duration = _WEIGHTS[self.layout]
        ratio = " : ".join(map(str, spectra))
        length = "duration" if self.layout == "thirds" else "duration (VOT for a released stop)"
        return f"The spectra were weighted {ratio}, and the {length} by {duration}."

    def chosen_for(self, nodes: NodeSet) -> Self:
        if self.window != "auto":
            return self
        counts = nodes.rows(f"count(*), count(*) FILTER ({MAY_BE_RELEASED}), count({BURST})")
        total, stops, released = counts.iloc[0]
        if stops == total and 2 * released > total:
            return replace(self, layout="release")
        return replace(self, layout="mixed" if released else "thirds")

    def collect(self, nodes: NodeSet) -> tuple[Self, Ids, LeftOut]:
        decided, measured, left_out = super().collect(nodes)
        if self.layout == "release":
            rows = nodes.rows("id", f"{BURST} IS NULL AS is_unreleased")
            unreleased = rows["id"][rows["is_unreleased"]].to_numpy()
            measured = leave_out(nodes, measured, unreleased, NO_BURST, left_out)
        return decided, measured, left_out

    def learn(self, nodes: NodeSet, ids: Ids) -> Self:
        spectra, counts, _ = self._voices(nodes, ids, may_measure=True)
        usual = spectra[counts > 0].mean(axis=0) if counts.any() else np.zeros(N_BANDS)
        return replace(self, usual_voice=usual.tolist())

    def sounds(self, nodes: NodeSet, ids: Ids, *, may_measure: bool = True) -> Sounds:
        spectra, counts, rows = self._voices(nodes, ids, may_measure=may_measure)
        # The mean of a few tokens is mostly those tokens, and of one is nothing else.
        trust = 1 - 1 / np.maximum(counts, 1)
        offsets = np.tile((spectra - np.array(self.usual_voice)) * trust[:, None], N_SPECTRA)
        offsets = self.comparison(np.pad(offsets, ((0, 0), (0, 1))).astype(np.float32))
        return Sounds(self.values(nodes, ids), Voices(offsets, rows))

    def curves(self, values: Values) -> tuple[Values, Axis]:
        axis = Axis(
            band_centres(self.sample_rate or 0),
            "Band (ERB-rate)",
            "Level (dB from the mean)",
            _TITLES[self.layout],
            main=0 if self.layout == "release" else 1,
            is_spectrum=True,
        )
        return values[:, :-1].reshape(len(values), N_SPECTRA, N_BANDS), axis

    def _voices(self, nodes: NodeSet, ids: Ids, *, may_measure: bool) -> tuple[Values, Ids, Ids]:
        """Return the talkers' spectra, their counts of tokens, and each token's row in those."""
        talkers = nodes.with_ids(ids).rows("id, talker.id AS talker").set_index("id")["talker"]
        rows, talker_ids = pd.factorize(talkers[ids].to_numpy())
        rate = self.sample_rate or 0
        return *talker_spectra(nodes, talker_ids, rate, may_measure=may_measure), rows
