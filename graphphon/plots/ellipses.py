"""Ellipses that hold a share of a bivariate t distribution."""

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]

_DEGREES_OF_FREEDOM = 5  # as in R's cov.trob, which ggplot2 draws these ellipses with


def fit_bivariate_t(points: Points) -> tuple[Points, Points]:
    """Return the centre and scatter matrix of greatest likelihood, found by reweighting."""
    weights = np.ones(len(points))
    for _ in range(200):
        centre = np.average(points, axis=0, weights=weights)
        offsets = points - centre
        scatter = (weights * offsets.T) @ offsets / len(points)
        distances = np.einsum("ni,ij,nj->n", offsets, np.linalg.pinv(scatter), offsets)
        previous, weights = weights, (_DEGREES_OF_FREEDOM + 2) / (_DEGREES_OF_FREEDOM + distances)
        if np.abs(weights - previous).max() < 1e-7:
            break
    return centre, scatter


def t_ellipse(points: Points, level: float = 0.95) -> Points:
    """Return the outline, (n, 2), at the squared distance `2 F(level; 2, n - 1)`, as ggplot2 does.

    Fewer than four points have no outline.
    """
    if len(points) < 4:
        return np.empty((0, 2))
    centre, scatter = fit_bivariate_t(points)
    dof = len(points) - 1
    radius = np.sqrt(dof * ((1 - level) ** (-2 / dof) - 1))
    variances, directions = np.linalg.eigh(scatter)
    angles = np.linspace(0, 2 * np.pi, 121)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    return centre + radius * (circle * np.sqrt(variances.clip(0))) @ directions.T
