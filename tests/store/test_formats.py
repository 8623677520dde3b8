"""What a release has stored opens whole. `format1/` is never made again."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import graphphon as gp
from graphphon.provenance.old_selections import recovered_selection
from graphphon.query.nodes import NodeSet
from tests.helpers import column, state

FORMAT_1 = Path(__file__).parent / "format1"
EXPECTED = json.loads((FORMAT_1 / "expected.json").read_text("utf-8"))


@pytest.fixture
def old(tmp_path):
    shutil.copytree(FORMAT_1, tmp_path / "copy")
    return gp.open(tmp_path / "copy" / "study.gp")


def check_whole(corpus):
    assert corpus.check()
    for node, columns in EXPECTED["nodes"].items():
        rows = corpus.nodes(node).arrow(*(f'"{name}" AS "{name}"' for name in columns))
        assert rows.to_pydict() == columns, node
    assert not any(result["stale"] for result in corpus.info()["results"].values())


def test_a_store_of_format_1_is_read_whole_without_a_write(old):
    files = state(old.path)
    check_whole(old)
    assert "0.1.0" in old.provenance("stops").methods
    assert state(old.path) == files


def test_it_is_whole_after_its_upgrade_and_after_a_return_to_before_that(old):
    commit = old.info()["commit"]
    for _ in range(2):
        old.annotate("Talker", pd.DataFrame({"talker": ["s01"], "shoe_size": [40]}))
        assert "Upgraded the store to format 2" in old.history().changes.iloc[-1]
        check_whole(old)
        old.revert(commit)
        check_whole(old)
    old.revert(1)
    assert old.check()


def test_its_models_give_what_they_gave(old):
    stops, close = old.tokens("chosen"), {"rel": 1e-3, "abs": 1e-5}
    assert old.space("stops").project(stops).dim1.tolist() == pytest.approx(
        EXPECTED["dim1"], **close
    )
    heights = old.memory("voicing").perceive(stops).heights[:, 1]
    assert heights.tolist() == pytest.approx(EXPECTED["heights"], **close)
    assert stops.measure("excitation").computed == 0
    assert not old.space("stops").is_stale and not old.memory("voicing").is_stale


def test_it_takes_imports_and_its_results_follow_them(old):
    source, first = old.path.parent / "corpus", old.tokens("chosen AND talker = 's01'")
    shutil.copytree(source / "s02", source / "s03")
    (source / "s03/s02_01.TextGrid").rename(source / "s03/s03_01.TextGrid")
    (source / "s03/s02_01.flac").rename(source / "s03/s03_01.flac")
    gp.import_corpus(source, old.path)
    assert old.check() and len(old.nodes("Talker")) == 3
    assert set(column(first, "excitation IS NULL")) == {False}

    shutil.copy(source / "s02/s02_01.flac", source / "s01/s01_01.flac")
    assert set(column(first, "excitation IS NULL")) == {True}
    assert old.info()["results"]["stops"]["stale"]


@pytest.mark.parametrize(
    ("text", "is_recovered"),
    [
        ("(word_initial) AND (talker = $t with $t = 's01')", True),
        ("(talker IN $t AND word_initial = $w with $t = ['s01'], $w = True)", True),
        ("(id IN $ids with $ids = [1, 2, 3, 4, 5, 6, ...])", False),
        ("(a_property_that_is_gone)", False),
    ],
)
def test_its_selections_are_recovered_where_their_text_is_whole(study, text, is_recovered):
    ids = study.tokens("word_initial AND talker = 's01'").ids()
    nodes, is_same = recovered_selection(NodeSet.all(study.database), text, ids, 0)
    assert is_same and nodes.ids().tolist() == ids.tolist()
    assert ("talker" in str(nodes)) == is_recovered


def test_a_result_whose_selection_had_changed_is_out_of_date(old):
    path = old.path / "manifest.json"
    manifest = json.loads(path.read_text("utf-8"))
    for parameters in (manifest["results"]["stops"], *manifest["sides"]):
        for key in parameters["parameters"].keys() & {"selection", "among"}:
            parameters["parameters"][key] += " AND (talker = 's01')"
    path.write_text(json.dumps(manifest), "utf-8")
    (scores,) = (side for side in manifest["sides"] if side["name"] == "normalized")
    for _ in ("before the upgrade", "after it"):
        assert old.info()["results"]["stops"]["stale"]
        counts = old.tokens().table("talker", f"count({next(iter(scores['columns']))}) > 0")
        assert counts.to_numpy().tolist() == [["s01", True], ["s02", False]]
        old.tokens().save("everything")
