"""Fit the landmark network, or score it on talkers and languages that it was not fitted on.

    python -m fitting.landmarks fit DATA      writes graphphon/landmarks/weights.npz
    python -m fitting.landmarks score DATA    prints the tables in docs/landmarks.md

DATA holds timit-sample/, l2t-stops/, voxangeles/ and prevoiced/. Both need the `fit` extra.
"""

import logging
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from fitting import learning, scoring
from fitting.examples import FOLDS, examples_of, folds_of
from fitting.stops import HELD_OUT_LANGUAGES, read_stops
from fitting.training import fit
from graphphon.landmarks import network

WEIGHTS = Path(network.__file__).with_name("weights.npz")


def score(stops, examples):
    rng, folds = np.random.default_rng(1), folds_of(stops)
    by_fold = []
    for fold in range(FOLDS):
        weights = fit([example for example in examples if example.fold != fold])
        marked = [stop for stop in stops if stop.corpus in ("timit", "laboratory")]
        held_out = [stop for stop in marked if folds[stop.talker] == fold]
        by_fold.append(scoring.outcomes(held_out, weights, rng))
    unheard = [s for s in stops if s.corpus == "prevoiced" or s.talker in HELD_OUT_LANGUAGES]
    results = pd.concat([*by_fold, scoring.outcomes(unheard, network.fitted_weights(), rng)])
    print(scoring.accuracy(results).to_string())
    print(scoring.reliability(results).to_string())
    print(learning.simulated_conventions(results, rng).to_string())

    for corpus, test in (("laboratory", "Laboratory"), ("timit", "TIMIT")):
        weights = fit([example for example in examples if example.corpus != corpus])
        left_out = scoring.outcomes([stop for stop in stops if stop.corpus == corpus], weights, rng)
        print(test, learning.real_marks(left_out[left_out.test == test], rng).to_dict())


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    action, data = sys.argv[1:]
    with tempfile.TemporaryDirectory() as scratch:
        all_stops = read_stops(Path(data), Path(scratch))
    all_examples = list(examples_of(all_stops))
    if action == "fit":
        np.savez(WEIGHTS, **fit(all_examples))
    else:
        score(all_stops, all_examples)
