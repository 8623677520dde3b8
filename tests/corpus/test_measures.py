import numpy as np
import pandas as pd
import pytest
import soundfile

import graphphon as gp
from tests.helpers import TIERS, column, imported, noise, state, write

BURST = {**TIERS, "vot": [(0.25, 0.3, "pos")]}


def patterns(selection):
    return np.stack(selection.table("excitation")["excitation"])


def test_a_stop_is_measured_from_5_ms_before_its_burst_and_a_fricative_in_its_middle(tmp_path):
    corpus = imported(tmp_path, {"a/x.TextGrid": BURST, "a/x.wav": noise()}, vot_tier="vot")
    audio = soundfile.read(corpus.path.parent / "corpus/a/x.wav")[0]
    both = corpus.tokens("phone IN ('K', 'Z')")
    both.measure("excitation")
    expected = [
        gp.excitation_patterns([audio[a:b]], 16_000)[0] for a, b in ((3920, 4320), (10_000, 10_800))
    ]
    np.testing.assert_allclose(patterns(both), expected, rtol=1e-4)


def test_a_window_can_be_any_two_expressions(tmp_path):
    tone = np.concatenate([noise(0.3), 0.5 * np.sin(np.arange(1600) * np.pi / 4), noise(0.6)])
    corpus = imported(tmp_path, {"a/x.TextGrid": TIERS, "a/x.wav": tone})
    corpus.tokens("phone = 'K'").measure("moments", window=("next.start_time", "next.end_time"))
    assert column(corpus.tokens("phone = 'K'"), "centroid") == [pytest.approx(2000, abs=15)]


def test_a_rerun_computes_only_what_is_missing_or_changed(study):
    stops = study.tokens("AC IS NOT NULL")
    first = stops.where("talker = 's01'").measure("excitation")
    assert stops.measure("excitation").reused == first.computed > 0
    before = state(study.path)
    assert stops.measure("excitation").computed == 0
    assert state(study.path) == before

    path = study.path.parent / "corpus/s02/s02_01.wav"
    write(path, soundfile.read(path)[0][::-1].copy())
    assert stops.measure("excitation").computed == len(stops.where("recording = 's02_01'"))
    path.unlink()
    assert stops.measure("excitation").reused == len(stops)


def test_values_are_kept_apart_by_their_parameters_and_paths_show_the_latest(study):
    stops = study.tokens("phone = 'K' AND word_initial")
    widths = []
    for rate in (16_000, 8000, 16_000):
        report = stops.measure("excitation", sample_rate=rate)
        widths.append(patterns(stops).shape[1])
    assert widths == [302, 241, 302]
    assert report.computed == 0


def test_tokens_that_cannot_be_measured_are_null_and_counted_by_reason(tmp_path, caplog):
    sounds = {"good": noise(), "silent": np.zeros(16_000), "short": noise(0.26), "cut": b"RIFF"}
    files = {f"a/{name}.wav": sound for name, sound in sounds.items()}
    files |= {f"a/{name}.TextGrid": BURST for name in [*sounds, "absent"]}
    corpus = imported(tmp_path, files, vot_tier="vot")
    report = corpus.tokens("phone IN ('K', 'T')").measure("excitation")
    assert column(corpus.tokens("excitation IS NOT NULL"), "recording") == ["good"]
    assert {reason.split(" (")[0]: len(ids) for reason, ids in report.left_out.ids.items()} == {
        "with no audio": 2,
        "with no burst landmark": 4,
        "whose audio cannot be read": 1,
        "whose window lies outside the audio": 1,
        "whose window is digital silence": 1,
    }
    assert "Left out 9" in caplog.text


@pytest.mark.parametrize("swapped", [False, True])
def test_each_talker_is_measured_on_their_own_channel(tmp_path, swapped):
    n = np.arange(16_000)
    ann, bob = np.sin(n * np.pi / 8) * (n < 8000), np.sin(n * np.pi / 2) * (n >= 8000)
    stereo = 0.5 * np.column_stack([ann + 0.1 * bob, bob + 0.1 * ann])[:, :: -1 if swapped else 1]
    tiers = {"Ann - phones": [(0.1, 0.4, "S")], "Bob - phones": [(0.6, 0.9, "S")]}
    corpus = imported(tmp_path, {"x.TextGrid": tiers, "x.wav": stereo})
    corpus.tokens().measure("moments")
    assert column(corpus.tokens(), "channel") == ([2, 1] if swapped else [1, 2])
    assert column(corpus.tokens(), "peak") == pytest.approx([1000, 4000], abs=30)


def test_mixed_rates_are_analysed_at_the_lowest_and_the_user_is_told(tmp_path, caplog):
    for rate in (16_000, 44_100):
        write(tmp_path / f"{rate}.wav", noise(rate=rate), samplerate=rate)
    table = pd.DataFrame({"talker": "a", "audio": map(str, tmp_path.glob("*.wav")), "AC": 0.5})
    tokens = gp.import_corpus(table, tmp_path / "s.gp").tokens()
    assert tokens.measure("excitation").measure.sample_rate == 16_000
    assert "lowest: 16000 Hz" in caplog.text
    with pytest.raises(gp.AnalysisError, match="--sample-rate 16000"):
        tokens.measure("excitation", sample_rate=44_100)


def test_an_unknown_measure_option_or_window_lists_the_known(study):
    with pytest.raises(gp.AnalysisError, match="Did you mean excitation"):
        study.tokens().measure("exitation")
    with pytest.raises(gp.AnalysisError, match="Did you mean window"):
        study.tokens().measure("excitation", widow="burst")
    with pytest.raises(gp.AnalysisError, match="auto, burst, middle or whole"):
        study.tokens().measure("excitation", window="end")
