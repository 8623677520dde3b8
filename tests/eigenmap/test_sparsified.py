import numpy as np
import pytest

import graphphon as gp
from benchmarks.eigenmap import synthetic_tokens
from graphphon.eigenmap import blocks, projection, weights
from graphphon.eigenmap.similarity import as_patterns
from graphphon.eigenmap.sparsified import SparsifiedBlocks


@pytest.fixture(scope="module")
def tokens():
    patterns, talkers, words = synthetic_tokens(6000, 6, seed=0)
    return patterns[:, ::4], talkers, words


def fit(tokens, **options):
    return gp.AlignedEigenmap(method="poster", **options).fit(
        tokens[0], talkers=tokens[1], words=tokens[2]
    )


def test_beyond_its_budget_a_fit_says_so_and_agrees_with_the_exact_one(tokens, caplog):
    exact = fit(tokens)
    assert exact.most_partners_ is None and not caplog.text
    sparse = fit(tokens, memory_budget=0.006)
    assert 150 < sparse.most_partners_ < 500 and "sparsified" in caplog.text
    for dimension in range(2):
        assert (
            abs(np.corrcoef(exact.embedding_.T[dimension], sparse.embedding_.T[dimension])[0, 1])
            > 0.99
        )
    np.testing.assert_allclose(sparse.eigenvalues_, exact.eigenvalues_, rtol=0.02)
    np.testing.assert_array_equal(fit(tokens, memory_budget=0.006).embedding_, sparse.embedding_)


def test_sampled_edges_are_symmetric_and_keep_each_tokens_total(tokens):
    _, talkers, _ = tokens
    sampled = SparsifiedBlocks(as_patterns(np.ones((6000, 3))), talkers, None, 200)
    np.testing.assert_allclose(sampled @ np.ones(6000), np.bincount(talkers)[talkers], rtol=1e-4)
    x, y = np.random.default_rng(0).normal(size=(2, 6000))
    assert x @ (sampled @ y) == pytest.approx(y @ (sampled @ x), rel=1e-4)


def test_the_threaded_product_and_chunked_projection_change_nothing(tokens, monkeypatch):
    def results():
        model = fit(tokens)
        return model.embedding_, model.transform(tokens[0][:500], words=tokens[2][:500] * 2)

    expected = results()
    monkeypatch.setattr(blocks, "_BYTES_WORTH_LOADING_NUMBA", 0)
    monkeypatch.setattr(projection, "_ROWS_AT_ONCE", 77)
    np.testing.assert_allclose(np.vstack(results()), np.vstack(expected), atol=1e-5)


def test_what_cannot_fit_is_refused_with_its_size(tokens, monkeypatch):
    with pytest.raises(gp.AnalysisError, match=r"need at least 0.00\d+ GB.*--memory-budget"):
        fit(tokens, memory_budget=0.001)
    monkeypatch.setattr(weights, "total_memory", lambda: 2e9)
    with pytest.raises(gp.AnalysisError, match=r"needs about 3\.\d GB.*has 2\.0"):
        fit((np.ones((40_000, 2)), np.zeros(40_000), np.zeros(40_000)))
