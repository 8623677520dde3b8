import shlex

import pytest

from tests.aligning.spoken import spoken
from tests.helpers import write

pytest.importorskip("pocketsphinx")


def test_the_command_lists_what_failed_and_says_how_to_import(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    samples, text, _ = spoken("s01_02")
    write(tmp_path / "my corpus/ann/x.wav", samples)
    write(tmp_path / "my corpus/ann/x.txt", text)
    write(tmp_path / "my corpus/ann/y.lab", text)
    error, _, notes = run("align", "my corpus", "grids/new")
    assert error is None
    assert "Aligned 1 file.\n1 file failed:" in notes
    error, _, notes = run(*shlex.split(notes.partition("Next: graphphon ")[2]))
    assert error is None
    assert "9 word tokens" in notes
    assert "no audio" not in notes
