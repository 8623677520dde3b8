import shutil

import parselmouth
import pytest
from parselmouth.praat import call

import graphphon as gp
from tests.helpers import column, imported, noise, state

STOPS = "phone.manner = 'stop' AND word_initial AND recording = 's01_01'"
AC, A = 4, 5  # tiers


@pytest.fixture(params=["detected", "annotated"])
def stops(request, study, unmarked, tmp_path):
    stops = (unmarked if request.param == "detected" else study).tokens(STOPS)
    stops.detect_landmarks()
    stops.export(tmp_path / "grids", "textgrid")
    return stops


def in_praat(folder, *commands):
    grid = parselmouth.read(str(folder / "grids" / "s01_01.TextGrid"))
    for command in commands:
        call(grid, *command)
    grid.save(str(folder / "grids" / "s01_01.TextGrid"))
    return folder / "grids"


def test_a_moved_point_wins_and_only_what_hangs_on_it_is_dropped(run, stops, tmp_path):
    stops.measure("excitation")
    stops.measure("moments", window="whole")
    before = column(stops, "AC")
    moved = before[1] - 0.012
    folder = in_praat(tmp_path, ("Remove point", AC, 2), ("Insert point", AC, moved, ""))
    assert run("landmarks", stops.corpus.path, "--from", folder)[0] is None
    assert column(stops, "AC") == pytest.approx([before[0], moved, *before[2:]])
    assert column(stops, "excitation IS NULL")[:3] == [False, True, False]
    assert None not in column(stops, "centroid")

    files = state(stops.corpus.path)
    stops.corpus.correct_landmarks(folder)
    assert state(stops.corpus.path) == files
    stops.detect_landmarks()
    assert column(stops, "AC")[1] == pytest.approx(moved)


def test_the_closure_and_the_vowel_peak_follow_a_correction_at_once(stops, tmp_path, caplog):
    before = stops.table("AC, V, closure_duration")
    place = int(before.closure_duration[1:].first_valid_index())
    moved = before.AC[place] - 0.012
    edits = ("Remove point", AC, place + 1), ("Insert point", AC, moved, "")
    stops.corpus.correct_landmarks(in_praat(tmp_path, *edits, ("Remove point", AC, place)))
    after = stops.table("V, closure_duration, is_released")
    assert after.is_released[[place - 1, place]].tolist() == [False, True]
    assert after.closure_duration[place] == pytest.approx(before.closure_duration[place] - 0.012)
    assert after.V[place] == pytest.approx(before.V[place])
    assert "Dropped" not in caplog.text


def test_a_removed_point_stays_removed(stops, tmp_path):
    stops.corpus.correct_landmarks(in_praat(tmp_path, ("Remove point", A, 1)))
    stops.measure("landmarks")
    assert [vot is None for vot in column(stops, "vot")[:2]] == [True, False]


def test_an_older_export_does_not_undo_a_correction(stops, tmp_path):
    stops.export(tmp_path / "older", "textgrid")
    stops.corpus.correct_landmarks(in_praat(tmp_path, ("Remove point", A, 1)))
    stops.corpus.correct_landmarks(tmp_path / "older")
    assert column(stops, "A")[0] is None


def test_what_cannot_be_understood_changes_nothing(stops, tmp_path):
    files = state(stops.corpus.path)
    folder = in_praat(tmp_path, ("Insert point", AC, column(stops, "AC")[0] + 0.004, "AC"))
    with pytest.raises(gp.InputError, match="a token's second"):
        stops.corpus.correct_landmarks(folder)
    with pytest.raises(gp.InputError, match="did not write it"):
        stops.corpus.correct_landmarks(stops.corpus.path.parent / "corpus")
    with pytest.raises(gp.InputError, match="landmarks STORE --from"):
        gp.import_corpus(folder, stops.corpus.path)
    assert state(stops.corpus.path) == files


def move(folder, number, time):
    grid = parselmouth.read(str(folder / "s01_01.TextGrid"))
    call(grid, "Remove point", A, number)
    call(grid, "Insert point", A, time, "")
    grid.save(str(folder / "s01_01.TextGrid"))
    return folder


@pytest.mark.parametrize("later", [0.02, 0])
def test_an_edited_older_export_brings_only_what_is_new(stops, tmp_path, caplog, later):
    corpus, (first, second, *_) = stops.corpus, column(stops, "A")
    corpus.correct_landmarks(move(tmp_path / "grids", 1, first + 0.01))
    stops.export(tmp_path / "later", "textgrid")
    corpus.correct_landmarks(move(tmp_path / "later", 1, first + later))
    corpus.correct_landmarks(move(tmp_path / "grids", 2, second + 0.005))
    assert column(stops, "A")[:2] == pytest.approx([first + later, second + 0.005])
    assert "Kept the later correction of 1 landmark" in caplog.text


def test_moving_a_point_back_counts_but_a_colleagues_copy_undoes_nothing(stops, tmp_path):
    corpus, (first, second, *_) = stops.corpus, column(stops, "A")
    shutil.copytree(tmp_path / "grids", tmp_path / "copy")
    corpus.correct_landmarks(move(tmp_path / "grids", 1, first + 0.01))
    corpus.correct_landmarks(move(tmp_path / "copy", 2, second + 0.01))
    assert column(stops, "A")[:2] == pytest.approx([first + 0.01, second + 0.01])
    corpus.correct_landmarks(move((tmp_path / "grids").rename(tmp_path / "done"), 1, first))
    assert column(stops, "A")[:2] == pytest.approx([first, second + 0.01])


def test_a_correction_follows_its_token_and_so_does_its_export(stops, tmp_path):
    corpus, (first, second, *_) = stops.corpus, column(stops, "A")
    corpus.correct_landmarks(move(tmp_path / "grids", 1, first + 0.01))
    grid = corpus.path.parent / "corpus/s01/s01_01.TextGrid"
    for start in column(stops, "start_time")[:2]:
        grid.write_text(grid.read_text().replace(repr(start), repr(round(start + 0.001, 4))))
    gp.import_corpus(grid.parents[1], corpus.path)
    corpus.correct_landmarks(move(tmp_path / "grids", 2, second + 0.01))
    assert column(stops, "A")[:2] == pytest.approx([first + 0.01, second + 0.01])


def test_a_tables_landmarks_can_be_corrected_and_its_vot_follows(tmp_path):
    rows = "talker,audio,start_time,end_time,AC,A,vot\na,s01_01.wav,0.1,0.2,0.14,0.2,0.061\n"
    rows += "a,s01_01.wav,0.5,0.6,0.54,0.6,0.062\n"
    corpus = imported(tmp_path, {"t.csv": rows, "s01_01.wav": noise()}, "t.csv")
    corpus.tokens().export(tmp_path / "grids", "textgrid")
    grid = tmp_path / "grids" / "s01_01.TextGrid"
    grid.write_text(grid.read_text().replace("number = 0.2\n", "number = 0.22\n"))
    corpus.correct_landmarks(tmp_path / "grids")
    assert column(corpus.tokens(), "vot") == [0.08, 0.062]


def test_a_round_of_corrections_goes_through_when_nothing_is_doubtful(study, tmp_path, caplog, run):
    study.tokens("vot > 9").export(tmp_path / "grids", "textgrid")
    study.correct_landmarks(tmp_path / "grids")
    assert "the folder is empty" in caplog.text
    options = "--format", "textgrid", "--where", "vot > 9"
    assert "no Token matches" in run("export", study.path, tmp_path / "none", *options)[0]
