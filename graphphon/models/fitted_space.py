"""A fitted eigenmap over tokens of a corpus."""

import logging
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from graphphon.eigenmap.by_lexicon import Extension, check_extension
from graphphon.eigenmap.embedding import Coordinates
from graphphon.eigenmap.projection import PlacedBy, Projector, check_placed_by, chunks
from graphphon.errors import AnalysisError, counted
from graphphon.models.graph_nodes import GraphNodes, Recipe, linked_tokens
from graphphon.provenance.origin import Origin
from graphphon.query.nodes import WHO, NodeSet

log = logging.getLogger(__name__)


@dataclass(eq=False, repr=False)
class FittedSpace:
    """What `Space` documents."""

    origin: Origin
    tokens: pd.DataFrame
    projector: Projector
    recipe: Recipe
    about: dict[str, Any]
    projected: pd.DataFrame | None = None
    """The other tokens that were saved with it."""
    digests: dict[int, int] = field(default_factory=dict)
    """Of what was read of each token when it was projected, by its id."""

    @property
    def nodes(self) -> NodeSet:
        return self.origin.nodes

    @property
    def coordinates(self) -> pd.DataFrame:
        return _placed(self.tokens, self.projector.embedding.coordinates, "fit")

    @property
    def eigenvalues(self) -> NDArray[np.float64]:
        return self.projector.embedding.eigenvalues

    def by_sound(self) -> pd.DataFrame:
        return _placed(self.tokens, self.projector.place_left_out(), "sound")

    def project(self, tokens: NodeSet, *, by: PlacedBy, extension: Extension) -> pd.DataFrame:
        check_placed_by(by)
        check_extension(extension)
        if extension == "poster" and by == "sound":
            raise AnalysisError("the poster's extension goes through edges. Project by 'lexicon'.")
        with tokens.store.atomic():
            new = GraphNodes.of(tokens.as_tokens(), self.recipe, need_links=False)
            links = ["group", "alignment"] if by == "lexicon" else []
            parts = [
                self.projector.place(
                    new.patterns(rows), *(new.tokens[n][rows] for n in links), extension=extension
                )
                for rows in chunks(len(new.tokens))
            ]
        self.digests.update(new.digests.to_dict())
        coordinates, how = map(np.concatenate, zip(*parts, strict=True))
        if by == "lexicon" and (unlinked := int((how == "sound").sum())):
            log.warning("Placed %s by sound, for want of any edge.", counted(unlinked, "token"))
        return _placed(new.tokens, coordinates, how)

    def members(self, placed: pd.DataFrame | None = None) -> pd.DataFrame:
        """Return the training tokens and then projected ones, with each one's `alignment`."""
        design = self.projector.embedding.design
        alignment = pd.Categorical.from_codes(design.words, design.word_names).astype("str")
        fitted = self.coordinates.assign(alignment=alignment)
        placed = self.projected if placed is None else placed
        if placed is None or (new := placed[~placed["id"].isin(fitted["id"])]).empty:
            return fitted
        links = linked_tokens(self.nodes.with_ids(new["id"]), self.recipe)
        new = new[self.coordinates.columns].merge(links[["id", "alignment"]])
        return pd.concat([fitted, new], ignore_index=True)


def dimension_names(count: int) -> list[str]:
    return [f"dim{number}" for number in range(1, count + 1)]


def _placed(tokens: pd.DataFrame, coordinates: Coordinates, how: ArrayLike) -> pd.DataFrame:
    dimensions = dict(zip(dimension_names(coordinates.shape[1]), coordinates.T, strict=True))
    return tokens[WHO].assign(**dimensions, placed_by=how)
