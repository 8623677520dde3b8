"""What features are drawn against. Models hold one, so it loads no plotting library."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray


@dataclass(frozen=True)
class Axis:
    """The labels and positions of a token's curves.

    Attributes:
        positions: along the x axis: numbers, or the names of separate measures.
        windows: a title for each curve that a token has.
        main: the curve to draw where there is room for one.
        is_spectrum: whether positions are ERB-rates and values are dB.
    """

    positions: NDArray[Any]
    x_label: str
    y_label: str
    windows: tuple[str, ...] = ("",)
    main: int = 0
    is_spectrum: bool = False
