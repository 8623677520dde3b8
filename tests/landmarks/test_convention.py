import numpy as np
import pandas as pd
import pytest

from graphphon.landmarks.convention import adjusted, learn_convention


def stops(seed, count=50):
    """Return detected stops, a third of them prevoiced, and marks that differ only by chance."""
    rng = np.random.default_rng(seed)
    burst = np.arange(count, dtype=float)
    onset = burst + rng.uniform(0.008, 0.1, count)
    voicing = np.where(np.arange(count) % 3, onset, burst - rng.uniform(0.04, 0.15, count))
    found = pd.DataFrame({"burst": burst, "voicing": voicing, "vowel_onset": onset})
    return found, found[["burst", "voicing"]] + rng.normal(0, 0.0015, (count, 2))


def vot(rows):
    return rows.voicing - rows.burst


@pytest.mark.parametrize(("shift", "slope"), [(0.006, 0), (-0.004, 0), (0, 0.15), (0.003, 0.1)])
def test_fifty_marks_remove_a_difference_in_convention_despite_slips(shift, slope):
    found, marked = stops(0)
    marked["voicing"] += shift + slope * vot(found)
    marked.loc[[1, 20, 40], "voicing"] += 0.05
    lesson = learn_convention(found, marked)
    assert lesson.after.median < lesson.before.median / 2

    others, _ = stops(1)
    difference = shift + slope * vot(others)
    left = vot(others) + difference - vot(adjusted(others, lesson.convention))
    assert left.abs().mean() < difference.abs().mean() / 5


def test_marks_that_differ_only_by_chance_teach_nothing():
    assert not any(learn_convention(*stops(seed)).convention for seed in range(8))


def test_bursts_alone_can_be_learned_from():
    found, marked = stops(0)
    marked = marked.assign(burst=marked.burst - 0.004, voicing=np.nan)
    moved = adjusted(found, learn_convention(found, marked).convention)
    assert (moved.burst - found.burst).to_numpy() == pytest.approx(-0.004, abs=0.001)
    assert moved.voicing.equals(found.voicing)


def test_a_convention_changes_no_sign_and_makes_up_no_landmark():
    found, _ = stops(0)
    found.loc[1, ["voicing", "vowel_onset"]] = np.nan
    found.loc[2] = np.nan
    far = {"vowel_onset": {"shift": -0.05, "slope": 0}, "prevoicing": {"shift": 0.1, "slope": 0}}
    moved = adjusted(found, far)
    assert np.sign(vot(moved)).equals(np.sign(vot(found)))
    assert moved.isna().equals(found.isna())
