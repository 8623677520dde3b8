"""The poster's steps 1 to 6, with dense matrices and nothing left out."""

import numpy as np
from scipy.linalg import eigh


def similarity(new, old):
    new, old = (x / x.sum(axis=1, keepdims=True) for x in (new.astype(float), old.astype(float)))

    def kl(p, q):
        return np.sum(p * np.log(p / q), axis=-1)

    return np.array([np.exp(-(kl(x, old) + kl(old, x))) for x in new])


def weights(new, old, mu):
    """Each of `new` and `old` is (patterns, talkers, words). A word of None equals no other."""
    same_talker = np.array([[a == b for b in old[1]] for a in new[1]])
    same_word = np.array([[a is not None and a == b for b in old[2]] for a in new[2]])
    return similarity(new[0], old[0]) * np.select([same_talker, same_word], [mu, 1 - mu])


def normalised(new, old, mu):
    w, n = weights(new, old, mu), len(old[0])
    return w / np.sqrt(np.outer(w.mean(axis=1), weights(old, old, mu).mean(axis=1))) / n


def embed(tokens, mu, n_components):
    adjacency = normalised(tokens, tokens, mu)
    degree = np.diag(adjacency.sum(axis=1))
    values, vectors = eigh(degree - adjacency, degree)
    return values[1 : n_components + 1], vectors[:, 1 : n_components + 1]
