"""Tokens whose sound disagrees with their word's other productions.

Fitted coordinates lean on a token's word, and hide just these. So each token is placed by a
regression from the shape of its spectra that has not seen it.
"""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from graphphon.eigenmap.by_sound import SoundMap
from graphphon.eigenmap.embedding import Coordinates, Embedding
from graphphon.eigenmap.similarity import Patterns
from graphphon.measures.run import run_measure
from graphphon.measures.spectral import N_WINDOWS, Dynamic
from graphphon.models.graph_nodes import stored_patterns
from graphphon.query.nodes import WHO

if TYPE_CHECKING:
    from graphphon.models.fitted_space import FittedSpace


def outliers(space: FittedSpace, members: pd.DataFrame, *, may_measure: bool) -> pd.DataFrame:
    """Return `WHO`, `score` and `sounds_like`, the highest score first."""
    nodes, embedding, ids = space.nodes, space.projector.embedding, members["id"]
    own = space.recipe.measure
    patterns = np.zeros((len(ids), embedding.patterns.shape[1]), np.float32)
    if (new := stored_patterns(nodes.store.snapshot(), own, ids[len(space.tokens) :])).size:
        patterns[len(space.tokens) :] = new
    patterns[: len(space.tokens)] = embedding.patterns
    heard = np.full((len(ids), len(space.eigenvalues)), np.nan)

    # A burst alone often sounds like another stop's; with its transition, it seldom does.
    if space.recipe.window in ("auto", "burst") and space.recipe.features != "dynamic":
        dynamic = Dynamic(sample_rate=space.recipe.sample_rate)
        if may_measure:
            run_measure(nodes.with_ids(ids), dynamic, quiet=True)
        moving = stored_patterns(nodes.store.snapshot(), dynamic, ids)
        if moving[: len(space.tokens)].any(axis=1).mean() > 0.9:
            heard = _by_shape(embedding, moving, N_WINDOWS)
    if (rest := np.isnan(heard[:, 0])).any():
        heard[rest] = _by_shape(embedding, patterns, space.recipe.shape_windows or 1)[rest]

    positions = pd.DataFrame(heard)[~np.isnan(heard[:, 0])]
    words = positions.groupby(members["alignment"])
    offsets = (positions - words.transform("median"))[words[0].transform("size") > 1].to_numpy()
    ranked = members.loc[positions.index[words[0].transform("size") > 1], WHO]
    precision = np.linalg.pinv(offsets.T @ offsets / max(len(offsets), 1))
    centres = positions.groupby(members["phone"].fillna("?")).median()
    from_centres = [
        _lengths(heard[ranked.index] - centre, precision) for centre in centres.to_numpy()
    ]
    ranked = ranked.assign(
        score=_lengths(offsets, precision),
        sounds_like=centres.index[np.argmin(from_centres, axis=0)],
    )
    return ranked.sort_values("score", ascending=False, kind="stable", ignore_index=True)


def _lengths(offsets: Coordinates, precision: Coordinates) -> Coordinates:
    return np.sqrt(np.einsum("ni,ij,nj->n", offsets, precision, offsets).clip(0))


def _by_shape(embedding: Embedding, patterns: Patterns, n_windows: int) -> Coordinates:
    """Place the training tokens, which come first, and the rest. A row of zeros gets NaN."""
    n_fitted, rows = len(embedding.patterns), np.flatnonzero(patterns.any(axis=1))
    old, new = rows[rows < n_fitted], rows[rows >= n_fitted]
    known = replace(
        embedding,
        patterns=patterns[old],
        coordinates=embedding.coordinates[old],
        design=replace(embedding.design, talkers=embedding.design.talkers[old]),
    )
    sound_map = SoundMap.fit(known, n_windows)
    placed = np.full((len(patterns), embedding.coordinates.shape[1]), np.nan)
    placed[old] = sound_map.place_left_out(known)
    if len(new):
        placed[new] = sound_map.place(known, patterns[new])
    return placed
