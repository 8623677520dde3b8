import numpy as np
import pandas as pd
import pytest
import soundfile

import graphphon as gp
from graphphon.acoustics.moments import multitaper_moments
from tests.literal import excitation as literal


def decibels_apart(a, b):
    return np.abs(10 * np.log10(a / b)).max()


@pytest.mark.parametrize(
    ("rate", "length"), [(8000, 200), (11025, 275), (16000, 931), (48000, 1200)]
)
def test_fast_patterns_match_the_literal_steps(rate, length):
    rng, n = np.random.default_rng(rate), np.arange(length)
    white = rng.normal(size=length)
    segments = np.array([white, white.cumsum().cumsum(), np.sin(0.3 * n), np.sin(2.8 * n), n == 50])
    found = gp.excitation_patterns(segments, rate)
    assert decibels_apart(found, literal.patterns(segments, rate)) < 0.01
    np.testing.assert_allclose(found.sum(axis=1), 1, rtol=1e-5)


def test_patterns_match_the_authors_own(real_data):
    folder = real_data / "l2t-stops"
    clips = [soundfile.read(folder / name)[0] for name in pd.read_csv(folder / "tokens.csv").audio]
    found = gp.excitation_patterns([clip[662:1764] for clip in clips], 44_100)
    assert decibels_apart(found, np.load(folder / "excitation.npy")) < 0.01


def test_level_and_sample_type_do_not_matter():
    segment = np.random.default_rng(0).integers(-30_000, 30_000, (1, 400)).astype(np.int16)
    quiet = gp.excitation_patterns(segment * 1e-30, 16_000)
    assert decibels_apart(gp.excitation_patterns(segment, 16_000), quiet) < 1e-3


def test_no_segments_give_no_patterns():
    assert gp.excitation_patterns(np.empty((0, 1102)), 44_100).shape == (0, 361)


@pytest.mark.parametrize(
    ("segments", "rate", "message"),
    [
        (np.zeros((2, 400)), 16_000, "digital silence"),
        (np.full((2, 400), np.nan), 16_000, "NaN"),
        (np.ones(400), 16_000, "shape"),
        (np.ones((1, 400)), 16, "sample rate"),
    ],
)
def test_what_has_no_pattern_is_refused(segments, rate, message):
    with pytest.raises(gp.AnalysisError, match=message):
        gp.excitation_patterns(segments, rate)


def test_moments_are_those_of_the_literal_spectrum():
    segments = np.random.default_rng(1).normal(size=(3, 400)).cumsum(axis=1)
    share = literal.spectra(segments, 16_000)
    share /= share.sum(axis=1, keepdims=True)
    hertz = np.arange(8001)
    mean = share @ hertz
    central = [(share * (hertz - mean[:, None]) ** k).sum(axis=1) for k in (2, 3, 4)]
    expected = [
        mean,
        central[0] ** 0.5,
        central[1] / central[0] ** 1.5,
        central[2] / central[0] ** 2 - 3,
    ]
    found = multitaper_moments(segments, 16_000)[:, :4]
    np.testing.assert_allclose(found, np.transpose(expected), rtol=0.005, atol=0.01)
