"""A path has one meaning."""

import numpy as np
import pandas as pd
import pytest

import graphphon as gp
from graphphon.store import algorithms
from tests.helpers import column


@pytest.fixture
def vowels(study):
    vowels = study.tokens("phone.is_vowel AND talker <= 's02'")
    vowels.measure("intensity", floor=100)
    return vowels


def test_other_settings_hide_the_earlier_ones_say_so_and_lose_nothing(vowels, caplog):
    first, second = vowels.where("talker = 's01'"), vowels.where("talker = 's02'")
    midpoints = column(second, "intensity")
    first.measure("intensity", at=0.2, floor=100)
    assert "Only the latest settings show in intensity" in caplog.text
    caplog.clear()
    assert set(column(gp.open(vowels.corpus.path).tokens("talker = 's02'"), "intensity")) == {None}
    assert "Only the latest settings" in caplog.text
    assert vowels.measure("intensity", floor=100).computed == 0
    assert column(second, "intensity") == midpoints


def test_tuning_may_differ_by_token_and_each_shows_its_latest(vowels):
    first, second = vowels.where("talker = 's01'"), vowels.where("talker = 's02'")
    first.measure("intensity", floor=80)
    second.measure("intensity", floor=100)
    assert vowels.table("talker, intensity_floor, count(intensity) > 0").to_numpy().tolist() == [
        ["s01", 80, True],
        ["s02", 100, True],
    ]


def test_selections_that_differ_in_one_value_of_many_are_kept_apart(vowels):
    ids = vowels.ids()
    for left_out in (40, 41):
        chosen = vowels.where("id IN $ids", ids=np.delete(ids, left_out))
        chosen.normalize("intensity")
        assert column(vowels, "intensity_z").index(None) == left_out


@pytest.mark.parametrize("condition", ["NOT excluded", "NOT excluded AND abs(intensity_z) < 1.5"])
def test_normalising_again_after_exclusions_gives_the_new_values(vowels, condition):
    vowels.normalize("intensity")
    for seed in (1, 2):
        vowels.sample(5, by="talker", seed=seed).save("excluded")
        if seed == 2:
            assert set(column(vowels, "intensity_z")) == {None}
            vowels.normalize("intensity")
        rows = vowels.where(condition).table("id, talker, intensity").set_index("id")
        vowels.where(condition).normalize("intensity")
        own = rows.groupby("talker").intensity
        right = (rows.intensity - own.transform("mean")) / own.transform("std")
        found = vowels.table("id, intensity_z").set_index("id").intensity_z
        pd.testing.assert_series_equal(found.dropna(), right, check_names=False, atol=1e-8)


def test_a_measure_cannot_replace_what_it_reads(vowels):
    with pytest.raises(gp.AnalysisError, match="would replace intensity"):
        vowels.measure("intensity", at="start_time + intensity / 5000", floor=100)


def test_an_earlier_algorithms_values_are_named_and_then_replaced(vowels, monkeypatch, caplog, run):
    version = algorithms.current_algorithm("intensity")
    monkeypatch.setitem(algorithms._RAISED, "intensity", version + 1)
    assert None not in column(vowels, "intensity")
    assert f"earlier algorithm (version {version})" in caplog.text
    assert "an earlier algorithm" in run("info", vowels.corpus.path)[1]

    first = vowels.where("talker = 's01'")
    assert first.measure("intensity", floor=100).computed == len(first)
    assert set(column(vowels.where("talker = 's02'"), "intensity")) == {None}
    vowels.measure("intensity", floor=100)
    assert [found["algorithm"] for found in vowels.corpus.info()["measures"]] == [version + 1]


def test_an_exported_store_keeps_values_whose_neighbours_it_lacks(vowels, tmp_path):
    vowels.measure("moments", window=("start_time", "next.end_time"))
    vowels.normalize("intensity")
    few = vowels.where("phone = 'IY'")
    few.export(tmp_path / "few.gp", "store")
    excerpt = gp.open(tmp_path / "few.gp")
    assert (
        excerpt.tokens().table("centroid, intensity_z").equals(few.table("centroid, intensity_z"))
    )
    assert excerpt.check()


def test_internals_are_not_offered(vowels):
    assert not {"rows", "query", "as_tokens", "empty_error"} & set(dir(vowels))


def test_a_look_at_other_settings_costs_no_normalised_value(vowels):
    vowels.normalize("intensity")
    scores = column(vowels, "intensity_z")
    vowels.where("phone = 'IY'").measure("intensity", at=0.2, floor=100)
    assert set(column(vowels, "intensity_z")) == {None}
    vowels.measure("intensity", floor=100)
    assert column(vowels, "intensity_z") == scores


def test_normalising_in_an_exported_store_is_among_its_own_tokens(vowels, tmp_path):
    vowels.normalize("intensity")
    vowels.where("phone = 'IY'").export(tmp_path / "few.gp", "store")
    few = gp.open(tmp_path / "few.gp").tokens("phone.is_vowel AND talker <= 's02'")
    assert "in study.gp" in few.corpus.provenance("intensity_z").selection
    few.normalize("intensity")
    assert np.mean(column(few, "intensity_z")) == pytest.approx(0, abs=1e-8)


def test_an_edited_function_leaves_none_of_its_earlier_values(vowels):
    vowels.measure(lambda samples, rate: {"h1": 1, "h2": 2}, name="harmonics")
    vowels.measure(lambda samples, rate: {"h1": 3}, name="harmonics")
    assert "h2" not in vowels.corpus.info()["properties"]["Token"]
