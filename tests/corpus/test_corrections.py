import parselmouth
import pytest
from parselmouth.praat import call

import graphphon as gp
from tests.helpers import column, state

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
