"""How well eigenmaps tell held-out talkers' phones apart, on real speech.

`python -m benchmarks.cases [--neural] [--plots FOLDER]` prints the tables of docs/eigenmaps.md.
It reads the corpora in GRAPHPHON_TEST_DATA (see docs/architecture.md), and times nothing.

Talkers' names are sorted and every third is held out, from the second. A map is fitted on the
rest with default options, and a held-out token gets the phone of most of its 15 nearest training
tokens. The method's settings were chosen by cross-validation among the training talkers alone.
"""

import argparse
import logging
import os
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import graphphon as gp
from graphphon.eigenmap.evaluation import accuracy, principal_components, vote
from graphphon.eigenmap.smooth.sounds import Comparison, Sounds

SOURCES = {
    "TIMIT": "timit-sample",
    "AN4": "an4",
    "speechocean": "speechocean",
    "Hillenbrand": "hillenbrand/tokens.csv",
}
SOUNDS = {
    "vowels": "phone.is_vowel",
    "fricatives": "phone.manner = 'fricative'",
    "stops": "lower(phone) IN ('p', 't', 'k') AND next.phone.is_vowel",
}
CASES = [(name, sounds) for name in list(SOURCES)[:3] for sounds in SOUNDS]
CASES.append(("Hillenbrand", "vowels"))
THREE_CLASSES = "if(phone = 't', 't', 'k before a ' || vowel_place || ' vowel')"
SIZES = (2, 8)
_SOUND_COLUMNS = ["audio", "start_time", "end_time", "AC", "A"]


def split(tokens):
    held_out = sorted(set(tokens.table("talker")["talker"]))[1::3]
    return tuple(tokens.where(f"talker {how} $names", names=held_out) for how in ("NOT IN", "IN"))


def coordinates(placed):
    return placed.filter(regex=r"^dim\d").to_numpy()


def guesses(old, classes, new):
    codes, names = pd.factorize(np.asarray(classes))
    return names[vote(old, codes, new)]


def scores(old, old_classes, new, new_classes):
    """Return the accuracy and its standard error in 2 and in 8 dimensions."""
    found = (guesses(old[:, :size], old_classes, new[:, :size]) for size in SIZES)
    return np.array([accuracy(own == np.asarray(new_classes))[:2] for own in found])


def eigenmap_scores(train, test, **options):
    space = train.similarity_graph(**options).eigenmap(max(SIZES))
    old, new = space.coordinates, space.project(test)
    return space, scores(coordinates(old), old["phone"], coordinates(new), new["phone"])


def pca_scores(train, test, path, prepare):
    old, new = (part.where(f"{path} IS NOT NULL").table("phone", path) for part in (train, test))
    sounds = (Sounds(prepare(np.stack(part[path]))) for part in (old, new))
    placed = principal_components(*sounds, Comparison("euclidean"), max(SIZES))
    return scores(placed[0], old["phone"], placed[1], new["phone"])


def shapes(spectra):
    """Return each window's log spectrum less its level, without the token's duration."""
    windows = spectra[:, :-1].reshape(len(spectra), 3, -1)
    return (windows - windows.mean(axis=2, keepdims=True)).reshape(len(spectra), -1)


def pair(found):
    return " / ".join(f"{value:.3f}" for value in found)


def ten_cases(corpora, plots):
    print("| 2 / 8 dimensions | Tokens | Poster's | PCA | Its s.e. | Smooth | Talker's share |")
    print("|---" * 7 + "|")
    totals = []
    for name, sounds in CASES:
        tokens = corpora[name].tokens(SOUNDS[sounds])
        train, test = split(tokens)
        window = "middle" if sounds == "vowels" else "auto"
        poster = eigenmap_scores(train, test, method="poster", window=window)[1]
        space, smooth = eigenmap_scores(train, test)
        pca = pca_scores(train, test, "spectra", shapes)
        totals.append([poster[:, 0], pca[:, 0], smooth[:, 0]])
        cells = poster[:, 0], pca[:, 0], pca[:, 1], smooth[:, 0], space.diagnostics()["talker"][:2]
        print(f"| {name} {sounds} | {len(tokens):,} | {' | '.join(map(pair, cells))} |", flush=True)
        if plots:
            figure = Figure((7.5, 5), layout="constrained")
            space.plot(ax=figure.subplots()).set_title(f"{name} {sounds}")
            figure.savefig(plots / f"{name}-{sounds}.png")
    poster, pca, smooth = map(pair, np.mean(totals, axis=0))
    print(f"| Mean | | {poster} | {pca} | | {smooth} | |\n")


def new_talkers(corpus):
    """Return the accuracy for the poster's new talkers, and that with their audio shuffled."""
    classes = corpus.tokens().table("id", f"{THREE_CLASSES} AS sound").set_index("id")["sound"]
    space = corpus.tokens("split = 'train'").similarity_graph().eigenmap()
    old, new = space.coordinates, space.project(corpus.tokens("split = 'test2'"))
    rows = sound_table(corpus.tokens("split = 'test2'"), f"{THREE_CLASSES} AS sound")
    shuffled = rows[_SOUND_COLUMNS].sample(frac=1, random_state=0).set_axis(rows.index)
    rows = rows.assign(**shuffled, talker="shuffled " + rows["talker"])
    gp.import_corpus(rows, corpus.path)
    control = corpus.tokens("talker LIKE 'shuffled%'")
    trials = (new, classes[new["id"]]), (space.project(control), control.table("sound")["sound"])
    return [
        (guesses(coordinates(old), classes[old["id"]], coordinates(placed)) == truth).mean()
        for placed, truth in trials
    ]


def sound_table(tokens, *more):
    """Return tokens as a table that can be imported again."""
    paths = "talker, word, slot, phone, recording.audio AS audio, start_time, end_time, AC, A"
    rows = tokens.table(paths, *more)
    return rows.assign(audio=[str(tokens.corpus.path / path) for path in rows["audio"]])


def substitution(train, new, meant, said, store):
    """Give each new talker in turn the audio of their own `said` for every `meant`.

    Return the share of those tokens that land among `said`, how many of the talkers then head
    the ranking of talkers for those words, and how many talkers there are.
    """
    old, new = sound_table(train), sound_table(new)
    rng, changed = np.random.default_rng(0), []
    for talker, rows in new.groupby("talker"):
        targets, sources = rows.index[rows.phone == meant], rows.index[rows.phone == said]
        if len(targets) and len(sources):
            drawn = np.resize(rng.permutation(sources), len(targets))
            rows.loc[targets, _SOUND_COLUMNS] = rows.loc[drawn, _SOUND_COLUMNS].set_axis(targets)
            changed.append(rows.assign(talker=f"changed {talker}"))
    corpus = gp.import_corpus(pd.concat([old, new, *changed], ignore_index=True), store)
    space = corpus.tokens("talker IN $t", t=list(set(old.talker))).similarity_graph().eigenmap()
    fitted, placed = space.coordinates, space.project(corpus.tokens())
    is_changed = placed["talker"].str.startswith("changed")
    swapped = placed[is_changed & (placed["phone"] == meant)]
    landed = guesses(coordinates(fitted), fitted["phone"], coordinates(swapped)) == said
    n_first = 0
    for talker, own in swapped.groupby("talker"):
        shown = placed[~is_changed | (placed["talker"] == talker)]
        ranking = space.unusual_talkers(shown, words=own["word"], phone=meant)
        n_first += ranking["talker"][0] == talker
    return landed.mean(), n_first, len(changed)


def controls(corpora, data, scratch):
    poster = gp.import_corpus(data / "l2t-stops" / "tokens.csv", scratch / "poster.gp")
    sibilants = split(corpora["TIMIT"].tokens("phone IN ('s', 'sh')"))
    stops = poster.tokens("split = 'train'"), poster.tokens("split = 'test2'")
    trials = {
        "/t/ for /k/, the poster's new talkers": (*stops, "k", "t"),
        "/s/ for /ʃ/, TIMIT's held-out talkers": (*sibilants, "sh", "s"),
    }
    for number, (what, trial) in enumerate(trials.items()):
        landed, n_first, count = substitution(*trial, scratch / f"changed{number}.gp")
        print(f"{what}: {landed:.3f} land with the sound; {n_first} of {count} head the ranking.")
    heard, shuffled = new_talkers(poster)
    print(f"The poster's new talkers, three classes: {heard:.3f}; audio shuffled: {shuffled:.3f}.")


def picture(corpora, data, scratch, path):
    """Draw the README's picture: the poster's own map, and the default one on running speech."""
    figure = Figure((11, 4.6), dpi=110, layout="constrained")
    left, right = figure.subplots(1, 2)
    stops = gp.import_corpus(data / "l2t-stops" / "tokens.csv", scratch / "picture.gp")
    poster = stops.tokens("split = 'train'").similarity_graph(method="poster").eigenmap()
    poster.plot(color=f"{THREE_CLASSES} AS sound", ax=left)
    left.set_title("A word list: /t/ and /k/, by the poster's method")
    space = corpora["TIMIT"].tokens(SOUNDS["vowels"]).similarity_graph().eigenmap()
    shown = space.coordinates.query("phone in ['iy', 'ih', 'ey', 'eh', 'ae', 'aa', 'ao']")
    space.plot(shown, color="phone.ipa AS vowel", ax=right)
    right.set_title("Running speech: seven of TIMIT's vowels, by the smooth method")
    figure.savefig(path)


def neural(corpus):
    train, test = split(corpus.tokens(SOUNDS["vowels"]))
    smooth = eigenmap_scores(train, test, features="neural")[1]
    pca = pca_scores(train, test, "neural", np.asarray)
    print(f"TIMIT vowels, neural features: {pair(smooth[:, 0])}; by PCA: {pair(pca[:, 0])}.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--neural", action="store_true", help="add neural features: 2 minutes")
    parser.add_argument("--plots", type=Path, help="a folder to draw each case in")
    options, data = parser.parse_args(), Path(os.environ["GRAPHPHON_TEST_DATA"])
    logging.disable(logging.WARNING)
    if options.plots:
        options.plots.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        corpora = {
            name: gp.import_corpus(data / source, scratch / f"{name}.gp")
            for name, source in SOURCES.items()
        }
        ten_cases(corpora, options.plots)
        controls(corpora, data, scratch)
        if options.plots:
            picture(corpora, data, scratch, options.plots / "eigenmaps.png")
        if options.neural:
            neural(corpora["TIMIT"])


if __name__ == "__main__":
    main()
