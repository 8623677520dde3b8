import numpy as np
import parselmouth
import pytest
import soundfile
from parselmouth.praat import call

import graphphon as gp
from tests.helpers import TIERS, column, imported, noise


@pytest.fixture
def vowels(study):
    return study.tokens("phone.is_vowel AND recording IN ('s01_01', 's02_01')")


def whole_file(vowels, analyse):
    """The usual script: analyse each whole file, then look up each vowel."""
    rows = vowels.table("*, recording.audio AS audio")
    sounds = {path: parselmouth.Sound(str(vowels.corpus.path / path)) for path in set(rows.audio)}
    return rows, np.array([analyse(sounds[row.audio], row) for row in rows.itertuples()])


def test_formants_at_a_point_are_praats(vowels):
    vowels.measure("formants", at=1 / 3)
    rows, expected = whole_file(
        vowels,
        lambda sound, row: sound.to_formant_burg(
            maximum_formant=row.formant_ceiling
        ).get_value_at_time(2, row.start_time + row.duration / 3),
    )
    assert np.median(abs(rows.F2 / expected - 1)) < 0.005


def test_pitch_and_intensity_over_a_window_are_praats_means(vowels):
    for name in ("pitch", "intensity"):
        vowels.measure(name, window="middle")

    def means(sound, row):
        span = row.start_time + row.duration / 4, row.end_time - row.duration / 4
        pitch = sound.to_pitch(None, row.pitch_floor, row.pitch_ceiling)
        level = sound.to_intensity(row.intensity_floor).get_average(*span)
        return call(pitch, "Get mean", *span, "Hertz"), level

    rows, expected = whole_file(vowels, means)
    np.testing.assert_allclose(rows[["f0", "intensity"]], expected, rtol=0.005)


def test_ranges_follow_the_talker_and_not_the_selection(study, vowels):
    one = vowels.sample(1)
    one.measure("pitch")
    assert vowels.measure("pitch").reused == 1
    vowels.measure("formants")
    women, men = vowels.table("talker.gender, avg(pitch_floor), avg(formant_ceiling)").to_numpy()
    assert (women[1:] > men[1:]).all()


def test_a_track_has_the_values_of_its_points(vowels):
    track = vowels.track("formants", "next.phone AS after", points=9, normalize="z")
    assert len(track) == 9 * len(vowels)
    assert track.relative_time[:9].tolist() == pytest.approx(np.arange(1, 10) / 10)
    assert track.groupby("talker").F1_z.std().tolist() == pytest.approx([1, 1])
    vowels.measure("formants", at=0.5)
    middle = track[track.point == 5]
    assert np.median(abs(middle.F1.to_numpy() / column(vowels, "F1") - 1)) < 0.005


def test_a_track_can_run_across_neighbours_in_steps(tmp_path):
    rising = noise() * 10 ** (np.arange(16_000) / 8000 - 2)  # 40 dB a second
    corpus = imported(tmp_path, {"a/x.TextGrid": TIERS, "a/x.wav": rising})
    span = ("prev.start_time", "next.end_time")
    track = corpus.tokens("phone = 'T'").track("intensity", window=span, step=0.05)
    assert track.time.tolist() == pytest.approx(np.linspace(0.3, 0.6, 7))
    assert np.diff(track.intensity) == pytest.approx(2, abs=0.6)


def test_a_missing_value_is_not_filled_from_other_options(vowels):
    vowels.measure("pitch")
    vowels.measure("pitch", at=0.2, prefix="early")
    vowels.measure("pitch", at="if(talker = 's01', start_time + 0.05, NULL)")
    counts = vowels.table("talker, count(f0), count(early.f0)").to_numpy()[:, 1:]
    assert (counts > 0).tolist() == [[True, True], [False, True]]


@pytest.mark.parametrize("method", ["z", "nearey", "semitones"])
def test_normalized_values_follow_their_formula_and_go_with_their_source(vowels, method):
    vowels.measure("formants")
    vowels.normalize("F1", "F2", method=method)
    own = vowels.where("talker = 's02'").table(f"F1, F2, F1_{method} AS found")
    expected = {
        "z": (own.F1 - own.F1.mean()) / own.F1.std(),
        "nearey": np.log(own.F1) - np.log(own[["F1", "F2"]]).mean(axis=None),
        "semitones": 12 * np.log2(own.F1 / own.F1.median()),
    }
    np.testing.assert_allclose(own.found, expected[method], atol=1e-8)
    vowels.measure("formants", at=0.2)
    assert vowels.table(f"F1_{method}").isna().all(axis=None)


def test_signed_values_are_not_lost_to_a_logarithm(vowels):
    vowels.measure("formants", dct=2)
    with pytest.raises(gp.AnalysisError, match="negative values of F1_dct1"):
        vowels.normalize("F1_dct0", "F1_dct1", method="nearey")


def test_a_users_function_gets_each_tokens_samples_and_is_run_again_if_changed(vowels):
    def scaled(factor):
        return lambda samples, sample_rate: {"peak_level": factor * samples.max()}

    assert vowels.measure(scaled(1), name="own").computed == len(vowels)
    assert vowels.measure(scaled(1), name="own").computed == 0
    vowels.measure(scaled(2), name="own")
    audio, start, end, found = vowels.table(
        "recording.audio, start_time, end_time, peak_level"
    ).iloc[0]
    samples = soundfile.read(vowels.corpus.path / audio)[0]
    assert found == pytest.approx(2 * samples[round(start * 16_000) : round(end * 16_000)].max())


def test_a_failing_function_costs_only_its_own_tokens(vowels, caplog):
    def length(samples, sample_rate):
        if len(samples) > 2400:
            raise ValueError("too long")
        return len(samples) / sample_rate

    report = vowels.measure(length)
    assert len(report.left_out) == len(vowels.where("length IS NULL")) > 0
    assert len(vowels.where("abs(length - duration) < 0.001")) == report.computed > 0
    assert "on which length raised ValueError: too long" in caplog.text
    with pytest.raises(gp.AnalysisError, match="none can be id"):
        vowels.measure(lambda *_: {"id": 1}, name="own")
    with pytest.raises(gp.AnalysisError, match="already have a 'duration'"):
        vowels.measure(length, name="duration")


@pytest.mark.parametrize(
    "options", [{"at": 2}, {"at": []}, {"points": 0}, {"at": 0.5, "points": 3}, {"floor": 900}]
)
def test_impossible_options_are_refused(vowels, options):
    with pytest.raises(gp.AnalysisError):
        vowels.measure("pitch", **options)


def test_the_command_stores_points_and_prints_tracks(run, study, tmp_path):
    command = "measure", study.path, "formants", "--where", "phone = 'IY' AND talker = 's01'"
    assert run(*command, "--at", "1/3", "--normalize", "z", "-o", tmp_path / "f.csv")[0] is None
    assert (tmp_path / "f.csv").read_text().startswith("id,talker,word,phone,F1,F2,F3,F1_z,")
    assert run(*command, "--at", "0.2,0.8")[1].splitlines()[2].split(",")[4:6] == ["2", "0.8"]
