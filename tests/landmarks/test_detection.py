import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import graphphon as gp
from tests.helpers import column, imported, state, write
from tests.landmarks.sounds import SYLLABLE, bar, noise, vowel

STOPS = "phone.manner = 'stop' AND word_initial AND next.phone.is_vowel"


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


@pytest.mark.slow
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


def test_affricates_implosives_ejectives_and_stops_before_approximants_are_taken(tmp_path):
    words = ["t͡ʃ a", "ɓ a", "kʼ a", "p l", "t w", "ʔ a", "s a"]
    files = {}
    for number, word in enumerate(words):
        first, second = word.split()
        tiers = {"words": [(0.2, 0.6, "x")], "phones": [(0.2, 0.32, first), (0.32, 0.6, second)]}
        files |= {f"s/{number}.TextGrid": tiers, f"s/{number}.wav": (SYLLABLE + noise(2e-4)) / 2}
    corpus = imported(tmp_path, files)
    corpus.tokens().detect_landmarks()
    vots = column(corpus.tokens("word_initial"), "vot")
    # The sound is the same in all, so the label has not decided the sign.
    assert vots[:5] == pytest.approx([0.015] * 5, abs=0.005)
    assert vots[5:] == [None, None]


def test_closures_are_measured_and_run_on_voicing_is_told_of(tmp_path, caplog):
    def word(*phones):
        edges = [0.05, 0.2, 0.32, 0.6]
        return {
            "words": [(0.05, edges[len(phones)], "x")],
            "phones": list(zip(edges, edges[1:], phones, strict=False)),
        }

    sounds = {
        "run-on": (word("a", "b", "a"), bar(0.2, 0.3) + SYLLABLE),
        "silent": (word("a", "p", "a"), SYLLABLE),
        "unreleased": (word("a", "p"), 0),
    }
    files = {}
    for name, (tiers, samples) in sounds.items():
        audio = (vowel(0.05, 0.2) + samples + noise(2e-4)) / 2
        files |= {f"s/{name}.TextGrid": tiers, f"s/{name}.wav": audio}
    stops = imported(tmp_path, files).tokens("phone.manner = 'stop'")
    with caplog.at_level("INFO"):
        stops.detect_landmarks()
    assert column(stops, "is_released") == [True, True, False]
    assert column(stops, "voicing_runs_on") == [True, False, False]
    assert column(stops, "closure_voicing") == pytest.approx([1, 0, 0], abs=0.2)
    assert column(stops, "closure_duration") == pytest.approx([0.1, 0.1, None], abs=0.003)
    assert "In 1 with a positive VOT, voicing runs on" in caplog.text


def test_a_closure_ends_at_the_users_burst(study):
    stops = study.tokens(f"{STOPS} AND recording = 's01_01'")
    stops.detect_landmarks()
    rows = stops.table("closure_duration, AC - closure_start AS marked, AC.source").dropna()
    assert set(rows["AC.source"]) == {"annotated"}
    assert rows.closure_duration.tolist() == pytest.approx(rows.marked.tolist(), abs=1e-6)


def test_a_table_of_vots_shows_their_confidence_and_closures(run, unmarked):
    where = f"{STOPS} AND recording = 's01_01'"
    printed = run("measure", unmarked.path, "vot", "--where", where, "--select", "duration")[1]
    assert printed.splitlines()[0].endswith(
        "duration,vot,A.confidence,voicing_runs_on,closure_voicing,closure_duration,is_released"
    )


def test_stops_that_a_measure_detects_for_itself_get_their_closures(unmarked):
    stops = unmarked.tokens(f"{STOPS} AND recording = 's01_01'")
    stops.measure("moments", window="burst")
    assert column(stops, "is_released") == column(stops, "AC IS NOT NULL")


def test_a_released_stores_landmarks_change_only_when_asked_and_then_all(tmp_path, caplog):
    shutil.copytree(Path(__file__).parents[1] / "store" / "format1", tmp_path / "old")
    corpus = gp.open(tmp_path / "old" / "study.gp")
    detected = corpus.nodes("Landmark", "source = 'detected' AND kind = 'AC'")
    before = detected.table("token.id AS token, time")
    corpus.tokens("id IN $ids OR NOT next.phone.is_vowel", ids=before.token).measure("moments")
    assert detected.table("token.id AS token, time").equals(before)

    corpus.tokens("id = $id", id=int(before.token[0])).detect_landmarks()
    assert "The detector has changed" in caplog.text
    after = detected.table("token.id AS token, time")
    assert set(after.token) == set(before.token)
    assert not after.time.equals(before.time)
