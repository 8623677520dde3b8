import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import graphphon as gp
from tests.literal import eigenmap as literal


def design(seed, n, n_talkers=4, n_words=8):
    """Return an unbalanced design, with a lone token's talker, a lone word and a private word."""
    rng = np.random.default_rng(seed)
    talkers = [f"t{int(n_talkers * rng.random() ** 2)}" for _ in range(n)]
    words = [
        None if rng.random() < 0.05 else f"w{int(n_words * rng.random() ** 3)}" for _ in talkers
    ]
    links = [*dict.fromkeys(talkers), "solo"]
    talkers += [*links, talkers[0], talkers[0], talkers[0]]
    words += ["w0"] * len(links) + ["once", "private", "private"]
    shapes = rng.normal(size=(len(talkers), 3)) @ rng.normal(size=(3, 20))
    return np.exp(0.4 * shapes), talkers, words


def fit(tokens, **parameters):
    model = gp.AlignedEigenmap(method="poster", **parameters)
    return model.fit(tokens[0], talkers=tokens[1], words=tokens[2])


def assert_matches_literal(tokens, mu):
    model, (values, vectors) = fit(tokens, n_components=3, mu=mu), literal.embed(tokens, mu, 3)
    np.testing.assert_allclose(model.eigenvalues_, values, atol=1e-5)
    signs = np.sign((model.embedding_ * vectors).sum(axis=0))
    np.testing.assert_allclose(model.embedding_, vectors * signs, atol=2e-3 * np.abs(vectors).max())


@given(st.integers(0, 10_000), st.integers(1, 150), st.floats(0.05, 0.95))
def test_the_fit_matches_the_literal_one_on_unbalanced_designs(seed, n, mu):
    assert_matches_literal(design(seed, n), mu)


def test_blocks_of_many_strips_match_too():
    assert_matches_literal(design(0, 900, n_talkers=3, n_words=60), 1 / 6)


@pytest.mark.parametrize("n", [2, 3])
def test_the_smallest_graphs_have_every_dimension(n):
    tokens = design(0, 5)[0][:n], ["a", "b", "b"][:n], ["w"] * n
    expected = literal.embed(tokens, 1 / 6, n - 1)[0]
    np.testing.assert_allclose(fit(tokens, n_components=n - 1).eigenvalues_, expected, atol=1e-5)


def test_the_posters_eigenvalues_come_from_the_authors_patterns(real_data):
    tokens = pd.read_csv(real_data / "l2t-stops" / "tokens.csv").query("split == 'train'")
    patterns = np.load(real_data / "l2t-stops" / "excitation.npy")[tokens.index]
    model = fit((patterns, tokens.talker, tokens.word), n_components=3)
    np.testing.assert_allclose(model.eigenvalues_, [0.096624, 0.137443, 0.179242], atol=1e-5)


def test_the_order_of_tokens_changes_no_coordinate_and_no_sign():
    tokens = design(1, 120)
    reverse = fit([part[::-1] for part in tokens])
    np.testing.assert_allclose(reverse.embedding_[::-1], fit(tokens).embedding_, atol=1e-4)


def test_edges_return_a_training_tokens_own_coordinates():
    patterns, talkers, words = tokens = design(2, 100)
    model = fit(tokens)
    placed = model.transform(patterns, talkers=talkers, words=words)
    np.testing.assert_allclose(placed, model.embedding_, atol=1e-5)


def test_the_poster_extension_is_step_six_as_printed():
    old, new = design(3, 80), design(4, 30)
    model = fit(old, extension="poster")
    expected = literal.normalised(new, old, 1 / 6) @ model.embedding_
    np.testing.assert_allclose(
        model.transform(new[0], talkers=new[1], words=new[2]), expected, atol=1e-5
    )


def test_a_token_with_no_edge_is_placed_by_sound():
    model, new = fit(design(5, 80)), design(6, 10)[0][:2]
    placed = model.transform(new, talkers=["stranger", "t0"], words=["unheard", "w0"])
    np.testing.assert_allclose(placed[0], model.transform(new)[0], atol=1e-6)
    assert not np.allclose(placed[1], model.transform(new)[1], atol=1e-4)


def test_by_sound_is_kernel_ridge_regression_and_leaving_out_is_refitting():
    rng = np.random.default_rng(7)
    patterns, new = np.exp(0.5 * rng.normal(size=(2, 40, 30)))
    model = fit((patterns, np.arange(40) % 4, np.arange(40) % 5))
    chosen = model._model.sound_map

    def regressed(rows, at):
        kernel = literal.similarity(patterns[rows], patterns[rows]) ** chosen.sharpness
        dual = np.linalg.solve(kernel + chosen.ridge * np.eye(len(rows)), model.embedding_[rows])
        return literal.similarity(at, patterns[rows]) ** chosen.sharpness @ dual

    everything = np.arange(40)
    np.testing.assert_allclose(model.transform(new), regressed(everything, new), atol=1e-4)
    refitted = [regressed(np.delete(everything, i), patterns[[i]])[0] for i in everything]
    np.testing.assert_allclose(model.transform_left_out(), refitted, atol=1e-4)


def test_by_sound_follows_the_embedding_when_only_some_tokens_are_anchors():
    rng = np.random.default_rng(8)
    words = rng.integers(12, size=1500)
    patterns = np.exp(0.5 * rng.normal(size=(3, 20))[words % 3] + 0.2 * rng.normal(size=(1500, 20)))
    model = fit((patterns, np.arange(1500) % 30, words))
    for placed, fitted in zip(model.transform_left_out().T, model.embedding_.T, strict=True):
        assert np.corrcoef(placed, fitted)[0, 1] > 0.95


@pytest.mark.parametrize("method", ["smooth", "poster"])
def test_it_keeps_scikit_learns_conventions(method):
    patterns, talkers, words = design(9, 40)
    before = patterns.copy()
    model = clone(gp.AlignedEigenmap(3, mu=0.3, method=method))
    with pytest.raises(NotFittedError):
        model.transform(patterns)
    assert model.fit_transform(patterns, talkers=talkers, words=words) is model.embedding_
    assert model.get_params() == {
        "n_components": 3,
        "method": method,
        "mu": 0.3,
        "compare": "auto",
        "sharpen": True,
        "extension": "consistent",
        "memory_budget": 3.5,
    }
    assert (
        pickle.loads(pickle.dumps(model)).transform(patterns) == model.transform(patterns)
    ).all()
    assert (patterns == before).all()


def test_a_graph_in_pieces_says_who_is_cut_off():
    tokens = design(0, 5)[0][:6], list("aabbcd"), list("xyxyzz")
    with pytest.raises(gp.AnalysisError, match="talkers c and d share no word with the other 2"):
        fit(tokens)


@pytest.mark.parametrize("mu", [0, 1, -0.2, 6, np.nan, "1/6"])
def test_mu_must_lie_between_0_and_1(mu):
    with pytest.raises(gp.AnalysisError, match="strictly between 0 and 1"):
        fit(design(0, 10), mu=mu)


def test_bad_arrays_are_named():
    patterns, talkers, words = design(0, 10)
    with pytest.raises(gp.AnalysisError, match="not dB"):
        fit((np.log(patterns), talkers, words))
    with pytest.raises(gp.AnalysisError, match="one label for each"):
        fit((patterns, talkers[1:], words))
    with pytest.raises(gp.AnalysisError, match="dimensions need at least"):
        fit((patterns, talkers, words), n_components=len(patterns))
    with pytest.raises(gp.AnalysisError, match="one sample rate"):
        fit((patterns, talkers, words)).transform(patterns[:, 1:])
