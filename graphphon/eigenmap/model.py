"""The two methods, and what stands for a graph or a fit by either."""

from typing import Literal, get_args

from graphphon.eigenmap.projection import Projector
from graphphon.eigenmap.smooth.embedding import SmoothEmbedding
from graphphon.eigenmap.smooth.graph import BalancedWeights
from graphphon.eigenmap.weights import Weights
from graphphon.errors import AnalysisError

Method = Literal["smooth", "poster"]
AnyWeights = BalancedWeights | Weights
Model = SmoothEmbedding | Projector


def check_method(method: str) -> None:
    if method not in get_args(Method):
        raise AnalysisError(f"the method must be 'smooth' or 'poster', not {method!r}.")
