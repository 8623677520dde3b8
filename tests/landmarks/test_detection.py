import numpy as np
import pandas as pd
import pytest
import soundfile
import soxr
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import graphphon as gp
from graphphon.acoustics.audio import Stretch
from graphphon.landmarks.network import fitted_weights
from graphphon.landmarks.release import AFTER, BEFORE, find_release
from tests.helpers import column, state, write

STOPS = "phone.manner = 'stop' AND word_initial AND next.phone.is_vowel"
RATE = 16_000


def syllable(*, voiced=(0, 0), burst=True, rate=RATE):
    """Return a closure until 0.3 s, a burst, and a vowel from 0.315 s. Times are in seconds."""
    rng, t = np.random.default_rng(0), np.arange(RATE * 6 // 10) / RATE
    harmonics = np.arange(1, 40)[:, None] * 120
    gains = sum(
        1 / (1 + ((harmonics - f) / 120) ** 2) / n for n, f in enumerate((450, 1500, 2500), 1)
    )
    vowel = (gains * np.cos(2 * np.pi * harmonics * t)).sum(axis=0) / 5
    samples = rng.normal(0, 2e-4, len(t))
    samples += 0.04 * np.sin(2 * np.pi * 120 * t) * ((voiced[0] <= t) & (t < voiced[1]))
    if burst:
        samples += vowel * (t >= 0.315)
        samples += rng.normal(0, 0.1, len(t)) * (t >= 0.3) * np.exp(-abs(t - 0.3) / 0.005)
    stretch = Stretch(soxr.resample(samples, RATE, rate).astype("f4"), rate, 0.0)
    return stretch.cut(0.2 - BEFORE, 0.32 + AFTER)


def release(stretch, **context):
    return find_release(stretch, 0.2, 0.32, fitted_weights(), **context)


@pytest.mark.parametrize("rate", [8000, 16_000, 22_050, 48_000])
def test_a_short_lag_stop_is_found_at_any_rate(rate):
    found = release(syllable(rate=rate))
    assert found.burst == pytest.approx(0.3, abs=0.003)
    assert found.voicing == pytest.approx(0.315, abs=0.005)


def test_a_prevoiced_stop_has_a_negative_vot():
    found = release(syllable(voiced=(0.22, 0.3)))
    assert found.voicing - found.burst == pytest.approx(-0.08, abs=0.008)


@pytest.mark.parametrize("until", [0.25, 0.3])
def test_voicing_that_runs_on_into_the_closure_is_not_prevoicing(until):
    found = release(syllable(voiced=(0, until)), voiced_until=0.2)
    assert found.voicing > found.burst


def test_a_stop_with_no_release_gets_no_landmark():
    assert release(syllable(burst=False)) is None


def test_detected_landmarks_lie_where_the_synthesiser_put_them(study, unmarked):
    unmarked.tokens().detect_landmarks()
    true, found = (corpus.tokens(STOPS).table("AC, vot") for corpus in (study, unmarked))
    assert ((found.AC - true.AC).abs() < 0.003).mean() > 0.95
    assert ((found.vot - true.vot).abs() < 0.01).mean() > 0.9
    after_pause = column(study.tokens(STOPS), "utterance_initial")
    assert (found.vot < 0)[after_pause].equals((true.vot < 0)[after_pause])
    assert unmarked.nodes("Landmark").table("confidence").confidence.between(0, 1).all()
    assert len(unmarked.tokens(f"{STOPS} AND V >= A")) == found.AC.count()


def test_detection_leaves_annotated_landmarks_and_a_rerun_changes_nothing(study):
    before = study.tokens(STOPS).table("AC, A")
    assert study.tokens(STOPS).detect_landmarks().computed == len(before)
    assert study.tokens(STOPS).table("AC, A").equals(before)
    assert len(study.nodes("Landmark", "source = 'detected' AND kind = 'AC'")) > 0
    files = state(study.path)
    assert study.tokens(STOPS).detect_landmarks().computed == 0
    assert state(study.path) == files


@pytest.mark.parametrize(
    "command",
    [
        ("embed", "--train", STOPS),
        ("perceive", "--memory", STOPS, "--probes", STOPS, "--label", "phone.voiced"),
    ],
)
def test_the_models_detect_what_is_missing_and_say_so(run, unmarked, command):
    error, out, notes = run(command[0], unmarked.path, *command[1:])
    assert error is None
    assert "Detected landmarks for" in notes
    assert len(out.splitlines()) > 0.95 * len(unmarked.tokens(STOPS))


def test_one_unreadable_recording_costs_only_its_own_tokens(unmarked, caplog):
    write(unmarked.path.parent / "corpus/s01/s01_01.wav", b"not audio")
    unmarked.tokens(STOPS).detect_landmarks()
    assert "s01_01.wav" in caplog.text
    assert set(column(unmarked.tokens(f"{STOPS} AND AC IS NULL"), "recording")) == {"s01_01"}


def test_an4_is_embedded_straight_after_its_import(an4):
    stops = an4.tokens("phone IN ('T', 'K') AND next.phone.is_vowel")
    placed = stops.similarity_graph().eigenmap().coordinates
    assert len(placed) > 0.9 * len(stops)
    assert 0.04 < stops.table("median(vot)").iloc[0, 0] < 0.09


def test_the_posters_clusters_survive_detected_landmarks(real_data, tmp_path):
    folder, rng = real_data / "l2t-stops", np.random.default_rng(0)
    marked = pd.read_csv(folder / "tokens.csv")
    rows = marked.drop(columns=["AC", "A"])
    for at, row in marked.iterrows():
        samples, rate = soundfile.read(folder / row.audio)
        lead, tail = (rng.normal(0, samples[:400].std(), n) for n in rng.integers(2000, 9000, 2))
        path = write(tmp_path / f"{at}.wav", np.concatenate([lead, samples, tail]), samplerate=rate)
        edges = np.array([row.start_time, row.end_time]) + rng.uniform(-0.02, 0.02, 2)
        rows.loc[at, ["audio", "start_time", "end_time"]] = [str(path), *edges + len(lead) / rate]

    def accuracy(source, name):
        corpus = gp.import_corpus(source, tmp_path / name)
        classes = (
            corpus.tokens().table("id, if(phone = 't', 't', vowel_place) AS c").set_index("id").c
        )
        space = corpus.tokens("split = 'train'").similarity_graph().eigenmap()
        train, test = space.coordinates, space.project(corpus.tokens("split != 'train'"))
        model = LinearDiscriminantAnalysis().fit(train[["dim1", "dim2"]], classes[train.id])
        return model.score(test[["dim1", "dim2"]], classes[test.id]), corpus

    (annotated, _), (detected, corpus) = accuracy(folder / "tokens.csv", "a"), accuracy(rows, "b")
    print(f"by sound: {annotated:.3f} with annotated landmarks, {detected:.3f} with detected")
    assert detected >= annotated - 0.02
    errors = (corpus.tokens().table("vot").vot - (marked.A - marked.AC)).abs()
    assert (errors[marked.split != "train"] <= 0.01).mean() >= 0.92
