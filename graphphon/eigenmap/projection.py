"""Choosing how each new token is placed."""

from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from graphphon.eigenmap.by_lexicon import Extension, place_by_lexicon
from graphphon.eigenmap.by_sound import SoundMap
from graphphon.eigenmap.embedding import Coordinates, Embedding
from graphphon.eigenmap.similarity import as_patterns
from graphphon.errors import AnalysisError

PlacedBy = Literal["sound", "lexicon"]


def check_placed_by(by: str) -> None:
    if by not in get_args(PlacedBy):
        raise AnalysisError(f"tokens are projected by 'sound' or by 'lexicon', not by {by!r}.")


class Projector:
    """Places tokens in an embedding. Its map from sound is fitted when first needed."""

    def __init__(
        self,
        embedding: Embedding,
        shape_windows: int | None = None,
        sound_map: SoundMap | None = None,
    ) -> None:
        self.embedding, self._shape_windows = embedding, shape_windows
        self._sound_map = sound_map

    @property
    def sound_map(self) -> SoundMap:
        if self._sound_map is None:
            self._sound_map = SoundMap.fit(self.embedding, self._shape_windows)
        return self._sound_map

    def place(
        self,
        new_patterns: ArrayLike,
        talkers: ArrayLike | None = None,
        words: ArrayLike | None = None,
        *,
        extension: Extension = "consistent",
    ) -> tuple[Coordinates, NDArray[np.str_]]:
        """Return coordinates, and what placed each token: its edges if it has any, else sound."""
        embedding, patterns = self.embedding, as_patterns(new_patterns)
        if patterns.shape[1] != embedding.patterns.shape[1]:
            raise AnalysisError(
                f"these patterns have {patterns.shape[1]} channels and the fitted ones have "
                f"{embedding.patterns.shape[1]}. Compute both at one sample rate."
            )
        codes = embedding.design.encode(talkers, words, n_tokens=len(patterns))
        coordinates = place_by_lexicon(embedding, patterns, *codes, extension=extension)
        unlinked = np.isnan(coordinates[:, 0])
        if unlinked.any():
            coordinates[unlinked] = self.sound_map.place(embedding, patterns[unlinked])
        return coordinates, np.where(unlinked, "sound", "lexicon")

    def place_left_out(self) -> Coordinates:
        return self.sound_map.place_left_out(self.embedding)
