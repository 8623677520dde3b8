from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

REAL = {
    "1-tour": "timit-sample",
    "2-lexical-alignments": "an4",
    "3-stop-eigenmap": "l2t-stops/wav-stops",
    "4-exemplar-memory": "timit-sample",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("lessons")


@pytest.mark.parametrize("is_real", [False, True], ids=["demo", "real"])
@pytest.mark.parametrize("name", REAL)
def test_a_lesson_runs_and_draws(name, is_real, request, folder, tmp_path, monkeypatch):
    data = request.getfixturevalue("real_data") / REAL[name] if is_real else ""
    monkeypatch.setenv("GRAPHPHON_DATA", str(data))
    lesson = nbformat.read(Path(__file__).parents[1] / "notebooks" / f"{name}.ipynb", 4)
    NotebookClient(lesson).execute(cwd=tmp_path if is_real else folder)
    shown = [output.get("data", {}) for cell in lesson.cells for output in cell.get("outputs", [])]
    assert sum("image/png" in data for data in shown) >= 3
    assert any("gp-row" in data.get("text/html", "") for data in shown)
