"""The detector on synthetic syllables whose landmarks are known."""

import math

import numpy as np
import pytest
import soxr

from graphphon.acoustics.audio import Stretch
from graphphon.landmarks import network
from graphphon.landmarks.bands import N_LEVELS, band_levels
from graphphon.landmarks.network import Setting, fitted_weights
from graphphon.landmarks.release import AFTER, BEFORE, _chance_of_vot, find_release
from tests.landmarks.sounds import BURST, RATE, SYLLABLE, T, bar, between, noise, vowel

AFTER_PAUSE = Setting(0.2, 0.32, after_pause=True, after_voice=False, before_voice=True)
AFTER_VOWEL = Setting(0.2, 0.32, after_pause=False, after_voice=True, before_voice=True)
IN_A_TABLE = Setting(0.2, 0.32)
HUM = 0.005 * (np.sin(2 * np.pi * 50 * T) + np.sin(2 * np.pi * 100 * T))


def release(samples, setting=AFTER_PAUSE, rate=RATE, starts_at=0.0):
    samples = (samples + noise(2e-4)) * between(starts_at, 1)
    stretch = Stretch(soxr.resample(samples, RATE, rate).astype("f4"), rate, 0.0)
    around = stretch.cut(setting.start - BEFORE, setting.end + AFTER)
    return find_release(around, setting, fitted_weights())


@pytest.mark.parametrize("rate", [8000, 16_000, 22_050, 48_000])
def test_a_short_lag_stop_is_found_at_any_rate(rate):
    found = release(SYLLABLE, rate=rate)
    assert found.burst == pytest.approx(0.3, abs=0.003)
    assert found.voicing == pytest.approx(0.315, abs=0.005)
    assert found.confidence > 0.8
    assert math.isnan(found.closure)


@pytest.mark.parametrize("setting", [AFTER_PAUSE, IN_A_TABLE])
@pytest.mark.parametrize(
    "closure",
    [
        pytest.param(bar(0.2, 0.3), id="whole"),
        pytest.param(bar(0.2, 0.3, level=0.008), id="weak"),
        pytest.param(bar(0.2, 0.3) * np.interp(T, [0.23, 0.26], [1, 0]), id="fading"),
        pytest.param(bar(0.2, 0.3) + HUM, id="in hum"),
        pytest.param(bar(0.2, 0.3) + noise(0.005), id="in noise"),
        pytest.param(bar(0.2, 0.3) + noise(0.004) * between(0.24, 0.3), id="with frication"),
    ],
)
def test_a_voice_bar_gives_a_negative_vot(closure, setting):
    found = release(SYLLABLE + closure, setting)
    assert found.voicing - found.burst == pytest.approx(-0.1, abs=0.008)
    assert not found.voicing_runs_on


def test_a_voice_bar_may_start_with_the_recording():
    found = release(SYLLABLE + bar(0.2, 0.3), starts_at=0.2)
    assert found.voicing - found.burst == pytest.approx(-0.1, abs=0.008)


@pytest.mark.parametrize("starts_at", [0, 0.2])
def test_hum_is_no_voice_bar(starts_at):
    found = release(SYLLABLE + HUM, starts_at=starts_at)
    assert found.voicing > found.burst
    assert not found.voicing_runs_on


@pytest.mark.parametrize("setting", [AFTER_VOWEL, IN_A_TABLE])
@pytest.mark.parametrize(("until", "runs_on"), [(0.2, False), (0.28, True), (0.3, True)])
def test_voicing_that_runs_on_is_marked_and_is_not_prevoicing(setting, until, runs_on):
    found = release(vowel(0, 0.2) + bar(0.2, until) + SYLLABLE, setting)
    assert found.voicing > found.burst
    assert found.voicing_runs_on == runs_on
    assert found.closure_voicing == pytest.approx((until - 0.2) / 0.1, abs=0.15)


def test_a_closure_starts_at_the_annotated_edge_unless_that_is_far_off():
    def closure(start):
        return release(vowel(0, 0.2) + SYLLABLE, AFTER_VOWEL._replace(start=start)).closure

    assert closure(0.2033) == pytest.approx(0.2033)
    assert [closure(0.16), closure(0.24)] == pytest.approx([0.2, 0.2], abs=0.015)


def test_a_final_stop_has_a_burst_or_none_and_never_a_vot():
    final = AFTER_VOWEL._replace(before_voice=False)
    aspiration = noise(0.02, seed=2) * between(0.3, 1) * np.exp(-abs(T - 0.3) / 0.02)
    released = release(vowel(0, 0.2) + BURST + aspiration, final)
    assert released.burst == pytest.approx(0.3, abs=0.003)
    assert math.isnan(released.voicing)
    assert math.isnan(release(vowel(0, 0.2), final).burst)


def test_a_tap_has_no_release():
    dip = np.interp(T, [0.24, 0.255, 0.265, 0.28], [1, 0.2, 0.2, 1])
    assert math.isnan(release(vowel(0) * dip, AFTER_VOWEL._replace(start=0.245, end=0.275)).burst)


def test_levels_ignore_gain_and_a_constant_offset():
    samples = (SYLLABLE + noise(1e-3)).astype("f4")
    plain, changed = band_levels(samples, RATE), band_levels(samples / 10 + 0.01, RATE)
    assert plain.shape == (150, N_LEVELS)
    np.testing.assert_allclose(changed[5:-5], plain[5:-5], atol=0.1)


def test_the_network_is_a_stack_of_dilated_convolutions():
    weights = fitted_weights()
    steps = np.random.default_rng(0).normal(size=(40, network.N_INPUTS)).astype("f4")
    state = steps @ weights["in"] + weights["in_bias"]
    for d, taps, bias in zip(network.DILATIONS, weights["taps"], weights["biases"], strict=True):
        mixed = np.tile(bias, (len(steps), 1))
        for step in range(len(steps)):
            for tap, source in zip(taps, (step - d, step, step + d), strict=True):
                if 0 <= source < len(steps):
                    mixed[step] += state[source] @ tap
        state = state + mixed.clip(0)
    expected = (state @ weights["out"] + weights["out_bias"]).reshape(-1, network.N_SCORES).T
    np.testing.assert_allclose(network.scores(steps, weights), expected, atol=1e-3)


@pytest.mark.parametrize("vot", [-45, 3, 30])
def test_the_chance_of_a_vot_sums_every_pair_within_10_ms(vot):
    bursts, voicings = np.random.default_rng(0).random((2, 60))
    pairs = np.outer(bursts, voicings)
    intervals = np.arange(60) - np.arange(60)[:, None]
    expected = pairs[abs(intervals - vot) <= 10].sum() / pairs.sum()
    assert _chance_of_vot(bursts, voicings, vot) == pytest.approx(expected)
