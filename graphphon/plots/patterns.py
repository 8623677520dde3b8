"""Excitation patterns."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import NDArray

from graphphon.acoustics.gammatone import ERB_RATES
from graphphon.plots.style import axes, by_class, legend

_MOST_LINES = 40


def plot_patterns(
    patterns: NDArray[np.floating], classes: pd.Series, *, step: int = 1, ax: Axes | None = None
) -> Axes:
    """Draw each class's mean pattern in dB, over some of its tokens' own.

    Args:
        step: how many channels apart the patterns' values are.
    """
    ax, levels = axes(ax), 10 * np.log10(patterns)
    channels = ERB_RATES[::step][: patterns.shape[1]]
    for label, rows, color, _ in by_class(classes):
        some = rows[:: 1 + len(rows) // _MOST_LINES]
        ax.plot(
            channels,
            levels[some].T,
            color=color,
            linewidth=0.6,
            alpha=0.35 if len(rows) < 20 else 0.12,
        )
        ax.plot(
            channels, levels[rows].mean(axis=0), color=color, linewidth=2, zorder=3, label=label
        )
    ax.set(xlabel="Channel (ERB-rate)", ylabel="Excitation (dB re total)")
    legend(ax, classes.name)
    return ax
