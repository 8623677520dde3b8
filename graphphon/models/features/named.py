"""The ways in which a user names features."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from os import PathLike, fspath
from typing import Any

from graphphon.acoustics.neural import DEFAULT_LAYER, DEFAULT_MODEL
from graphphon.eigenmap.smooth.sounds import Compare, Comparison
from graphphon.errors import AnalysisError
from graphphon.measures.planning import Window
from graphphon.models.features.base import BaseFeatures
from graphphon.models.features.excitation import DynamicFeatures, ExcitationFeatures
from graphphon.models.features.function import FunctionFeatures
from graphphon.models.features.neural import NeuralFeatures
from graphphon.models.features.paths import PathFeatures
from graphphon.models.features.spectra import SpectraFeatures
from graphphon.query.syntax import parse_columns

_BY_NAME = (SpectraFeatures, ExcitationFeatures, DynamicFeatures, NeuralFeatures)
NAMED: dict[str, type[BaseFeatures]] = {kind.name: kind for kind in _BY_NAME}
KINDS = NAMED | {kind.name: kind for kind in (PathFeatures, FunctionFeatures)}


class FeatureSet:
    """Features with options, for `similarity_graph(features=…)`.

    Without options, that takes a name, a list of paths or a function directly.

    >>> vowels.similarity_graph(features=gp.FeatureSet.neural(layer=7))
    """

    @staticmethod
    def neural(
        model: str | PathLike[str] = DEFAULT_MODEL, layer: int = DEFAULT_LAYER
    ) -> BaseFeatures:
        """Return a self-supervised speech model's layer, averaged over each token.

        Args:
            model: a folder, or a name on the Hugging Face hub, which is downloaded on first use.
            layer: from 0, the input to the first transformer layer.
        """
        return NeuralFeatures(model=fspath(model), layer=layer)

    @staticmethod
    def paths(paths: str | Sequence[str], *, compare: Compare = "standardized") -> BaseFeatures:
        """Return stored values as features.

        Args:
            paths: or expressions, such as `["F1_z", "F2_z", "ln(duration)"]`.
            compare: as in `AlignedEigenmap`.
        """
        texts = [paths] if isinstance(paths, str) else list(paths)
        if not texts or not all(isinstance(text, str) for text in texts):
            raise AnalysisError("features need at least one path, each as text, such as 'F1'.")
        columns = (column for text in texts for column in parse_columns(text, {}))
        expressions = [column.tree.unalias().sql(dialect="duckdb") for column in columns]
        return PathFeatures(paths=expressions, compare=Comparison(compare).kind)

    @staticmethod
    def function(function: Callable[..., Any], *, compare: Compare = "auto") -> BaseFeatures:
        """Return what a function makes of each token's audio as features.

        Args:
            function: takes `(samples, sample_rate)`, and returns as many numbers for every token.
            compare: as in `AlignedEigenmap`.
        """
        return FunctionFeatures(compare=Comparison(compare).kind).calling(function)


Features = str | Sequence[str] | Callable[..., Any] | BaseFeatures


def feature_set(
    given: Features | None, method: str, window: Window, sample_rate: int | None
) -> BaseFeatures:
    if given is None:
        features = NAMED["excitation" if method == "poster" else "spectra"]()
    elif isinstance(given, BaseFeatures):
        features = given
    elif callable(given):
        features = FeatureSet.function(given)
    elif isinstance(given, str) and given in NAMED:
        features = NAMED[given]()
    elif isinstance(given, str) and given.isidentifier():
        features = PathFeatures(paths=[given], other_names=tuple(NAMED))
    elif isinstance(given, Sequence):
        features = FeatureSet.paths(given)
    else:
        raise AnalysisError(
            f"features are a name, a list of paths or a function, not a {type(given).__name__}. "
            "For an array, use gp.AlignedEigenmap."
        )
    return replace(features, window=window, sample_rate=sample_rate)
