"""Excitation patterns against the literal steps, and the fit against scikit-learn's solvers."""

import warnings

import numpy as np

import graphphon as gp
from benchmarks.timing import best_of, compare
from graphphon.synthesis.inventory import zipf_choice


def synthetic_tokens(n, n_talkers, seed):
    """Return patterns with a peak set by the word's class, tilted by talker, with random ripple."""
    rng = np.random.default_rng(seed)
    words, talkers = zipf_choice(n // 10, n, rng), rng.integers(n_talkers, size=n)
    channel = np.linspace(0, 1, 361, dtype=np.float32)
    centres = np.array([0.45, 0.68, 0.85])[words % 3] + rng.normal(0, 0.03, n)
    ripples = np.cos(np.pi * np.arange(1, 13)[:, None] * channel).astype(np.float32)
    amounts = rng.normal(0, 0.3, (n, 12)) + rng.normal(0, 0.2, (n_talkers, 12))[talkers]
    patterns = amounts.astype(np.float32) @ ripples
    for rows in np.array_split(np.arange(n), 50):
        patterns[rows] += 3 * np.exp(-(((channel - centres[rows, None]) / 0.1) ** 2))
    return np.exp(patterns, out=patterns), talkers, words


def fit(patterns, talkers, words, method="smooth"):
    return gp.AlignedEigenmap(method=method).fit(patterns, talkers=talkers, words=words)


def finished_matrix(patterns, talkers, words):
    from scipy import sparse

    from graphphon.eigenmap.blocks import joined
    from graphphon.eigenmap.design import Design
    from graphphon.eigenmap.similarity import as_patterns
    from graphphon.eigenmap.weights import Weights

    design = Design.from_labels(talkers, words, n_tokens=len(patterns))
    weights = Weights(as_patterns(patterns), design, mu=1 / 6)
    weights = weights.to_sparse(*joined(weights.edges()))
    scale = sparse.diags_array(weights.sum(axis=1) ** -0.5)
    return (scale @ weights @ scale).tocsr()


def run(seed, scratch):
    from sklearn.manifold import spectral_embedding

    from tests.literal import excitation as literal

    literal.filter_bank(44_100)  # built beforehand, as ours is after its first call
    for n in (100, 2000):
        segments = np.random.default_rng(seed).normal(size=(n, 1102))
        ours = best_of(lambda s=segments: gp.excitation_patterns(s, 44_100), 5)
        theirs = best_of(lambda s=segments: literal.patterns(s, 44_100), 2)
        compare(f"{n:,} excitation patterns", ours, "literal steps in NumPy", theirs, "40× faster")

    tokens = synthetic_tokens(20_000, 50, seed)
    matrix = finished_matrix(*tokens)
    # The third solver, arpack, factorises the matrix and takes minutes at this size.
    with warnings.catch_warnings(action="ignore"):
        solvers = {
            name: best_of(
                lambda s=name: spectral_embedding(
                    matrix, n_components=2, eigen_solver=s, random_state=0
                ),
                2,
            )
            for name in ("lobpcg", "amg")
        }
    fastest = min(solvers, key=solvers.get)
    for method, target in (("smooth", "10× faster"), ("poster", "")):
        ours = best_of(lambda method=method: fit(*tokens, method), 4)
        what = f"Whole {method} fit, 20,000 tokens"
        compare(what, ours, f"scikit-learn, {fastest}", solvers[fastest], target)
