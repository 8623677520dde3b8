import os
import shutil

import numpy as np
import pandas as pd
import pytest
import soundfile

import graphphon as gp
from tests.helpers import PHONES, TIERS, column, imported, noise, write

STOPS = "phone IN ('T', 'K') AND word_initial AND talker <= 's03'"


@pytest.fixture
def modelled(study):
    study.tokens(STOPS).similarity_graph(method="poster").eigenmap().save("space")
    study.tokens(STOPS).exemplar_memory(["talker.gender"], parameters=[]).save("memory")
    return study


def stale(corpus):
    return {name for name, result in corpus.info()["results"].items() if result["stale"]}


def silence_a_sample(path):
    samples, rate = soundfile.read(path, dtype="int16")
    samples[len(samples) // 3] += 1
    soundfile.write(path, samples, rate)


def test_changed_audio_is_announced_and_then_measured_again(modelled, caplog):
    silence_a_sample(modelled.path.parent / "corpus/s01/s01_01.wav")
    corpus = gp.open(modelled.path)
    corpus.tokens().table("space.dim1")
    assert "s01_01.wav has changed" in caplog.text
    assert "audio is changed for 1 recording" in str(corpus.check())
    stops = corpus.tokens(STOPS)
    assert stops.measure("excitation").computed == len(stops.where("recording = 's01_01'"))
    assert stale(corpus) == {"space", "memory"} and corpus.check()
    corpus.space("space").save("space")
    assert "space" in stale(corpus)


def test_a_copy_with_new_dates_is_not_a_change(modelled, tmp_path):
    shutil.copytree(modelled.path.parent, tmp_path / "copy", copy_function=shutil.copyfile)
    copy = gp.open(tmp_path / "copy" / "study.gp")
    assert copy.check()
    assert copy.tokens(STOPS).measure("excitation").computed == 0
    assert not stale(copy)


def long_recordings(names):
    files = {}
    for name in names:
        files[f"a/{name}.wav"] = noise(80)
        files[f"a/{name}.TextGrid"] = TIERS
    return files


def test_a_small_edit_of_a_long_file_is_told_from_a_copy(tmp_path):
    corpus = imported(tmp_path, long_recordings("xyz"))
    silence_a_sample(corpus.path.parent / "corpus/a/x.wav")
    assert not corpus.check()
    corpus.tokens().measure("intensity")
    for path in corpus.path.parent.rglob("*.wav"):
        os.utime(path, (1, 1))
    assert corpus.check()


def test_moved_and_renamed_audio_is_relinked_by_what_it_holds(run, modelled, tmp_path):
    (modelled.path.parent / "corpus").rename(moved := tmp_path / "elsewhere")
    (moved / "s01/s01_01.wav").rename(moved / "renamed.wav")
    shutil.copy(moved / "s02/s02_01.wav", moved / "s01/s01_01.wav")
    assert "audio is missing" in run("check", modelled.path)[0]
    assert run("relink", modelled.path, moved)[0] is None
    assert column(modelled.nodes("Recording"), "audio")[0].endswith("renamed.wav")
    assert modelled.check() and not stale(modelled)


def test_a_measure_goes_when_a_neighbour_in_its_window_moves(tmp_path):
    corpus = imported(tmp_path, {"a/x.TextGrid": TIERS, "a/x.wav": noise()})
    k = corpus.tokens("phone IN ('K', 'IH')")
    k.measure("moments", window=("start_time", "next.end_time"))
    k.measure("intensity", floor=100)
    phones = [*PHONES[:2], (0.3, 0.42, "AE1"), (0.42, 0.5, "T"), *PHONES[4:]]
    write(corpus.path.parent / "corpus/a/x.TextGrid", TIERS | {"phones": phones})
    gp.import_corpus(corpus.path.parent / "corpus", corpus.path)
    assert k.table("centroid, intensity").notna().to_numpy().tolist() == [
        [False, True],
        [True, True],
    ]


def test_a_changed_label_outdates_only_the_models_that_use_it(modelled):
    modelled.annotate("Talker", pd.DataFrame({"talker": ["s01"], "age": [30]}))
    assert not stale(modelled)
    modelled.annotate("Talker", pd.DataFrame({"talker": ["s01"], "gender": ["X"]}), replace=True)
    assert stale(modelled) == {"memory"}


def test_a_model_saved_after_its_tokens_changed_is_out_of_date(study):
    stops = study.tokens(STOPS)
    models = stops.similarity_graph().eigenmap(), stops.exemplar_memory(["phone"], parameters=[])
    grid, burst = study.path.parent / "corpus/s01/s01_01.TextGrid", column(stops, "AC")[0]
    grid.write_text(grid.read_text().replace(repr(burst), repr(float(np.round(burst - 0.004, 4)))))
    gp.import_corpus(study.path.parent / "corpus", study.path)
    stops.measure("excitation")
    for model, name in zip(models, ("space", "memory"), strict=True):
        model.save(name)
    assert stale(study) == {"space", "memory"}


def cohorts(corpus, **by_talker):
    table = pd.DataFrame(by_talker.items(), columns=["talker", "cohort"])
    corpus.annotate("Talker", table, replace=True)


def test_a_model_is_out_of_date_while_a_member_is_gone_and_no_longer(study):
    cohorts(study, s01="in", s02="in", s03="in")
    space = study.tokens(STOPS).where("talker.cohort = $c", c="in").similarity_graph().eigenmap()
    space.save("space")
    cohorts(study, s03="out")
    assert stale(gp.open(study.path)) == {"space"} and space.is_stale
    assert "out of date" in str(study.check())
    cohorts(study, s03="in", s04="in")
    assert not stale(study) and not space.is_stale
    study.remove_property("Talker", "cohort")
    assert stale(study) == {"space"}


def test_a_neighbours_label_and_a_subset_count_and_a_namesake_does_not(study):
    study.tokens(STOPS).save("chosen")
    study.tokens("chosen").exemplar_memory(["next.phone.height"], parameters=[]).save("memory")
    study.annotate("Word", pd.DataFrame({"word": ["tea"], "height": [3]}))
    study.remove_property("Word", "height")
    assert not stale(study)
    study.annotate("Phone", pd.DataFrame({"phone": ["IY"], "height": ["low"]}))
    assert stale(study) == {"memory"}
    study.remove_property("Phone", "height")
    assert not stale(study)
    study.tokens(STOPS).where("talker != 's01'").save("chosen")
    assert stale(study) == {"memory"}


def test_a_model_that_is_selected_by_its_own_coordinates_is_not_out_of_date(modelled):
    middle = modelled.tokens(STOPS).table("quantile_cont(space.dim1, 0.9) AS q").q[0]
    modelled.tokens(STOPS).where("space.dim1 < $q", q=middle).similarity_graph().eigenmap().save(
        "space"
    )
    assert not stale(modelled)


def test_a_projected_token_loses_its_place_when_it_changes_and_the_space_stands(study):
    space, others = (
        study.tokens(STOPS).similarity_graph(method="poster").eigenmap(),
        "talker = 's04'",
    )
    new = study.tokens(f"phone = 'T' AND word_initial AND {others}")
    space.save("space", projected=space.project(new))
    silence_a_sample(study.path.parent / "corpus/s04/s04_01.wav")
    rows = new.table("recording, space.dim1 IS NULL AS is_gone")
    assert rows.is_gone.any() and rows.is_gone[rows.recording == "s04_01"].all()
    assert len(study.space("space").projected) == (~rows.is_gone).sum()
    assert not stale(study)


def test_values_are_null_while_their_audio_differs_in_every_kind_of_query(unmarked):
    stops = unmarked.tokens("phone = 'T' AND word_initial AND recording = 's01_01'")
    stops.measure("moments")
    values, path = stops.table("centroid, vot"), unmarked.path.parent / "corpus/s01/s01_01.wav"
    original = path.read_bytes()
    silence_a_sample(path)
    assert stops.table("centroid, vot").isna().all(axis=None)
    assert unmarked.sql("SELECT count(centroid) FROM Token").iloc[0, 0] == 0
    assert unmarked.nodes("Landmark").table("count(time)").iloc[0, 0] == 0
    unmarked.compact()
    path.write_bytes(original)
    assert stops.table("centroid, vot").equals(values)


def test_an_edit_that_keeps_a_long_files_size_is_noticed_even_if_all_files_had_one(tmp_path):
    corpus = imported(tmp_path, long_recordings("xy"))
    corpus.tokens().measure("intensity", floor=100)
    for path in corpus.path.parent.rglob("*.wav"):
        silence_a_sample(path)
    assert set(column(corpus.tokens(), "intensity")) == {None}
    assert corpus.tokens().measure("intensity", floor=100).computed == 10

    date = path.stat()
    silence_a_sample(path)
    os.utime(path, ns=(date.st_atime_ns, date.st_mtime_ns))
    assert "audio is changed" in str(corpus.check())


def test_nothing_is_asked_again_while_the_files_are_the_same(modelled, monkeypatch):
    modelled.tokens(STOPS).measure("moments")
    modelled.tokens(STOPS).normalize("centroid")
    modelled.annotate("Word", pd.DataFrame({"word": ["tea"], "is_drink": [True]}))
    monkeypatch.delattr("graphphon.provenance.reading.read")
    corpus = gp.open(modelled.path)
    assert corpus.tokens(STOPS).table("centroid_z, space.dim1").notna().all(axis=None)
    assert not stale(corpus)
