import numpy as np
import pytest
import soxr

from graphphon.acoustics.audio import Audio
from graphphon.schema.time import to_samples
from tests.helpers import noise, write


def test_halves_round_up_whatever_the_float():
    assert to_samples([0.02 - 0.005, 0.015, 1000.015], 44_100).tolist() == [662, 662, 44_100_662]


@pytest.mark.parametrize("start", [0.0, 0.003, 0.5123, 0.975])
def test_a_resampled_stretch_equals_that_stretch_of_the_resampled_file(tmp_path, start):
    whole = noise(rate=44_100).astype(np.float32)
    path = write(tmp_path / "a.wav", whole, samplerate=44_100, subtype="FLOAT")
    with Audio(str(path)) as audio:
        found = audio.segment(start, 400, channel=1, sample_rate=16_000)
    expected = soxr.resample(whole, 44_100, 16_000)[to_samples(start, 16_000) :][:400]
    np.testing.assert_allclose(found, expected, atol=1e-4)


@pytest.mark.parametrize("start", [-0.001, 0.99, 5.0])
@pytest.mark.parametrize("rate", [8000, 16_000])
def test_a_stretch_past_either_end_is_none(tmp_path, start, rate):
    with Audio(str(write(tmp_path / "a.wav", noise()))) as audio:
        assert audio.segment(start, rate // 40, channel=1, sample_rate=rate) is None
