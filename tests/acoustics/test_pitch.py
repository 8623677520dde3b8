import numpy as np
import parselmouth
import pytest
import soundfile

from graphphon.acoustics.whole_file import PitchRange, WholeFile


def babble(rate, seconds, seed=0):
    """Return gliding harmonics that swell, fade and alternate, in noise that comes and goes."""
    rng, times = np.random.default_rng(seed), np.arange(int(seconds * rate)) / rate

    def wandering(low, high, seconds_apart):
        knots = np.arange(0, seconds + seconds_apart, seconds_apart)
        return np.interp(times, knots, rng.uniform(low, high, len(knots)))

    phase = 2 * np.pi * np.cumsum(np.exp(wandering(np.log(80), np.log(400), 0.4))) / rate
    voice = sum(wandering(0, 1, 0.2) * np.sin(number * phase) for number in range(1, 9))
    voice += wandering(-1, 1, 0.15).clip(0) * np.sin(phase / 2)
    noise = 10 ** wandering(-2, 0.7, 0.1) * rng.normal(size=len(times))
    return 0.02 + 0.03 * 10 ** wandering(-2.5, 0, 0.15) * (voice + noise)


def ours_and_praats(path, floor, ceiling):
    pitch = parselmouth.Sound(str(path)).to_pitch(None, floor, ceiling)
    times = pitch.xs() + 0.2 * pitch.dt
    expected = np.array([pitch.get_value_at_time(time) for time in times])
    return WholeFile(str(path), 1).pitch_at(times, PitchRange(floor, ceiling))[0], expected


@pytest.mark.parametrize(
    ("rate", "seconds", "floor", "ceiling"),
    [
        (8000, 6, 75, 600),
        (16_000, 18, 60, 250),
        (16_000, 4, 175, 640),
        (22_050, 4, 40, 1000),
        (44_100, 7, 75, 600),
        (48_000, 3, 100, 500),
    ],
)
def test_voicing_and_f0_are_praats_in_every_frame(tmp_path, rate, seconds, floor, ceiling):
    soundfile.write(tmp_path / "x.wav", babble(rate, seconds), rate, "FLOAT")
    found, expected = ours_and_praats(tmp_path / "x.wav", floor, ceiling)
    assert 0.1 < np.isnan(expected).mean() < 0.9
    # Noise can split a peak in two within one sample, and then either may be found.
    np.testing.assert_allclose(found, expected, rtol=5e-3)
    assert np.nanquantile(np.abs(found / expected - 1), 0.99) < 5e-4


@pytest.mark.parametrize("level", [0.0, 0.25])
def test_a_constant_signal_has_no_pitch(tmp_path, level):
    soundfile.write(tmp_path / "x.wav", np.full(8000, level), 16_000)
    found, _ = ours_and_praats(tmp_path / "x.wav", 75, 600)
    assert np.isnan(found).all()
