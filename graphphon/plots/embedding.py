"""Tokens in the first two dimensions of a space."""

import pandas as pd
from matplotlib.axes import Axes

from graphphon.errors import AnalysisError
from graphphon.plots.ellipses import t_ellipse
from graphphon.plots.style import axes, by_class, legend


def plot_embedding(
    placed: pd.DataFrame, classes: pd.Series, *, ellipses: bool = True, ax: Axes | None = None
) -> Axes:
    """Draw `dim1` against `dim2`, coloured by class, with each class's 95% ellipse."""
    if "dim2" not in placed:
        raise AnalysisError("a plot needs two dimensions. Fit with n_components=2 or more.")
    ax, points = axes(ax), placed[["dim1", "dim2"]].to_numpy()
    size = 16 if len(points) < 3000 else 3
    for label, rows, color, marker in by_class(classes):
        x, y = points[rows].T
        ax.scatter(x, y, s=size, c=color, marker=marker, alpha=0.65, lw=0, label=label)
    if ellipses:
        plot_ellipses(placed, classes, ax=ax)
    ax.set(xlabel="Dimension 1", ylabel="Dimension 2")
    ax.locator_params(nbins=6)
    legend(ax, classes.name)
    return ax


def plot_ellipses(placed: pd.DataFrame, classes: pd.Series, *, ax: Axes, style: str = "-") -> Axes:
    points = placed[["dim1", "dim2"]].to_numpy()
    for _, rows, color, _ in by_class(classes):
        ax.plot(*t_ellipse(points[rows]).T, color=color, linestyle=style, linewidth=1.3)
    return ax
