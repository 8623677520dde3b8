"""Any stretch equals that stretch of the file decoded whole. For an MP3, whole means in Praat."""

import mmap
import tracemalloc
from functools import cache

import numpy as np
import parselmouth
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from graphphon.acoustics import decoders
from graphphon.acoustics.audio import Audio
from graphphon.acoustics.mp3_frames import find_frames
from graphphon.errors import InputError
from tests.helpers import noise, write

# Name, coding, sample rate and channels.
CODINGS = [
    ("a.wav", "PCM_16", 16_000, 2),
    ("a.wav", "PCM_24", 44_100, 1),
    ("a.wav", "FLOAT", 16_000, 1),
    ("a.wav", "ULAW", 8000, 1),
    ("a.wav", "IMA_ADPCM", 16_000, 2),
    ("a.wav", "MS_ADPCM", 16_000, 1),
    ("a.wav", "GSM610", 8000, 1),
    ("a.wav", "G721_32", 8000, 1),
    ("a.aiff", "PCM_16", 16_000, 1),
    ("a.nist", "PCM_16", 16_000, 2),
    ("a.flac", "PCM_16", 16_000, 2),
    ("a.ogg", "VORBIS", 44_100, 2),
    ("a.ogg", "OPUS", 16_000, 1),
    ("a.mp3", "MPEG_LAYER_III", 8000, 1),
    ("a.mp3", "MPEG_LAYER_III", 22_050, 2),
    ("a.mp3", "MPEG_LAYER_III", 44_100, 1),
]
LENGTH = 160_000
ID3_TAG = b"ID3\x03\0\0\0\0\x02\0" + b"\xff\xfb\x90\x00" * 64


def bursts(n_channels=1, length=LENGTH):
    """Return noise that starts loud and has quiet gaps, so that a variable bit rate varies."""
    is_loud = np.arange(length) // 5000 % 3 == 0
    channels = [noise(length, rate=1, seed=seed) for seed in range(n_channels)]
    return np.column_stack(channels) * np.where(is_loud, 1, 0.001)[:, None]


def in_praat(path):
    return parselmouth.Sound(str(path)).values.T


def whole(path):
    with Audio(str(path)) as audio:
        samples = audio.read(0, 10**9)
        assert len(samples) == round(audio.header.duration * audio.header.sample_rate)
        return samples


def frames_of(path):
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        offsets = [*find_frames(data)[1], len(data)]
        return [data[offsets[at] : offsets[at + 1]] for at in range(len(offsets) - 1)]


@pytest.fixture(scope="module")
def coded(tmp_path_factory):
    @cache
    def coded(name, subtype, rate, n_channels):
        path = tmp_path_factory.mktemp("coded") / name
        write(path, bursts(n_channels), samplerate=rate, subtype=subtype)
        if name.endswith(".mp3"):
            return path, in_praat(path)
        return path, soundfile.read(path, 2 * LENGTH, dtype="float32", always_2d=True)[0]

    return coded


@pytest.mark.parametrize("coding", CODINGS, ids=str)
@given(st.lists(st.tuples(st.integers(0, LENGTH + 5000), st.integers(0, 50_000)), max_size=6))
def test_any_stretch_in_any_order_is_that_of_the_file_decoded_whole(coded, coding, stretches):
    path, expected = coded(*coding)
    tolerance = 1e-5 if path.suffix == ".mp3" else 0  # Praat's decoder works in fixed point
    with Audio(str(path)) as audio:
        assert audio.header == (coding[2], coding[3], len(expected) / coding[2])
        for first, count in [*stretches, (len(expected) - 700, 1000)]:
            found = audio.read(first, count)
            assert found.shape == expected[first : first + count].shape
            assert np.abs(found - expected[first : first + count]).max(initial=0) <= tolerance


@pytest.mark.parametrize("rate", [16_000, 44_100])
@pytest.mark.parametrize("mode", ["VARIABLE", "CONSTANT"])
@pytest.mark.parametrize(
    "edit",
    [
        pytest.param(lambda frames: frames, id="as written"),
        pytest.param(lambda frames: frames[1:], id="no header"),
        pytest.param(lambda frames: [ID3_TAG, *frames, b"TAG".ljust(128)], id="tagged"),
        pytest.param(lambda frames: [*frames[:100], frames[100][:20]], id="end lost"),
        pytest.param(lambda frames: frames + frames, id="joined"),
    ],
)
def test_an_mp3_has_praats_times_and_length_and_prints_nothing(tmp_path, capfd, rate, mode, edit):
    options = {"samplerate": rate, "bitrate_mode": mode, "compression_level": 0.7}
    frames = frames_of(write(tmp_path / "a.mp3", bursts(), **options))
    path = write(tmp_path / "b.mp3", b"".join(edit(frames)))
    np.testing.assert_allclose(whole(path), in_praat(path), atol=1e-5)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("cut", range(10, 26, 3))
@pytest.mark.parametrize("has_header", [False, True])
def test_an_mp3_that_lost_its_start_has_praats_times(coded, tmp_path, capfd, cut, has_header):
    frames = frames_of(coded("a.mp3", "MPEG_LAYER_III", 44_100, 1)[0])
    header = frames[:1] if has_header else []
    path = write(tmp_path / "b.mp3", b"".join(header + frames[cut:]))
    found, expected = whole(path), in_praat(path)
    settled = 6 * 1152  # before this, Praat makes noise of frames whose data is gone
    np.testing.assert_allclose(found[settled:], expected[settled : len(found)], atol=1e-5)
    assert not expected[len(found) :].any()
    assert capfd.readouterr().err == ""


def test_an_mp3_under_another_name_is_read_alike(tmp_path):
    path = write(tmp_path / "a.mp3", bursts())
    assert np.array_equal(whole(write(tmp_path / "a.wav", path.read_bytes())), whole(path))


def test_a_flac_that_does_not_state_its_length_is_read_to_its_end(tmp_path):
    path = write(tmp_path / "a.flac", bursts())
    data = bytearray(path.read_bytes())
    data[22:26] = bytes(4)
    assert np.array_equal(whole(write(tmp_path / "b.flac", bytes(data))), whole(path))


def test_damage_in_a_flac_does_not_spoil_later_reads(tmp_path):
    path = write(tmp_path / "a.flac", bursts())
    expected = whole(path)
    with Audio(str(write(path, path.read_bytes()[:50_000]))) as audio:
        assert len(audio.read(LENGTH - 1000, 500)) == 0
        assert np.array_equal(audio.read(1000, 500), expected[1000:1500])


@pytest.mark.parametrize("content", [b"", b"ID3", b"\xff" * 5000, b"\0\0\0\x20ftypM4A " * 99])
@pytest.mark.parametrize("name", ["a.mp3", "a.wav", "a.ogg"])
def test_what_is_not_audio_is_refused(tmp_path, name, content):
    with pytest.raises(InputError, match="cannot be read"):
        Audio(str(write(tmp_path / name, content)))


def test_an_mp3_joined_from_two_sample_rates_is_refused(tmp_path):
    parts = [write(tmp_path / f"{rate}.mp3", noise(), samplerate=rate) for rate in (16_000, 44_100)]
    path = write(tmp_path / "a.mp3", b"".join(part.read_bytes() for part in parts))
    with pytest.raises(InputError, match="changes its sample rate"):
        Audio(str(path))


def test_an_ogg_is_decoded_once_however_often_it_is_opened_until_it_changes(tmp_path):
    path = write(tmp_path / "a.ogg", noise())
    before = decoders._decoded_copy.cache_info().misses
    first, again = whole(path), whole(path)
    assert decoders._decoded_copy.cache_info().misses == before + 1
    assert np.array_equal(first, again)
    assert len(whole(write(path, noise(2)))) == 32_000


@pytest.mark.parametrize("name", ["a.mp3", "a.ogg"])
def test_a_long_file_is_never_in_memory_whole(tmp_path, monkeypatch, name):
    monkeypatch.setattr(decoders, "_MOST_BYTES_IN_MEMORY", 100_000)
    path, length = tmp_path / name, 10 * LENGTH
    with soundfile.SoundFile(path, "w", 16_000, 1) as file:
        for _ in range(10):
            file.write(bursts())
    tracemalloc.start()
    try:
        with Audio(str(path)) as audio:
            assert all(len(audio.read(at, 400)) == 400 for at in range(length - 400, 0, -30_000))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < length * np.float32().nbytes / 4
