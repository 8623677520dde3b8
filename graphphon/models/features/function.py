"""A user's function of each token's audio as features."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Self

from graphphon.eigenmap.smooth.sounds import Compare, Comparison
from graphphon.measures.planning import describe_window
from graphphon.measures.user_code import UserFunction
from graphphon.measures.vectors import OwnVector
from graphphon.models.features.base import BaseFeatures


@dataclass(frozen=True, kw_only=True)
class FunctionFeatures(BaseFeatures):
    name = "function"

    function: UserFunction | None = field(default=None, compare=False)
    label: str = ""
    version: str = ""
    size: int | None = None
    compare: Compare = "auto"

    def calling(self, function: Callable[..., Any]) -> Self:
        own = UserFunction(function)
        label = getattr(function, "__name__", type(function).__name__)
        return replace(self, function=own, label=label, version=own.version)

    @property
    def measure(self) -> OwnVector:
        return OwnVector(
            window="whole" if self.window == "auto" else self.window,
            function=self.function,
            label=self.label,
            version=self.version,
            size=self.size,
            sample_rate=self.sample_rate,
        )

    @property
    def comparison(self) -> Comparison:
        return Comparison(self.compare)

    def __str__(self) -> str:
        window = describe_window(self.measure.window)
        return f"{self.size} numbers from {self.label}, over {window}, at {self.sample_rate} Hz"
