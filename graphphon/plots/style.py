"""What all plots share: colours that colour-blind readers can tell apart, and labels as text."""

from collections.abc import Iterator
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

# Okabe and Ito's palette. Markers differ too, so that a plot survives printing in grey.
COLORS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#444444")
_MARKERS = "o^sDvPX<"
_LONGEST_LEGEND = 30


def axes(ax: Axes | None, size: tuple[float, float] = (6, 4.5)) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(figsize=size, layout="constrained").subplots()
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def plain(label: object) -> str:
    """Return a label that Matplotlib will neither read as mathematics nor hide from a legend."""
    text = str(label).replace("$", r"\$")
    return f" {text}" if text.startswith("_") else text


def by_class(classes: pd.Series) -> Iterator[tuple[str, Any, str, str]]:
    """Yield each class's label, rows, colour and marker. Categories keep their order."""
    coded = pd.Categorical(classes)
    labels = {code: plain(label) for code, label in enumerate(coded.categories)} | {-1: "(missing)"}
    for (code, label), color, marker in zip(labels.items(), cycle(COLORS), cycle(_MARKERS)):
        if len(rows := np.flatnonzero(coded.codes == code)):
            yield label, rows, color, marker


def legend(ax: Axes, title: object = None) -> None:
    """Add a legend, beside the plot if it is long, and not at all if it could not be read."""
    count = len(ax.get_legend_handles_labels()[1])
    beside: dict[str, Any] = {
        "loc": "upper left",
        "bbox_to_anchor": (1, 1),
        "ncols": 1 + count // 16,
    }
    if 0 < count <= _LONGEST_LEGEND:
        named = None if title is None else plain(title)
        ax.legend(title=named, frameon=False, fontsize="small", **beside if count > 4 else {})
