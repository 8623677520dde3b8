"""The plots of a similarity graph and of a space."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from graphphon.eigenmap.blocks import Blocks, Edges, joined
from graphphon.eigenmap.design import Design
from graphphon.eigenmap.embedding import Embedding, embed
from graphphon.eigenmap.similarity import Patterns
from graphphon.errors import AnalysisError, suggestion
from graphphon.measures.spectral import CHANNEL_STEP, N_WINDOWS
from graphphon.phones.labels import word_text
from graphphon.plots import links
from graphphon.plots.embedding import plot_embedding, plot_panels
from graphphon.plots.patterns import plot_patterns
from graphphon.views.tokens import classes_of

if TYPE_CHECKING:
    from graphphon.models.fitted_space import FittedSpace
    from graphphon.models.graph_nodes import Recipe
    from graphphon.models.token_graph import TokenGraph

_MOST_EDGES = 400


def draw_space(
    space: FittedSpace, placed: pd.DataFrame, color: str, facet: str | None, ax: Any
) -> Any:
    classes = classes_of(space.nodes, placed, color)
    if facet is None:
        return plot_embedding(placed, classes, ax=ax)
    facets = classes_of(space.nodes, placed, facet)
    groups = facets.groupby(facets, observed=True, dropna=False).indices
    titles = {value: f"{facets.name}: {value}" for value in groups}
    parts = {titles[value]: (placed.iloc[at], classes.iloc[at]) for value, at in groups.items()}
    return plot_panels(parts, ax=ax)


def draw_word(space: FittedSpace, word: str, ax: Any) -> Any:
    placed, text = space.coordinates, word_text(word)
    if not len(rows := np.flatnonzero(placed["word"] == text)):
        raise AnalysisError(
            f"{word!r} is not in this space. {suggestion(word, placed['word'].dropna().unique())}"
        )
    edges = _word_edges(space.projector.embedding, rows)
    title = f"“{text}”: {len(rows):,} tokens, {placed['talker'].iloc[rows].nunique():,} talkers"
    return links.plot_word(placed, placed.iloc[rows], edges, title=title, ax=ax)


def draw_talkers(space: FittedSpace, names: tuple[str, str], color: str, ax: Any) -> Any:
    talkers = space.tokens["talker"]
    for name in set(names).difference(talkers):
        raise AnalysisError(f"{name!r} is not in this space. {suggestion(name, talkers.unique())}")
    if names[0] == names[1]:
        raise AnalysisError("name two different talkers.")
    rows = np.flatnonzero(talkers.isin(names))
    placed = space.coordinates.iloc[rows].reset_index(drop=True)
    classes, is_first = classes_of(space.nodes, placed, color), placed["talker"] == names[0]
    i, j, similarities = _word_edges(space.projector.embedding, rows)
    across = is_first.to_numpy()[i] != is_first.to_numpy()[j]
    edges = i[across], j[across], similarities[across]
    return links.plot_pair(placed, classes, is_first.to_numpy(), edges, ax=ax)


def draw_patterns(graph: TokenGraph, color: str, ax: Axes | None) -> Axes:
    classes = classes_of(graph.origin.nodes, graph.tokens, color)
    patterns, step = first_windows(graph.patterns, graph.recipe)
    return plot_patterns(patterns, classes, step=step, ax=ax)


def draw_coverage(design: Design, ax: Axes | None) -> Axes:
    said = design.coverage()
    rows, columns = links.most_connected(said)
    words = design.word_names[columns]
    # A word's slot is shown only where it tells two columns apart.
    bare = words.str.split(" | ", regex=False).str[0]
    names = np.where(bare.duplicated(keep=False), words, bare)
    counts = pd.DataFrame(said[rows][:, columns].toarray(), design.talker_names[rows], names)
    return links.plot_coverage(counts.sort_index(), total=said.shape, ax=ax)


def draw_mu(graph: TokenGraph, mus: Sequence[float], color: str, ax: Any) -> Any:
    classes, parts = classes_of(graph.origin.nodes, graph.tokens, color), {}
    usual = embed(graph.weights, n_components=2).coordinates
    for mu in mus:
        points = embed(graph.weights.with_mu(mu), n_components=2).coordinates
        points *= np.where((points * usual).sum(axis=0) < 0, -1, 1)  # so that panels face alike
        parts[f"mu = {mu:.3g}"] = pd.DataFrame(points, columns=["dim1", "dim2"]), classes
    return plot_panels(parts, ax=ax)


def first_windows(patterns: Patterns, recipe: Recipe) -> tuple[Patterns, int]:
    """Return the patterns, or dynamic ones' bursts, and how many channels apart values are."""
    if recipe.features != "dynamic":
        return patterns, 1
    return patterns[:, : patterns.shape[1] // N_WINDOWS], CHANNEL_STEP


def _word_edges(embedding: Embedding, rows: np.ndarray) -> Edges:
    """Return edges among some tokens, by their places there: as many as can be seen."""
    design, rng = embedding.design, np.random.default_rng(0)
    some = np.sort(rng.permutation(len(rows))[: 5 * _MOST_EDGES])
    own = rows[some]
    blocks = Blocks(embedding.patterns[own], design.words[own], apart=design.talkers[own])
    i, j, similarities = joined(blocks.pairs())
    kept = rng.permutation(len(i))[:_MOST_EDGES]
    return some[i[kept]], some[j[kept]], similarities[kept]
