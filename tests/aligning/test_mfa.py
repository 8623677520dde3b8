import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

import graphphon as gp
from graphphon.aligning.run import align
from graphphon.export.textgrid import textgrid_text
from tests.aligning.spoken import tiers_of
from tests.helpers import noise, write

# Stands in for MFA: an utterance's text becomes one word, from 0.1 to 0.4 s.
STAND_IN = """
import sys
from pathlib import Path
from graphphon.export.textgrid import textgrid_text

corpus, dictionary, model, out = sys.argv[-4:]
if (sys.argv[1], dictionary, model) != ("align", "words", "sounds"):
    sys.exit("Could not find a model named " + model)
for lab in Path(corpus).glob("*/*.lab"):
    word = lab.read_text("utf-8")
    if word != "hopeless" and lab.with_suffix(".wav").exists():
        phone = "spn" if word == "neu" else "ʃ"
        grid = Path(out, lab.parent.name, lab.stem + ".TextGrid")
        grid.parent.mkdir(parents=True, exist_ok=True)
        tiers = {"words": [(0.1, 0.4, word)], "phones": [(0.1, 0.4, phone)]}
        grid.write_text(textgrid_text(1, tiers), "utf-8")
"""


@pytest.mark.skipif(os.name == "nt", reason="the stand-in is a script")
def test_mfa_gets_each_utterance_and_its_times_are_put_back(tmp_path, monkeypatch):
    source, out = tmp_path / "in", tmp_path / "out"
    tiers = {"A": [(1, 2, "schön")], "B": [(0, 1, "neu")]}
    write(source / "x.TextGrid", textgrid_text(2, tiers))
    write(source / "y.lab", "hopeless")
    for name in ("x.wav", "y.wav"):
        write(source / name, noise(2))
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(gp.GraphphonError, match="no command `mfa`"):
        align(source, out, mfa=("sounds", "words"))

    write(tmp_path / "mfa", f"#!{sys.executable}{STAND_IN}").chmod(0o755)
    summary = align(source, out, mfa=("sounds", "words"))
    found = tiers_of(out / "x.TextGrid")
    assert (found["A - words"], found["A - phones"]) == ([(1.1, 1.4, "schön")], [(1.1, 1.4, "ʃ")])
    assert (summary.unknown_words, list(summary.failed)) == ({"neu": 1}, [str(source / "y.lab")])
    with pytest.raises(gp.GraphphonError, match=r"status 1.\nCould not find a model named other"):
        align(source, out, mfa=("other", "words"))


@pytest.mark.skipif(
    not os.environ.get("GRAPHPHON_TEST_MFA"),
    reason="takes half a minute: set GRAPHPHON_TEST_MFA=1, with `mfa` on the PATH",
)
def test_the_real_mfa_aligns_with_a_tiny_model(real_data, tmp_path, monkeypatch):
    monkeypatch.setenv("MFA_ROOT_DIR", str(tmp_path / "mfa"))
    monkeypatch.chdir(tmp_path)
    grids, entries = sorted(real_data.glob("an4/f[abc]*/*.TextGrid")), set()
    for grid in grids:
        words, phones = tiers_of(grid).values()
        lab = tmp_path / "in" / grid.parent.name / f"{grid.stem}.lab"
        write(lab, " ".join(word for _, _, word in words))
        shutil.copy(grid.with_suffix(".flac"), lab.parent)
        for start, end, word in words:
            entries.add(f"{word}\t{' '.join(p for at, _, p in phones if start <= at < end)}")
    write(tmp_path / "words.dict", "\n".join(sorted(entries)))
    write(tmp_path / "tiny.yaml", "training:\n- monophone: {num_iterations: 12, subset: 0}")
    command = "mfa train in words.dict tiny.zip --config_path tiny.yaml --num_jobs 1 --no_use_mp"
    subprocess.run(command.split(), check=True, capture_output=True)

    assert not align("in", "out", mfa=("tiny.zip", "words.dict")).failed
    errors = []
    for grid in grids:
        found = tiers_of(tmp_path / "out" / grid.parent.name / grid.name)["words"]
        expected = tiers_of(grid)["words"]
        assert [row[2] for row in found] == [row[2] for row in expected]
        errors += [abs(own[0] - row[0]) for own, row in zip(found, expected, strict=True)]
    assert np.median(errors) < 0.1
