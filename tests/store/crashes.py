"""Kill writers at random moments: `python -m tests.store.crashes [KILLS] [SEED]`."""

import logging
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import pandas as pd

import graphphon as gp
from tests.helpers import graph_of

ROOT = Path(__file__).parents[2]


def write(folder, action):
    corpus = gp.open(folder / "s.gp")
    stops = corpus.tokens("phone IN ('T', 'K') AND word_initial")
    ACTIONS[action](corpus, stops)


ACTIONS = {
    "import": lambda c, _: gp.import_corpus(ROOT / "data/sample/s04", c.path, vot_tier="vot"),
    "annotate": lambda c, _: c.annotate("Talker", pd.DataFrame({"talker": ["s01"], "age": [30]})),
    "measure": lambda _, stops: stops.measure("landmarks"),
    "save": lambda _, stops: stops.exemplar_memory(["phone"], parameters=[]).save("memory"),
    "compact": lambda c, _: c.compact(keep_days=0),
}


def prepare(folder):
    for talker in ("s01", "s02", "s03"):
        corpus = gp.import_corpus(ROOT / "data/sample" / talker, folder / "s.gp", vot_tier="vot")
    corpus.tokens("phone IN ('T', 'K') AND word_initial").similarity_graph().eigenmap().save(
        "space"
    )


def victim(rehearsal, folder, action):
    """Do it once on a copy, so that the kill falls in the work and not in loading libraries."""
    write(rehearsal / "first", action)
    started = time.perf_counter()
    write(rehearsal / "second", action)
    print(time.perf_counter() - started, flush=True)
    write(folder, action)


def kill_writers(scratch, kills, seed):
    """Return how often each action's store was found as before, or as after."""
    rng, outcomes = random.Random(seed), Counter()
    prepare(scratch / "a" / "base")
    before = graph_of(gp.open(scratch / "a" / "base" / "s.gp"))
    for number in range(kills):
        action, place = list(ACTIONS)[number % len(ACTIONS)], scratch / "b"
        for name in ("first", "second", "killed"):
            shutil.copytree(scratch / "a" / "base", place / name)
        arguments = f"Path({str(place)!r}), Path({str(place / 'killed')!r}), {action!r}"
        command = sys.executable, "-c", f"from tests.store.crashes import *; victim({arguments})"
        with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE) as writer:
            time.sleep(float(writer.stdout.readline()) * rng.uniform(0.2, 1.2))
            writer.kill()
        found, after = (gp.open(place / name / "s.gp") for name in ("killed", "first"))
        assert found.check(), found.check()
        graph, after = graph_of(found), graph_of(after)
        assert graph in (before, after), action
        outcomes[action, "as before" if graph == before else "as after"] += 1
        write(place / "killed", action)
        assert graph_of(found) == after, action
        shutil.rmtree(place)
    return outcomes


def main(kills=200, seed=0):
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as name:
        print(*sorted(kill_writers(Path(name), kills, seed).items()), sep="\n")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
