import numpy as np
import pytest

from graphphon.acoustics import praat
from graphphon.acoustics.formants import ceiling_costs, choose_formants, fit_talker_ceiling
from graphphon.acoustics.lpc import resonances
from graphphon.acoustics.poles import find_factors
from tests.acoustics.vowels import MAN, stretch_of, vowel

MIDDLE = np.array([0.2])


@pytest.mark.parametrize(
    ("rate", "ceiling"), [(16_000, 5000), (22_050, 4500), (44_100, 5500), (8000, 5000)]
)
def test_each_candidate_is_praats_analysis_at_that_ceiling(rate, ceiling):
    stretch = stretch_of(vowel(MAN["e"], 120, rate=rate, hnr=35), rate)
    expected = praat.formants_and_bandwidths_at(stretch, MIDDLE, ceiling=ceiling)[0]
    frequencies, bandwidths = resonances(stretch, MIDDLE, (4000.0, ceiling))
    np.testing.assert_allclose(frequencies[1, 0, :3], expected[:3], rtol=0.005)
    np.testing.assert_allclose(bandwidths[1, 0, :3], expected[3:], rtol=0.1)


def test_roots_are_those_of_the_eigenvalue_method():
    rng = np.random.default_rng(0)
    guesses = {order: np.full((order // 2, 2), 0.5) for order in range(4, 11)}
    for order in rng.integers(4, 11, 300):
        pairs = rng.integers(order // 2 + 1)
        poles = rng.uniform(0.3, 0.999, pairs) * np.exp(1j * rng.uniform(0, np.pi, pairs))
        polynomial = np.poly([*poles, *poles.conj(), *rng.uniform(-1, 1, order - 2 * pairs)]).real
        factors = guesses[order]  # those of the last polynomial, as for a track's next frame
        assert find_factors(polynomial.copy(), factors)
        found = np.concatenate([np.roots([1, *factor]) for factor in factors])
        found = np.append(found, -polynomial[1] - found.sum())[:order]  # an odd one is left over
        assert np.abs(np.roots(polynomial)[:, None] - found).min(axis=1).max() < 1e-4


@pytest.mark.parametrize(("size", "f0"), [(0.9, 90), (1, 110), (1.2, 190), (1.5, 230)])
def test_formants_are_found_for_any_length_of_vocal_tract(size, f0):
    truths = size * np.array(list(MAN.values()))
    vowels = [stretch_of(vowel(truth, f0)) for truth in truths]
    ceiling = fit_talker_ceiling(np.array([ceiling_costs(own, 0, 0.4) for own in vowels]))
    assert ceiling == pytest.approx(5000 * size, rel=0.15)
    for own, truth in zip(vowels, truths, strict=True):
        found = choose_formants(own, 0, 0.4, MIDDLE, talker_ceiling=ceiling).frequencies[0]
        np.testing.assert_allclose(found, truth[:3], atol=0.4 * f0, rtol=0.02)


def test_noise_has_a_larger_error_score_than_a_vowel():
    clear, buried = (
        choose_formants(
            stretch_of(vowel(MAN["e"], 110, hnr=hnr)), 0, 0.4, MIDDLE, talker_ceiling=5000
        )
        for hnr in (40, -20)
    )
    assert buried.error > 3 * clear.error


def test_silence_and_the_edges_of_the_audio_have_no_formants():
    samples = np.concatenate([vowel(MAN["a"], 110), np.zeros(6400, "f4")])
    times = np.array([0.01, 0.2, 0.6, 5.0])
    found = choose_formants(stretch_of(samples), 0, 0.8, times, talker_ceiling=5000)
    assert np.isfinite(found.frequencies).all(axis=1).tolist() == [False, True, False, False]
