import pandas as pd
import pytest

import graphphon as gp
from tests.helpers import column, noise, spoken, write


@pytest.fixture
def corpus(tmp_path):
    write(tmp_path / "main/ann/one.TextGrid", spoken("tea:T,IY1"))
    write(tmp_path / "main/ann/two.TextGrid", spoken("key:K,IY1"))
    write(tmp_path / "pilot/bob/three.TextGrid", spoken("sea:S,IY1"))
    for name in ("x", "y"):
        write(tmp_path / f"{name}.wav", noise())
    write(tmp_path / "t.csv", "talker,audio,word\ncat,x.wav,pea\ncat,y.wav,bee")
    for source in ("main", "pilot", "t.csv"):
        corpus = gp.import_corpus(tmp_path / source, tmp_path / "s.gp")
    return corpus


def test_recordings_and_sources_are_removed_by_name_until_imported_again(corpus, run, tmp_path):
    error, _, notes = run("remove", corpus.path, "two", "pilot", "y")
    assert error is None
    assert "Removed 3 recordings and 5 tokens. To undo this: graphphon revert" in notes
    assert column(corpus.nodes("Word"), "text") == ["tea", "pea"]
    assert column(corpus.nodes("Talker"), "name") == ["ann", "cat"]
    assert len(gp.import_corpus(tmp_path / "t.csv", corpus.path).tokens()) == 4

    corpus.remove(tmp_path / "t.csv", tmp_path / "main")
    assert not any(corpus.info()["nodes"].values())
    assert corpus.check()


def test_removing_stops_at_a_wrong_name_or_a_users_work(corpus, caplog):
    with pytest.raises(gp.InputError, match="Did you mean three"):
        corpus.remove("thre")
    corpus.annotate("Talker", pd.DataFrame({"talker": ["bob"], "age": [70]}))
    with pytest.raises(gp.StoreError, match="Talker bob: age"):
        corpus.remove("three")
    corpus.remove("three", replace=True)
    assert "Dropped your own work on 1 node (Talker bob: age). To undo" in caplog.text
    assert "Dropped your own work" in corpus.history()["changes"].iloc[-1]
    assert "bob" not in column(corpus.nodes("Talker"), "name")


def test_talkers_told_apart_by_file_are_annotated_by_file_and_name(tmp_path):
    tiers = {f"{who} - words": [(0.0, 1.0, "tea")] for who in ("Speaker1", "Speaker2")}
    for name in ("int1", "int2"):
        write(tmp_path / f"c/{name}.TextGrid", tiers)
    corpus = gp.import_corpus(tmp_path / "c", tmp_path / "s.gp", talker="file")
    ages = "recording,talker,age\nint1,Speaker1,20\nint2,Speaker1,70"
    corpus.annotate("Talker", write(tmp_path / "ages.csv", ages))
    assert column(corpus.nodes("Talker"), "age") == [20, None, 70, None]
