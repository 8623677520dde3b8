"""A fitted eigenmap over tokens of a corpus."""

from __future__ import annotations

import logging
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from graphphon.corpus.graph_nodes import GraphNodes, Recipe, linked_tokens
from graphphon.corpus.selection import WHO, Selection
from graphphon.eigenmap.by_lexicon import Extension, check_extension
from graphphon.eigenmap.embedding import Coordinates
from graphphon.eigenmap.projection import PlacedBy, Projector, check_placed_by, chunks
from graphphon.errors import AnalysisError, counted

if TYPE_CHECKING:
    from graphphon.corpus.corpus import Corpus
    from graphphon.plots.widget import LinkedView

log = logging.getLogger(__name__)


@dataclass(eq=False, repr=False)
class Space:
    """Coordinates for the training tokens, and the means to place others.

    Its tables have the columns `id, talker, word, phone, dim1, dim2, …, placed_by`.
    """

    corpus: Corpus
    tokens: pd.DataFrame
    projector: Projector
    recipe: Recipe
    about: dict[str, Any]
    projected: pd.DataFrame | None = None
    """The other tokens that were saved with it."""
    is_stale: bool = False

    @property
    def coordinates(self) -> pd.DataFrame:
        return _placed(self.tokens, self.projector.embedding.coordinates, "fit")

    @property
    def eigenvalues(self) -> NDArray[np.float64]:
        return self.projector.embedding.eigenvalues

    def by_sound(self) -> pd.DataFrame:
        """Place each training token by sound, as if it were new.

        Fitted coordinates lean on a token's word, so compare projected tokens with these.
        """
        return _placed(self.tokens, self.projector.place_left_out(), "sound")

    def project(
        self, tokens: Selection, *, by: PlacedBy = "sound", extension: Extension = "consistent"
    ) -> pd.DataFrame:
        """Place other tokens, measuring any patterns that are missing.

        Args:
            by: "sound" uses no label. "lexicon" is the poster's way, through talker and word
                edges, so it draws a token toward its word whatever it sounds like.
            extension: for "lexicon", "consistent" or step 6 as printed on the "poster".
        """
        check_placed_by(by)
        check_extension(extension)
        if extension == "poster" and by == "sound":
            raise AnalysisError("the poster's extension goes through edges. Project by 'lexicon'.")
        with tokens.corpus.store.atomic():
            new = GraphNodes.of(tokens.as_tokens(), self.recipe, need_links=False)
            links = ["group", "alignment"] if by == "lexicon" else []
            parts = [
                self.projector.place(
                    new.patterns(rows), *(new.tokens[n][rows] for n in links), extension=extension
                )
                for rows in chunks(len(new.tokens))
            ]
        coordinates, how = map(np.concatenate, zip(*parts, strict=True))
        if by == "lexicon" and (unlinked := int((how == "sound").sum())):
            log.warning("Placed %s by sound, for want of any edge.", counted(unlinked, "token"))
        return _placed(new.tokens, coordinates, how)

    def save(self, name: str, *, projected: pd.DataFrame | None = None) -> None:
        """Keep this space in the store, in place of any with the name.

        `corpus.space(name)` opens it. Its tokens, and any `projected` ones from `project`, gain
        the paths `name.dim1`, `name.dim2`, … and `name.placed_by`.
        """
        from graphphon.corpus.saved_space import save_space

        save_space(self, name, projected)

    def outliers(self, placed: pd.DataFrame | None = None) -> pd.DataFrame:
        """Rank tokens by how far their sound lies from their word's other productions.

        Args:
            placed: a table from `project`, to be ranked with the training tokens.
        """
        from graphphon.corpus.outliers import outliers

        return outliers(self, self.members(placed), may_measure=True)

    def explore(self, placed: pd.DataFrame | None = None, *, color: str = "phone") -> LinkedView:
        """Return a notebook view in which a click plays a token. See docs/viewing.md."""
        from graphphon.corpus.views.linked import linked_view

        return linked_view(self, self.members(placed), color)

    def plot(
        self,
        placed: pd.DataFrame | None = None,
        *,
        color: str = "phone",
        facet: str | None = None,
        ax: Any = None,
    ) -> Any:
        """Draw the training tokens, or a table from `project`, with 95% ellipses by any path.

        With `facet`, there is a panel for each value of that path, and an array of axes.
        """
        from graphphon.corpus.views.spaces import draw_space

        return draw_space(self, self.coordinates if placed is None else placed, color, facet, ax)

    def plot_word(self, word: str, *, ax: Any = None) -> Any:
        """Draw one word's tokens, named by talker, and the edges between them."""
        from graphphon.corpus.views.spaces import draw_word

        return draw_word(self, word, ax)

    def plot_talkers(self, first: str, second: str, *, color: str = "phone", ax: Any = None) -> Any:
        """Draw two talkers' tokens side by side, with the word edges that link them."""
        from graphphon.corpus.views.spaces import draw_talkers

        return draw_talkers(self, (first, second), color, ax)

    def members(self, placed: pd.DataFrame | None = None) -> pd.DataFrame:
        """Return the training tokens and then projected ones, with each one's `alignment`."""
        design = self.projector.embedding.design
        alignment = pd.Categorical.from_codes(design.words, design.word_names).astype("str")
        fitted = self.coordinates.assign(alignment=alignment)
        placed = self.projected if placed is None else placed
        if placed is None or (new := placed[~placed["id"].isin(fitted["id"])]).empty:
            return fitted
        links = linked_tokens(self.corpus.tokens("id IN $ids", ids=new["id"]), self.recipe)
        new = new[self.coordinates.columns].merge(links[["id", "alignment"]])
        return pd.concat([fitted, new], ignore_index=True)

    def _repr_html_(self) -> str:
        from graphphon.corpus.views.cards import space_card

        return space_card(self)

    def __repr__(self) -> str:
        values = ", ".join(f"{value:.4g}" for value in self.eigenvalues)
        return f"<Space of {counted(len(self.tokens), 'token')}, eigenvalues {values}>"


def dimension_names(count: int) -> list[str]:
    return [f"dim{number}" for number in range(1, count + 1)]


def _placed(tokens: pd.DataFrame, coordinates: Coordinates, how: ArrayLike) -> pd.DataFrame:
    dimensions = dict(zip(dimension_names(coordinates.shape[1]), coordinates.T, strict=True))
    return tokens[WHO].assign(**dimensions, placed_by=how)
