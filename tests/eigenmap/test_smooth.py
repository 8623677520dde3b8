import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import graphphon as gp
from graphphon.eigenmap.agreement import departures, word_agreement
from graphphon.eigenmap.alignment import talker_ties
from graphphon.eigenmap.blocks import joined
from graphphon.eigenmap.design import Design
from graphphon.eigenmap.diagnostics import dimension_shares, dimension_warnings
from graphphon.eigenmap.smooth.graph import BalancedWeights
from graphphon.eigenmap.smooth.sounds import Comparison, Sounds
from graphphon.eigenmap.weights import Weights
from tests.eigenmap.test_estimator import design
from tests.literal import smooth as literal


def speech(seed, n, **sizes):
    """Return features set by the word and shifted by the talker, their labels, and the shifts."""
    _, talkers, words = design(seed, n, **sizes)
    rng = np.random.default_rng(seed)
    by_word, by_talker = rng.normal(size=(2, len(words), 40)) * 0.9 ** np.arange(40)
    voices = by_talker[pd.factorize(pd.Series(talkers))[0]]
    features = by_word[pd.factorize(pd.Series(words))[0]] + 0.6 * voices
    return features + 0.3 * rng.normal(size=features.shape), talkers, words, voices


def fit(features, talkers, words, voices=None, **parameters):
    model = gp.AlignedEigenmap(**parameters)
    return model.fit(features, talkers=talkers, words=words, voices=voices)


def graph_of(features, talkers, words, mu=1 / 6):
    labels = Design.from_labels(talkers, words, n_tokens=len(features))
    return BalancedWeights(Sounds(features), labels, Comparison("euclidean"), mu=mu)


def assert_matches_literal(features, talkers, words, voices, mu):
    model = fit(features, talkers, words, voices, n_components=3, mu=mu)
    values, vectors, _ = literal.embed(features, talkers, words, mu, 3, voices)
    np.testing.assert_allclose(model.eigenvalues_, values, rtol=1e-3)
    signs = np.sign((model.embedding_ * vectors).sum(axis=0))
    np.testing.assert_allclose(model.embedding_, vectors * signs, atol=2e-3 * np.abs(vectors).max())


@given(st.integers(0, 10_000), st.integers(1, 200), st.floats(0.05, 0.95), st.booleans())
def test_the_fit_matches_the_literal_one_on_unbalanced_designs(seed, n, mu, has_voices):
    features, talkers, words, voices = speech(seed, n)
    assert_matches_literal(features, talkers, words, voices if has_voices else None, mu)


def test_a_talker_with_many_tokens_matches_too():
    assert_matches_literal(*speech(0, 1100, n_talkers=3, n_words=60), 1 / 6)


def test_the_listed_edges_are_the_literal_weights():
    features, talkers, words, _ = speech(1, 150)
    graph, expected = (
        graph_of(features, talkers, words),
        literal.embed(features, talkers, words, 1 / 6, 2)[2],
    )
    np.testing.assert_allclose(
        graph.to_sparse(*joined(graph.edges())).toarray(), expected, atol=1e-5
    )
    assert graph.count_edges() == np.count_nonzero(expected) // 2
    members = np.eye(5)[graph.design.talkers]
    between = members.T @ expected @ members * (1 - np.eye(5))
    np.testing.assert_allclose(graph.between_talkers(), between, atol=1e-9)


def test_weights_between_talkers_are_exactly_symmetric():
    sums = graph_of(*speech(1, 600, n_talkers=12, n_words=80)[:3]).between_talkers()
    assert (sums == sums.T).all()


def test_a_tokens_place_depends_on_its_sound_alone():
    features, talkers, words, _ = speech(2, 100)
    model = fit(features, talkers, words)
    together = model.transform(features, talkers=talkers, words=words[::-1])
    np.testing.assert_allclose(together, model.embedding_, atol=1e-4)
    np.testing.assert_allclose(model.transform(features[7:8]), together[7:8], atol=1e-10)


def test_the_order_of_tokens_changes_no_coordinate_and_no_sign():
    tokens = speech(3, 300)
    reverse = fit(*(part[::-1] for part in tokens))
    np.testing.assert_allclose(reverse.embedding_[::-1], fit(*tokens).embedding_, atol=1e-3)


def test_as_much_of_the_voice_is_taken_off_as_was_put_on():
    features, talkers, words, voices = speech(4, 400)
    model = fit(features, talkers, words, voices)
    assert model.voice_strength_ == pytest.approx(0.6, abs=0.05)
    with pytest.raises(gp.AnalysisError, match="both fit and transform"):
        model.transform(features)


def test_units_and_gain_do_not_matter():
    features, talkers, words, _ = speech(5, 100)
    gains = np.exp(np.random.default_rng(0).normal(size=(len(features), 1)))
    for kind, first, second in (
        ("power", np.exp(features), np.exp(features) * gains),
        ("standardized", features[:, :3], features[:, :3] * [1000, 1, 0.001] + 5),
    ):
        one, other = fit(first, talkers, words), fit(second, talkers, words)
        assert one.compare_ == kind
        np.testing.assert_allclose(one.embedding_, other.embedding_, atol=1e-2)


@pytest.mark.parametrize(
    ("talkers", "words", "said"),
    [
        ("a" * 8, "xyxyxyxy", "only one talker"),
        ("aaaabbbb", "xyxyzwzw", "No two talkers share a word"),
        ("aaabbbcc", "xyxxyyzz", "No word ties c"),
    ],
)
def test_talkers_who_share_no_word_get_a_map_and_a_warning(talkers, words, said, caplog):
    model = fit(speech(6, 8)[0][:8], list(talkers), list(words))
    assert np.isfinite(model.embedding_).all() and model.embedding_.std(axis=0).min() > 0.1
    assert said in caplog.text


def test_copies_of_a_few_sounds_have_only_so_many_dimensions():
    sounds = np.arange(60) % 3
    tokens = speech(7, 5)[0][sounds], np.arange(60) // 30, sounds
    assert len(np.unique(fit(*tokens).embedding_.round(2), axis=0)) == 3
    with pytest.raises(gp.AnalysisError, match="only 2 of the 3 dimensions"):
        fit(*tokens, n_components=3)


def test_what_has_no_map_is_refused_by_its_cause():
    features, talkers, words, _ = speech(8, 10)
    numbers = np.arange(len(features))
    for tokens, cause in (
        ((features, numbers, numbers), "no edges"),
        ((np.full_like(features, 0.1), talkers, words), "the same features"),
        ((np.where(numbers[:, None] == 3, np.nan, features), talkers, words), "row 3"),
        ((features[:, 0], talkers, words), "shape"),
    ):
        with pytest.raises(gp.AnalysisError, match=cause):
            fit(*tokens)
    with pytest.raises(gp.AnalysisError, match="'smooth' or 'poster'"):
        fit(features, talkers, words, method="smoth")


@pytest.mark.parametrize("method", ["smooth", "poster"])
def test_a_talkers_share_does_not_reward_few_tokens(method):
    talkers, words = np.repeat(range(5), [100, 100, 100, 100, 10]), np.arange(410) % 10
    patterns = np.exp(0.1 * np.random.default_rng(0).normal(size=(410, 20)))
    graph = graph_of(patterns, talkers, words)
    if method == "poster":
        graph = Weights(patterns.astype("f4") / 20, graph.design, mu=1 / 6)
    shares = talker_ties(graph)["share"]
    assert shares[4] == pytest.approx(shares[0], abs=0.06)


def labelled(n=400):
    numbers = np.arange(n)
    words = {"word": [f"w{k % 20}" for k in numbers], "phone": numbers % 2}
    return pd.DataFrame({"id": numbers, "talker": [f"s{k // 50}" for k in numbers], **words})


@pytest.mark.parametrize(
    ("driver", "said"),
    [
        ("talker == 's3'", "one talker: s3"),
        ("talker < 's4'", "tells talkers apart"),
        ("word == 'w7'", "one word: “w7”"),
        ("id == 11", "one token: id 11"),
        ("id in (11, 70, 300)", "a few stray tokens"),
        ("phone == 1", None),
    ],
)
def test_a_dimension_that_is_one_talker_word_or_token_is_named(driver, said):
    labels, noise = labelled(), np.random.default_rng(0).normal(size=(400, 2))
    noise[:, 1] += 40 * labels.eval(driver).to_numpy()
    first, second = dimension_warnings(noise, labels)
    assert not first
    assert second.startswith("Dimension 2") and said in second if said else not second


def test_shares_are_between_class_variances():
    labels, values = labelled(), pd.Series(np.random.default_rng(0).normal(size=400))
    shares = dimension_shares(values.to_numpy()[:, None], labels[["word"]]).iloc[0]
    assert shares["word"] == pytest.approx(
        values.groupby(labels.word).transform("mean").var() / values.var()
    )
    squares = (values - values.mean()) ** 2
    assert shares["farthest"] == pytest.approx(squares.nlargest(4).sum() / squares.sum())


def test_agreement_is_the_literal_ratio_of_distances_and_a_departure_comes_first():
    rng, talkers, words = np.random.default_rng(0), np.arange(200) % 7, np.arange(200) % 6 - 1
    positions = 3 * rng.normal(size=(6, 2))[words] + 0.3 * rng.normal(size=(200, 2))
    positions[(talkers == 2) & (words == 3)] += 4
    squared = np.square(positions[:, None] - positions).sum(axis=2)
    pairs = (words[:, None] == 3) & (words == 3) & (talkers[:, None] != talkers)
    table = word_agreement(positions, talkers, words).set_index("word")["agreement"]
    assert table[3] == pytest.approx(1 - squared[pairs].mean() / squared.mean())
    assert table.idxmin() == 3 and len(table) == 5
    first = departures(positions, talkers, words)[0].nlargest(1, "score")
    assert first[["talker", "word"]].to_numpy().tolist() == [[2, 3]]
