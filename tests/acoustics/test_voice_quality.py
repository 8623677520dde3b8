import numpy as np
import parselmouth
import pytest
import soundfile
from parselmouth.praat import call

from graphphon.acoustics.harmonics import formant_effect, harmonic_difference
from graphphon.acoustics.whole_file import RAISED_CEILING, PitchRange, WholeFile
from tests.acoustics.vowels import MAN, RATE, stretch_of, vowel

MIDDLE = np.array([0.2])


def saved(folder, *parts):
    path = str(folder / "x.wav")
    soundfile.write(path, np.concatenate(parts), RATE, "FLOAT")
    return WholeFile(path, 1), parselmouth.Sound(path)


@pytest.mark.parametrize("extra_samples", [0, 77])
def test_voicing_is_judged_against_the_peak_of_the_whole_file(tmp_path, extra_samples):
    loud, rng = vowel(MAN["a"], 130), np.random.default_rng(0)
    levels = [1, *10 ** rng.uniform(-2.5, -0.7, 29)]
    file, sound = saved(tmp_path, *(level * loud for level in levels), np.zeros(extra_samples))
    times = np.arange(-0.1, 12.1, 0.0137)
    pitch = sound.to_pitch()
    expected = np.array([pitch.get_value_at_time(time) for time in times])
    assert 0.2 < np.isnan(expected).mean() < 0.8
    np.testing.assert_allclose(file.pitch_at(times, PitchRange(75, 600))[0], expected, rtol=1e-3)


@pytest.mark.parametrize("high", [420, 520, 900])
def test_pitch_above_a_fitted_ceiling_is_not_halved(tmp_path, high):
    file, _ = saved(tmp_path, vowel(MAN["a"], 200), np.zeros(1600), vowel(MAN["a"], high))
    fitted, late = PitchRange(140, 400, may_rise=True), np.array([0.7])
    assert file.pitch_at(MIDDLE, fitted) == (pytest.approx(200, rel=0.01), 400)
    assert file.pitch_at(late, fitted) == (pytest.approx(high, rel=0.01), RAISED_CEILING)
    assert file.pitch_at(late, PitchRange(140, 400))[0] < 400


def test_a_strong_second_harmonic_is_not_taken_for_high_pitch(tmp_path):
    file, _ = saved(tmp_path, vowel((500, *MAN["e"][1:]), 250, h1_h2=-3))
    assert file.pitch_at(MIDDLE, PitchRange(140, 400, True))[0] == pytest.approx(250, rel=0.01)


def test_cpp_and_hnr_are_praats_and_follow_the_noise(tmp_path):
    ratios = [5, 15, 25]
    file, sound = saved(tmp_path, *(vowel(MAN["a"], 125, hnr=ratio) for ratio in ratios))
    harmonicity = sound.to_harmonicity_cc()
    cepstra = call(sound, "To PowerCepstrogram", 60, 0.002, 5000, 50)
    prominences = []
    for time, ratio in zip([0.2003, 0.6117, 1.0231], ratios, strict=True):
        hnr = file.harmonicity_at(np.array([time]), 75)[0]
        assert hnr == pytest.approx(harmonicity.get_value(time, "LINEAR"), abs=0.01)
        assert hnr == pytest.approx(ratio, abs=1.5)
        times = time + np.arange(-10, 10) * 0.005
        settings = 60, 330, "parabolic", 0.001, 0, "Straight", "Robust"
        slices = (call(cepstra, "To PowerCepstrum (slice)", at) for at in times)
        expected = np.mean([call(own, "Get peak prominence", *settings) for own in slices])
        prominences.append(file.cepstral_prominence_at(times, 125).mean())
        assert prominences[-1] == pytest.approx(expected, abs=0.5)  # frames vary by 2 dB
    assert prominences == sorted(prominences)


def test_a_file_shorter_than_a_window_has_no_values(tmp_path):
    file, _ = saved(tmp_path, vowel(MAN["a"], 125, seconds=0.02))
    time = np.array([0.01])
    assert np.isnan(file.pitch_at(time, PitchRange(75, 600))[0])
    assert np.isnan(file.harmonicity_at(time, 75))
    assert np.isnan(file.cepstral_prominence_at(time, 125))


@pytest.mark.parametrize("h1_h2", [-4, 3, 12])
@pytest.mark.parametrize(("name", "f0"), [("i", 100.0), ("u", 120.0), ("a", 213.0)])
def test_h1_h2_is_the_sources_once_the_formants_are_taken_out(name, f0, h1_h2):
    f0s = np.array([f0])
    source = harmonic_difference(stretch_of(vowel((), f0, h1_h2=h1_h2)), MIDDLE, f0s)
    assert source == pytest.approx(h1_h2, abs=0.05)
    raw = harmonic_difference(stretch_of(vowel(MAN[name], f0, h1_h2=h1_h2)), MIDDLE, f0s)
    assert raw < h1_h2 - 2
    assert raw - formant_effect(f0s, np.array([MAN[name][:2]])) == pytest.approx(h1_h2, abs=0.7)


def test_damage_to_a_file_costs_only_the_pitch_near_it(tmp_path):
    path = tmp_path / "x.flac"
    soundfile.write(path, vowel(MAN["a"], 125, seconds=4, hnr=30), RATE)
    data = bytearray(path.read_bytes())
    data[len(data) // 2 : len(data) // 2 + 200] = bytes(200)
    path.write_bytes(data)
    f0, _ = WholeFile(str(path), 1).pitch_at(np.array([0.5, 3.5]), PitchRange(75, 600))
    assert f0 == pytest.approx(125, rel=0.01)
