"""Formants, pitch and voice through the store, on synthetic vowels with known answers."""

import numpy as np
import pandas as pd
import parselmouth
import pytest
from parselmouth.praat import call
from scipy import fft

import graphphon as gp
from graphphon.acoustics.audio import Stretch
from graphphon.acoustics.dct import dct_coefficients
from graphphon.acoustics.formants import choose_formants
from graphphon.measures.outliers import outlier_distances
from graphphon.measures.registry import MEASURES
from tests.acoustics.vowels import MAN, RATE, vowel
from tests.helpers import column, imported

SAID = "iaueiaueiiiiii"
LABELS = ["IY1", "AA1", "UW1", "EH1"] * 2 + ["IY1"] * 6


def talker(folder, *, said=SAID, f0s=None, **voice):
    """Import one utterance with a word for each vowel, 0.3 s long."""
    rng, f0s = np.random.default_rng(0), f0s or [110] * len(said)
    sounds = [
        vowel(MAN[name] * rng.uniform(0.98, 1.02, 5), f0, seconds=0.3, **voice)
        for name, f0 in zip(said, f0s, strict=True)
    ]
    phones = [(round(0.3 * n, 1), round(0.3 * n + 0.3, 1), label) for n, label in enumerate(LABELS)]
    tiers = {
        "words": [(start, end, label.lower()) for start, end, label in phones],
        "phones": phones,
    }
    return imported(folder, {"a/x.TextGrid": tiers, "a/x.wav": np.concatenate(sounds)})


def sound_of(corpus):
    return parselmouth.Sound(str(corpus.path / column(corpus.tokens(), "recording.audio")[0]))


def test_a_mislabelled_vowel_keeps_its_own_formants_and_is_flagged(tmp_path):
    said = SAID[:-1] + "u"
    tokens = talker(tmp_path, said=said).tokens()
    tokens.measure("formants")
    found = tokens.table("F1, F2, F3, B2, formant_error")
    np.testing.assert_allclose(found[["F1", "F2", "F3"]], [MAN[n][:3] for n in said], rtol=0.06)
    assert found.B2.between(40, 160).all()
    assert (found.formant_error < 0.1).all()

    report = tokens.where("phone = 'AA'").measure("outliers")
    assert len(report.left_out) == 6
    assert column(tokens.where("phone = 'IY'"), "is_outlier") == [False] * 7 + [True]
    assert column(tokens.where("phone = 'AA'"), "is_outlier") == [None, None]


def test_the_chosen_ceiling_gives_the_same_formants_in_praat(tmp_path):
    token = talker(tmp_path).tokens("start_time = 0.9")
    token.measure("formants")
    chosen = token.table("F1, F2, F3, formant_ceiling").iloc[0]
    token.measure("formants", ceiling=chosen.formant_ceiling)
    given = token.table("F1, F2, F3, formant_ceiling, B1, formant_error").iloc[0]
    praats = sound_of(token.corpus).to_formant_burg(maximum_formant=chosen.formant_ceiling)
    np.testing.assert_allclose(given[:4], chosen, rtol=0.005)
    assert given["B1"] == pytest.approx(praats.get_bandwidth_at_time(1, 1.05), rel=0.05)
    assert np.isnan(given.formant_error)


def test_values_do_not_depend_on_what_is_measured_with_them(tmp_path):
    together, apart = (talker(tmp_path).tokens() for _ in range(2))
    for name in ("formants", "pitch", "voice"):
        together.measure(name)
        apart.where("start_time > 3.5").measure(name)
        apart.measure(name)
    paths = "F1, F2, B1, formant_error, f0, H1_H2_corrected, CPP, HNR"
    pd.testing.assert_frame_equal(together.table(paths), apart.table(paths), check_exact=True)


def test_vowels_above_the_talkers_range_are_not_halved(tmp_path):
    tokens = talker(tmp_path, f0s=[200] * 12 + [520] * 2).tokens()
    tokens.measure("pitch")
    assert column(tokens, "f0") == pytest.approx([200] * 12 + [520] * 2, rel=0.01)
    assert column(tokens, "pitch_ceiling >= f0") == [True] * 14


def test_voice_gives_the_sources_h1_h2_and_noise(tmp_path):
    tokens = talker(tmp_path, h1_h2=8, hnr=25).tokens("start_time < 1")
    tokens.measure("voice")
    found = tokens.table("H1_H2, H1_H2_corrected, HNR, CPP")
    np.testing.assert_allclose(found.H1_H2_corrected, 8, atol=1)
    assert found.H1_H2[0] < 4 < found.H1_H2[1]  # a low F1 lifts H2
    np.testing.assert_allclose(found.HNR, 25, atol=1.5)
    assert (found.CPP > 20).all()


def test_syllables_words_and_utterances_have_praats_mean_pitch_and_intensity(tmp_path):
    corpus = talker(tmp_path, f0s=list(range(100, 170, 5)))
    sound = sound_of(corpus)
    pitch, intensity = sound.to_pitch(), sound.to_intensity(75)
    for node in ("Syllable", "WordToken", "Utterance"):
        nodes = corpus.nodes(node)
        nodes.measure("pitch", floor=75, ceiling=600)
        nodes.measure("intensity", floor=75)
        for row in nodes.table("start_time, end_time, f0, intensity").itertuples():
            span = row.start_time, row.end_time
            assert row.f0 == pytest.approx(call(pitch, "Get mean", *span, "Hertz"), rel=0.005)
            assert row.intensity == pytest.approx(intensity.get_average(*span), abs=0.1)
    assert column(corpus.tokens(), "word_token.f0")[3] == pytest.approx(115, rel=0.01)

    corpus.nodes("WordToken").normalize("f0", method="semitones")
    assert column(corpus.nodes("WordToken"), "f0_semitones")[0] == pytest.approx(-4.87, abs=0.1)

    track = corpus.nodes("Utterance").track("pitch", step=0.01)
    assert len(track) == 421
    assert track.f0[[15, 405]].tolist() == pytest.approx([100, 165], rel=0.01)
    with pytest.raises(gp.QueryError, match="measured on Token nodes"):
        corpus.nodes("WordToken").measure("formants")


def test_dct_coefficients_are_those_of_the_track(tmp_path):
    utterance = talker(tmp_path, f0s=list(range(165, 95, -5))).nodes("Utterance")
    track = utterance.track("pitch", points=10).f0.to_numpy()
    report = utterance.measure("pitch", points=10, dct=3)
    assert report.paths == ["f0_dct0", "f0_dct1", "f0_dct2"]
    expected = fft.dct(track)[:3] / [20, 10, 10]
    np.testing.assert_allclose(utterance.table(*report.paths).iloc[0], expected, atol=1e-3)
    assert expected[1] > 20  # a fall


def test_dct_coefficients_bridge_a_small_gap_only():
    track = 500 + 80 * np.cos(np.pi * (np.arange(9) + 0.5) / 9)
    track[[0, 4]] = np.nan
    assert dct_coefficients(track, 3) == pytest.approx([500, 80, 0], abs=1e-9)
    track[:4] = np.nan
    assert np.isnan(dct_coefficients(track, 3)).all()


@pytest.mark.parametrize("size", [5, 10, 100])
def test_few_normal_values_are_outliers_in_groups_of_any_size(size):
    values = pd.DataFrame(np.random.default_rng(0).normal(size=(3000, 2)))
    rows = pd.Series(values.index)
    distances = outlier_distances(values, rows // (10 * size), rows // size)
    assert (distances > 3.5).mean() < 0.02 < (distances > 2).mean()


def test_a_users_function_may_return_a_vector(tmp_path):
    tokens = talker(tmp_path).tokens()

    def extremes(samples, sample_rate):
        return {"ends": np.sort(samples)[[0, -1]], "top": samples.max()}

    tokens.measure(extremes)
    assert column(tokens, "ends[2] = top AND ends[1] < 0") == [True] * 14
    track = tokens.track(extremes, points=2)
    assert (track.ends_2 == track.top).all()


@pytest.mark.parametrize("otherwise", [None, 1])
def test_a_function_that_returns_vectors_may_return_none_but_no_number(tmp_path, otherwise):
    tokens, window = talker(tmp_path).tokens(), ("0", "end_time")

    def late(samples, sample_rate):
        return samples[:2] if len(samples) > 2 * sample_rate else otherwise

    tokens.where("end_time < 2").measure(late, window=window)
    if otherwise is None:
        tokens.measure(late, window=window)
        assert column(tokens, "len(late)") == [None] * 6 + [2] * 8
        return
    for name in ("late", "afresh"):
        with pytest.raises(gp.AnalysisError, match="vector for some tokens"):
            tokens.measure(late, name=name, window=window)


def test_the_command_lists_the_measures_and_selects_columns(run, tmp_path):
    listed = " ".join(run("measure", "--help")[1].split())
    assert ", ".join(MEASURES) in listed
    command = "measure", talker(tmp_path).path
    run(*command, "formants", "--select", "duration, F2 - F1 AS gap", "-o", tmp_path / "f.csv")
    table = pd.read_csv(tmp_path / "f.csv")
    assert list(table)[:7] == ["id", "talker", "word", "phone", "duration", "gap", "F1"]
    np.testing.assert_allclose(table.gap, table.F2 - table.F1)
    printed = run(*command, "pitch", "--nodes", "WordToken", "--points", 2, "--select", "end_time")
    assert printed[1].startswith("id,talker,word,end_time,point,relative_time,time,f0,")


def test_the_command_says_how_to_write_a_percentage(run, tmp_path):
    error = run("measure", talker(tmp_path).path, "formants", "--at", "50%")[0]
    assert "a number such as 0.2" in str(error)


def test_a_constant_offset_in_the_audio_does_not_move_the_formants():
    samples = vowel(MAN["e"], 110, seconds=0.3)
    samples = 0.01 * samples / np.abs(samples).max()
    plain, offset = (
        choose_formants(Stretch(sound, RATE, 0), 0.05, 0.25, np.array([0.15]), talker_ceiling=5000)
        for sound in (samples, samples + 0.1)
    )
    assert offset.ceiling == plain.ceiling
    np.testing.assert_allclose(offset.frequencies, plain.frequencies, rtol=1e-3)


def test_formants_too_near_the_recordings_edge_are_null_and_counted(tmp_path, caplog):
    tokens = talker(tmp_path).tokens("start_time < 0.5")
    with caplog.at_level("INFO"):
        tokens.measure("formants", at=0.01)
    missing = tokens.table("F1, formant_ceiling, formant_error").isna()
    assert missing.to_numpy().tolist() == [[True] * 3, [False] * 3]
    assert "Not found, so null: F1, F2 and F3 in 1." in caplog.text


@pytest.mark.parametrize("window", [(0.2, 0.8), ("1/5", "4/5")])
def test_shares_are_not_taken_for_times_in_the_recording(tmp_path, window):
    tokens = talker(tmp_path).tokens()
    with pytest.raises(gp.AnalysisError, match=r"0\.2 to 0\.8 s lies outside"):
        tokens.measure("formants", window=window)
    assert tokens.where("start_time = 0.3").measure("formants", window=window).computed == 1


def test_hillenbrands_vowels_have_few_gross_errors(real_data, tmp_path):
    tokens = gp.import_corpus(real_data / "hillenbrand" / "tokens.csv", tmp_path / "h.gp").tokens()
    tokens.measure("formants")
    found = tokens.table("F1, F2, marked_F1_50, marked_F2_50").to_numpy(float)
    errors = np.abs(found[:, :2] - found[:, 2:])
    assert np.isfinite(found[:, :2]).all()
    assert (errors > 0.2 * found[:, 2:]).any(axis=1).mean() <= 0.005
    assert np.nanmean(errors[:, 1]) <= 35
