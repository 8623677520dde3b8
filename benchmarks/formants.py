"""Formants against Hillenbrand's measurements, and beside fasttrackpy.

The settings were chosen on every other talker, in order of name. The rest are held out.
It needs GRAPHPHON_TEST_DATA to name the folder that holds `hillenbrand`.
"""

import os
import time
from pathlib import Path

import numpy as np
import pandas as pd

import graphphon as gp
from benchmarks.timing import compare, report

GROSS = 0.2


def errors_of(tokens, found):
    """Return the share of tokens with F1 or F2 off by a fifth, and the mean error of F2 in Hz."""
    marked = tokens[["marked_F1_50", "marked_F2_50"]].to_numpy(float)
    distances = np.abs(np.asarray(found, float) - marked)
    is_gross = np.isfinite(marked) & ~(distances <= GROSS * marked)  # no value is an error too
    return is_gross.any(axis=1).mean(), np.nanmean(distances[:, 1])


def report_errors(what, tokens, found, target=""):
    gross, f2 = errors_of(tokens, found)
    report(f"{what}: gross errors, mean F2 error", f"{gross:.2%}, {f2:.1f} Hz", target)


def measured(tokens, store, **options):
    """Return F1 and F2 at each midpoint, and the seconds that importing and measuring took."""
    start = time.perf_counter()
    vowels = gp.import_corpus(tokens, store).tokens()
    vowels.measure("formants", **options)
    found = vowels.table("item, F1, F2").set_index("item").loc[tokens["item"]]
    return found.to_numpy(), time.perf_counter() - start


def fasttrackpy_midpoints(tokens):
    """Its defaults, on each vowel with the 25 ms on each side that its first frame needs."""
    from fasttrackpy import process_audio_file

    found = []
    for row in tokens.itertuples():
        span = {"xmin": max(row.start_time - 0.025, 0), "xmax": row.end_time + 0.025}
        winner = process_audio_file(row.audio, **span).winner
        middle = (row.start_time + row.end_time) / 2 - span["xmin"]
        found.append(winner.smoothed_formants[:2, np.abs(winner.time_domain - middle).argmin()])
    return np.array(found)


def run(seed, scratch):
    if not (data := os.environ.get("GRAPHPHON_TEST_DATA")):
        return
    folder = Path(data) / "hillenbrand"
    tokens = pd.read_csv(folder / "tokens.csv")
    tokens["audio"] = [str(folder / name) for name in tokens["audio"]]
    is_held_out = tokens["talker"].isin(sorted(set(tokens["talker"]))[1::2]).to_numpy()

    measured(tokens[:3], scratch / "warm.gp")  # neither side's time includes loading libraries
    fasttrackpy_midpoints(tokens[:3])
    held_out = tokens[is_held_out]
    found, ours = measured(held_out, scratch / "held-out.gp")
    start = time.perf_counter()
    rival = fasttrackpy_midpoints(held_out)
    theirs = time.perf_counter() - start
    compare("Formants, Hillenbrand's held-out talkers", ours, "fasttrackpy", theirs, "10× faster")
    report_errors("Held-out talkers", held_out, found, "0.5%, 35 Hz")
    report_errors("Held-out talkers, fasttrackpy", held_out, rival)
    report_errors("All talkers", tokens, measured(tokens, scratch / "all.gp")[0], "0.5%, 35 Hz")

    # Half of the tokens get another vowel's label.
    rng, labels = np.random.default_rng(seed), sorted(set(tokens["phone"]))
    is_wrong = rng.random(len(tokens)) < 0.5
    shifts = is_wrong * rng.integers(1, len(labels), len(tokens))
    wrong = np.array(labels)[(tokens["phone"].map(labels.index) + shifts) % len(labels)]
    found, _ = measured(tokens.assign(phone=wrong), scratch / "wrong.gp")
    report_errors("Tokens with a wrong label", tokens[is_wrong], found[is_wrong], "2.5%")
