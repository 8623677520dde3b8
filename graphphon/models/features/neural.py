"""A speech model's layer as features."""

from dataclasses import dataclass

from graphphon.acoustics.neural import DEFAULT_LAYER, DEFAULT_MODEL
from graphphon.eigenmap.smooth.sounds import Comparison
from graphphon.measures.neural import Neural
from graphphon.measures.planning import describe_window
from graphphon.models.features.base import BaseFeatures


@dataclass(frozen=True, kw_only=True)
class NeuralFeatures(BaseFeatures):
    name = "neural"
    options = ("window",)
    # These know the word already, so leaning on word edges would draw out words and not sounds.
    usual_mu = 0.8
    sharpens = False

    model: str = DEFAULT_MODEL
    layer: int = DEFAULT_LAYER
    digest: str | None = None

    @property
    def measure(self) -> Neural:
        window = "whole" if self.window == "auto" else self.window
        return Neural(window=window, model=self.model, layer=self.layer, digest=self.digest)

    @property
    def comparison(self) -> Comparison:
        return Comparison("cosine")

    def __str__(self) -> str:
        window = describe_window(self.measure.window)
        return f"layer {self.layer} of {self.model}, averaged over {window}"
