"""How the `timing` preset's settings were chosen: `python -m benchmarks.memory_settings VOT TIMIT`.

The rule uses every second talker of a VOT table, and nothing else: of the settings under which
all six effects hold, take the one that tells voicing best. The other talkers and TIMIT only
report. For TIMIT it also gives the accuracy when settings are chosen inside each fold.
"""

import logging
import sys
import tempfile
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

import graphphon as gp
from graphphon.studies.rate import PAPERS_SIZE, study_tokens
from graphphon.studies.rate_effects import GRIDS, simulate

SETTINGS = [
    {"presence": p, "encoding_sd": sd} for p, sd in product((1, 2, 3, 4), (0.005, 0.01, 0.015))
]


def correct(stored, probes, setting):
    memory = gp.ExemplarMemory(**setting)
    memory.add(stored.values, stored.times, stored.about[["voiced"]], talkers=stored.about.talker)
    heard = memory.perceive(probes.values, probes.times, hold_out=probes.about.talker)
    return (heard.activations.voiced > 0.5).to_numpy() == probes.about.voiced.to_numpy(bool)


def scored(tokens, setting):
    effects = simulate(tokens, GRIDS["stored"], "timing", **setting).effects().set_index("effect")
    accuracy = correct(tokens, tokens, setting).mean()
    failing = " ".join(effects.index[~effects.holds])
    return setting | {"accuracy": accuracy, **effects.estimate, "not holding": failing}


def nested_accuracy(tokens):
    results = []
    for talker in tokens.about.talker.unique():
        own = (tokens.about.talker == talker).to_numpy()
        rest, held_out = tokens.take(np.flatnonzero(~own)), tokens.take(np.flatnonzero(own))
        best = max(SETTINGS, key=lambda setting, rest=rest: correct(rest, rest, setting).mean())
        results.append(correct(rest, held_out, best))
    return np.concatenate(results).mean()


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as scratch:
        table, timit = (
            study_tokens(gp.import_corpus(source, Path(scratch, name)), None)[1]
            for name, source in zip("ab", sys.argv[1:], strict=True)
        )
    chooses = table.about.talker.isin(np.sort(table.about.talker.unique())[::2]).to_numpy()
    choosing, reporting = (
        table.take(np.random.default_rng(0).permutation(np.flatnonzero(half))[:PAPERS_SIZE])
        for half in (chooses, ~chooses)
    )
    trials = pd.DataFrame([scored(choosing, setting) for setting in SETTINGS])
    chosen = SETTINGS[trials.accuracy[trials["not holding"] == ""].idxmax()]
    reports = {"other talkers": scored(reporting, chosen), "TIMIT": scored(timit, chosen)}
    print(
        trials.round(3).to_string(),
        pd.DataFrame(reports.values(), reports).round(3).to_string(),
        sep="\n",
    )
    print("Every setting on TIMIT, to explore and not to choose by:")
    print(pd.DataFrame([scored(timit, setting) for setting in SETTINGS]).round(3).to_string())
    print(f"TIMIT, with settings chosen inside each fold: {nested_accuracy(timit):.3f}")
