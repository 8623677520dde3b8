"""The data of a space's linked view."""

from __future__ import annotations

import logging
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np
import pandas as pd

from graphphon.errors import GraphphonError
from graphphon.models.outliers import outliers
from graphphon.plots.embedding import points_of
from graphphon.plots.style import COLORS
from graphphon.views.clips import clips
from graphphon.views.tokens import classes_of

if TYPE_CHECKING:
    from graphphon.models.fitted_space import FittedSpace
    from graphphon.plots.widget import LinkedView

log = logging.getLogger(__name__)

MOST_POINTS = 200_000
_OUTLIERS_LISTED = 15
_MOST_CHANNELS = 48


class Scene:
    """The tokens that are shown: all, or else the outliers and a seeded sample."""

    def __init__(
        self, space: FittedSpace, members: pd.DataFrame, most: int, *, may_measure: bool
    ) -> None:
        self.space, self.members = space, members
        self.odd = outliers(space, members, may_measure=may_measure)["id"][:_OUTLIERS_LISTED]
        by_chance = members.sample(frac=1, random_state=0)
        is_odd = by_chance["id"].isin(self.odd)
        self.by_priority = pd.concat([by_chance[is_odd], by_chance[~is_odd]])[:most]

    def points(self, color: str) -> dict[str, Any]:
        space, shown = self.space, self.by_priority.sort_index()
        by_sound = points_of(self.members).copy()
        by_sound[: len(space.tokens)] = points_of(space.by_sound())
        positions = {"as placed": points_of(shown), "by sound": by_sound[shown.index]}
        classes = {}
        for path in dict.fromkeys(["phone", "talker", "word", "placed_by", color]):
            found = classes_of(space.nodes, shown, path)
            levels = [*map(str, found.cat.categories), *["(missing)"] * bool(found.hasnans)]
            classes[found.name] = {
                "levels": levels,
                "codes": (found.cat.codes.astype(int) % len(levels)).tolist(),
            }
        axis = space.recipe.features.curves(space.model.sounds.values[:1])[1]
        channels = _thinned(axis.positions)[[0, -1]].tolist() if axis.is_spectrum else []
        return {
            "ids": shown["id"].tolist(),
            "positions": {name: _rounded(own).T.tolist() for name, own in positions.items()},
            "classes": classes,
            "color": classes_of(space.nodes, shown[:1], color).name,
            "colors": COLORS,
            "words": pd.factorize(shown["alignment"])[0].tolist(),
            "outliers": pd.Index(shown["id"]).get_indexer(self.odd).tolist(),
            "channels": channels,
        }

    def patterns(self, ids: list[int]) -> dict[int, dict[str, list[float]]]:
        """Return each token's pattern in dB, and the `usual` one of its word's training tokens."""
        space, fitted = self.space, self.space.model.sounds.values
        features = space.recipe.features
        axis = features.curves(fitted[:1])[1]
        if not (axis.is_spectrum and ids):
            return {}
        rows, words = pd.Index(self.members["id"]).get_indexer(ids), self.members["alignment"]
        own, is_new = fitted[rows.clip(max=len(fitted) - 1)], rows >= len(fitted)
        stored = features.values(space.nodes, np.array(ids, np.int64)[is_new])
        own[is_new] = stored if stored.size else 0

        def levels(patterns: np.ndarray) -> np.ndarray:
            if not len(patterns):
                return np.empty((0, 0))
            return _thinned(features.curves(patterns)[0][:, axis.main]).astype(float)

        related = np.flatnonzero(words[: len(fitted)].isin(words.iloc[rows].dropna()))
        means = pd.DataFrame(levels(fitted[related])).groupby(words.iloc[related].to_numpy()).mean()
        usual = means.reindex(words.iloc[rows]).round(1).to_numpy()
        return {
            key: {
                "pattern": levels(own[at : at + 1])[0].round(1).tolist(),
                "usual": mean[np.isfinite(mean)].tolist(),
            }
            for at, (key, mean) in enumerate(zip(ids, usual, strict=True))
            if own[at].any()
        }


def linked_view(
    space: FittedSpace, members: pd.DataFrame, color: str, select: Callable[[list[int]], Any]
) -> LinkedView:
    try:
        from graphphon.plots.widget import LinkedView
    except ImportError:
        raise GraphphonError('the linked view needs: pip install ".[notebook]".') from None
    scene, nodes = Scene(space, members, MOST_POINTS, may_measure=True), space.nodes
    if len(members) > MOST_POINTS:
        log.warning("Showing a sample of %s tokens.", f"{MOST_POINTS:,}")

    def describe(key: int) -> dict[str, Any]:
        return {"id": key} | clips(nodes, [key]).get(key, {}) | scene.patterns([key]).get(key, {})

    return LinkedView(
        msgspec.json.encode(scene.points(color)).decode(),
        describe,
        select,
    )


def _thinned(channels: np.ndarray) -> np.ndarray:
    return channels[..., :: -(-channels.shape[-1] // _MOST_CHANNELS)]


def _rounded(points: np.ndarray) -> np.ndarray:
    return points.round(5 - int(np.log10(np.abs(points).max() or 1)))
