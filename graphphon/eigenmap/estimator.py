"""The eigenmap as a scikit-learn estimator."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from graphphon.eigenmap.by_lexicon import Extension, check_extension
from graphphon.eigenmap.design import Design
from graphphon.eigenmap.embedding import Coordinates, embed
from graphphon.eigenmap.projection import Projector
from graphphon.eigenmap.similarity import as_patterns
from graphphon.eigenmap.weights import DEFAULT_BUDGET, DEFAULT_MU, Weights


class AlignedEigenmap(TransformerMixin, BaseEstimator):
    """A Laplacian eigenmap of excitation patterns, aligned across talkers by their words.

    Tokens of one talker are linked with weight `mu S`, and tokens of one word from two talkers
    with `(1 - mu) S`, where `S = exp(-symmetric KL divergence)`. See Reidy, Beckman, Edwards,
    Munson & Johnson, "Learning acoustic features for English stops with graph-based
    dimensionality reduction".

    Args:
        n_components: dimensions to keep.
        mu: in (0, 1). Higher keeps each talker's own structure; lower aligns talkers more.
        extension: how talker and word edges place a new token. "consistent" returns a training
            token's own coordinates; "poster" is step 6 as printed, which does not.
        memory_budget: the GB that edges may take. Beyond it they are sparsified, with a warning.

    Attributes:
        embedding_: (n, n_components), D-orthonormal.
        eigenvalues_: (n_components,), ascending, without the zero eigenvalue.
        most_partners_: None if the fit is exact; else the edges that a token kept in each group.

    >>> model = AlignedEigenmap().fit(patterns, talkers=talkers, words=words)
    >>> model.transform(new_patterns)
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        mu: float = DEFAULT_MU,
        extension: Extension = "consistent",
        memory_budget: float = DEFAULT_BUDGET,
    ) -> None:
        self.memory_budget = memory_budget
        self.n_components = n_components
        self.mu = mu
        self.extension = extension

    def fit(self, X: ArrayLike, y: object = None, *, talkers: ArrayLike, words: ArrayLike) -> Self:
        """Fit to positive patterns, (n, channels). A token with a missing word is not aligned."""
        check_extension(self.extension)
        patterns = as_patterns(X)
        design = Design.from_labels(talkers, words, n_tokens=len(patterns))
        weights = Weights(patterns, design, mu=self.mu, memory_budget=self.memory_budget)
        embedding = embed(weights, n_components=self.n_components)
        self.most_partners_ = weights.most_partners
        self.embedding_, self.eigenvalues_ = embedding.coordinates, embedding.eigenvalues
        self.n_features_in_ = patterns.shape[1]
        self._projector = Projector(embedding)
        return self

    def fit_transform(
        self, X: ArrayLike, y: object = None, *, talkers: ArrayLike, words: ArrayLike
    ) -> Coordinates:
        """Fit, and return `embedding_`."""
        return self.fit(X, talkers=talkers, words=words).embedding_

    def transform(
        self, X: ArrayLike, *, talkers: ArrayLike | None = None, words: ArrayLike | None = None
    ) -> Coordinates:
        """Place new tokens: by sound alone, or through their talker and word edges if given.

        Word edges use the answer: any sound labelled "cat" lands among the /k/s. A token with
        no edge to a fitted one is placed by sound.
        """
        check_is_fitted(self)
        return self._projector.place(X, talkers, words, extension=self.extension)[0]

    def transform_left_out(self) -> Coordinates:
        """Place each training token by sound, as if it were new.

        `embedding_` leans on each token's word, so compare new tokens with these instead.
        """
        check_is_fitted(self)
        return self._projector.place_left_out()

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        check_is_fitted(self)
        return np.array([f"dim{k + 1}" for k in range(self.embedding_.shape[1])], dtype=object)
