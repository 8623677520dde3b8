"""Random sequences of all that a user does to a store, each step held to a store built afresh.

`python -m tests.provenance.machine STEPS [SEED]` runs a long one.
"""

import copy
import logging
import shutil
import sys
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)

import graphphon as gp
from tests.provenance.world import (
    KEPT,
    MEASURES,
    RECORDINGS,
    STOPS,
    World,
    fit,
    normalize,
    numbers_of,
    sample_grid,
    write_audio,
)

DERIVED = ["AC", "A", "V", "vot", "centroid", "intensity", "intensity_z"]
USERS_OWN = ["excluded", "remark", "utterance.noisy", "talker.cohort"]
TALKERS = ("s01", "s02", "s03")

places = st.integers(0, 200)
STEPS = Counter()


class Study(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.scratch = Path(tempfile.mkdtemp())
        self.home = self.scratch / "home"
        self.world = World(cohorts=dict.fromkeys(TALKERS, "in"))
        self.gains = {}
        for name in RECORDINGS[:3]:
            self.add(name)
        self.corpus = gp.import_corpus(self.source, self.home / "study.gp")
        self.anchor = self.world.tokens()[-1].key  # so that the subset is never empty
        self.world.excluded = {self.anchor}
        self.world.annotate_talkers(self.corpus)
        self.world.select(self.corpus, self.world.excluded).save("excluded")
        self.fresh_models, self.past = set(), []
        self.built_from = self.built = None
        self.shown = self.world.table(self.corpus, *DERIVED, *USERS_OWN)

    @initialize(is_bare=st.booleans())
    def start(self, is_bare):
        if not is_bare:
            self.derive_everything()

    @rule()
    def derive_everything(self):
        self.corpus.tokens(STOPS).detect_landmarks()
        for path in MEASURES:
            self.world.settings.setdefault(path, 0)
            self.world.measure(self.corpus.tokens(), path)
        normalize(self.corpus)
        self.fresh_models = {"space", "memory"}
        for kind in sorted(self.fresh_models):
            fit(self.corpus, kind).save(kind)
        self.check("everything", complete=dict.fromkeys(DERIVED, self.corpus.tokens()))

    def teardown(self):
        shutil.rmtree(self.scratch)

    @property
    def source(self):
        return self.home / self.world.named("corpus")

    def add(self, name):
        self.world.grids[name] = copy.deepcopy(sample_grid(name)[0])
        self.gains[name] = 1.0
        self.write_audio(name)
        self.world.write_grids(self.home)

    def write_audio(self, name):
        write_audio(self.world.path_of(self.home, name, ".wav"), name, self.gains[name])

    def import_again(self, **options):
        self.world.write_grids(self.home)
        gp.import_corpus(self.source, self.corpus.path, **options)

    def token_at(self, place, tokens=None):
        tokens = tokens or self.world.tokens()
        return tokens[place % len(tokens)]

    def stops(self):
        ids = set(self.corpus.tokens(STOPS).ids())
        return [token for token in self.world.tokens() if self.shown.id[token.key] in ids]

    def near(self, token):
        """Return the keys of a token and of those that can look at it as their neighbour."""
        (own,) = (tokens for tokens in self.world.grids.values() if token in tokens)
        at = own.index(token)
        return {other.key for other in own[max(at - 2, 0) : at + 3]}

    def keys_of(self, *prefixes):
        return {token.key for token in self.world.tokens() if token.key.startswith(prefixes)}

    @precondition(lambda self: len(self.world.grids) < len(RECORDINGS))
    @rule()
    def import_a_file(self):
        self.add(name := next(name for name in RECORDINGS if name not in self.world.grids))
        self.import_again()
        self.check("import", touched=self.keys_of(name))

    @rule(place=places, what=st.sampled_from(["recording", "talker", "corpus"]))
    def rename(self, place, what):
        self.import_again()  # a file with a new name and new audio at once is taken for another
        key = self.token_at(place).key
        name = {"recording": key[:6], "talker": key[:3], "corpus": "corpus"}[what]
        self.world.endings[name] = "" if self.world.endings.get(name) else "b"
        self.import_again()
        self.check(f"rename {what}", regrouped=self.keys_of(name) if what == "talker" else ())

    @rule(place=places, subfolder=st.sampled_from(["", "session2"]))
    def move_a_file(self, place, subfolder):
        self.world.subfolders[self.token_at(place).key[:6]] = subfolder
        self.import_again()
        self.check("move")

    def spare_recordings(self):
        """Return those without which every talker and every subset is still there."""
        talkers = Counter(name[:3] for name in self.world.grids)
        needed = {self.anchor[:6], *self.world.noisy}
        return [name for name in self.world.grids if talkers[name[:3]] > 1 and name not in needed]

    @rule(place=places, by_name=st.booleans())
    def delete_a_file(self, place, by_name):
        while not self.spare_recordings() and len(self.world.grids) < len(RECORDINGS):
            self.import_a_file()
        world, spare = self.world, self.spare_recordings()
        name = spare[place % len(spare)]
        keys = {token.key for token in world.grids.pop(name)}
        world.write_grids(self.home)
        delete = partial(self.corpus.remove, world.named(name)) if by_name else self.import_again
        has_work = bool(keys & {*world.excluded, *world.notes, *world.corrections})
        if has_work:
            with pytest.raises(gp.StoreError, match=f"in {name}"):
                delete()
        delete(replace=has_work)
        world.excluded -= keys
        for key in keys:
            world.notes.pop(key, None)
            world.corrections.pop(key, None)
        self.check("delete", regrouped=self.keys_of(name[:3]))

    @rule(place=places, shift=st.sampled_from([-0.004, 0.001, 0.003]))
    def move_an_edge(self, place, shift):
        token = self.token_at(place)
        (own,) = (tokens for tokens in self.world.grids.values() if token in tokens)
        following = [other for other in own if other.start == token.end]
        token.end = round(token.end + shift, 6)
        for other in following:
            other.start = token.end
        self.import_again()
        self.check("edge", touched=self.near(token).union(*map(self.near, following)))

    @rule(place=places)
    def relabel(self, place):
        world, token = self.world, self.token_at(place)
        if token.key == self.anchor or token.label not in ("T", "K", "N", "M"):
            return
        token.label = {"T": "K", "K": "T", "N": "M", "M": "N"}[token.label]
        if token.key in {*world.excluded, *world.notes, *world.corrections}:
            with pytest.raises(gp.StoreError, match=f"at {token.start:.3f} s in {token.key[:6]}"):
                self.import_again()
        self.import_again(replace=True)
        world.excluded.discard(token.key)
        world.notes.pop(token.key, None)
        world.corrections.pop(token.key, None)
        self.check("relabel", touched=self.near(token), is_new={token.key})

    @rule(place=places, gain=st.sampled_from([1.0, 0.5, 0.25]))
    def edit_audio(self, place, gain):
        name = self.token_at(place).key[:6]
        is_change, self.gains[name] = self.gains[name] != gain, gain
        self.write_audio(name)
        self.check("audio", touched=self.keys_of(name) if is_change else set())

    @rule(talker=st.sampled_from(TALKERS))
    def annotate_a_talker(self, talker):
        before = self.world.cohorts
        self.world.cohorts = dict.fromkeys(TALKERS, "in")
        if before[talker] == "in":
            self.world.cohorts[talker] = "out"
        self.world.annotate_talkers(self.corpus)
        changed = (own for own in TALKERS if before[own] != self.world.cohorts[own])
        self.check("cohort", regrouped=self.keys_of(*changed))

    @rule(place=places)
    def annotate_a_token(self, place):
        self.world.notes[self.token_at(place).key] = place
        self.world.annotate_tokens(self.corpus)
        self.check("note")

    @rule()
    def add_and_remove_an_unrelated_property(self):
        self.corpus.annotate("Talker", self.corpus.nodes("Talker").table("id, 1 AS phone_model"))
        self.corpus.remove_property("Talker", "phone_model")
        self.check("unrelated")

    @rule(place=places)
    def save_a_subset(self, place):
        before = self.world.excluded
        self.world.excluded = {self.anchor, self.token_at(place).key}
        self.world.select(self.corpus, self.world.excluded).save("excluded")
        self.check("subset", regrouped=before ^ self.world.excluded)

    @rule(place=places)
    def save_a_subset_of_utterances(self, place):
        self.world.noisy = {self.token_at(place).key[:6]}
        self.world.save_utterances(self.corpus)
        self.check("utterances")

    @rule(place=places, shift=st.sampled_from([0.00213, 0.00771]))
    def correct(self, place, shift):
        stop = self.token_at(place, self.stops())
        self.world.corrections[stop.key] = round(stop.end + shift, 6)
        self.world.correct(self.corpus, [stop.key], self.scratch)
        self.check("correct", touched={stop.key})

    @rule(talker=st.sampled_from(TALKERS))
    def detect(self, talker):
        stops = self.corpus.tokens(STOPS).where("talker = $t", t=self.world.named(talker))
        stops.detect_landmarks()
        self.check("detect", complete=dict.fromkeys(["AC", "A", "V", "vot"], stops))

    @rule(
        path=st.sampled_from(sorted(MEASURES)),
        setting=st.integers(0, 1),
        talker=st.sampled_from(["s%", *TALKERS]),
    )
    def measure(self, path, setting, talker):
        is_other = self.world.settings.get(path) != setting
        self.world.settings[path] = setting
        tokens = self.corpus.tokens("talker LIKE $t", t=self.world.named(talker))
        if path == "centroid":
            tokens.where(STOPS).detect_landmarks()
        self.world.measure(tokens, path)
        self.check("measure", complete={path: tokens}, replaced=[path, f"{path}_z"] * is_other)

    @rule()
    def normalize(self):
        self.world.settings.setdefault("intensity", 0)
        self.world.measure(self.corpus.tokens(KEPT), "intensity")
        normalize(self.corpus)
        self.check("normalize", complete={"intensity_z": self.corpus.tokens()})

    @rule(kind=st.sampled_from(["space", "memory"]))
    def fit(self, kind):
        self.corpus.tokens(STOPS).detect_landmarks()
        fit(self.corpus, kind).save(kind)
        self.fresh_models.add(kind)
        self.check("fit")

    @rule(pause=st.sampled_from([0.15, 0.05, 2]))
    def restructure(self, pause):
        is_change, self.world.pause = self.world.pause != pause, pause
        self.corpus.restructure(pause=pause)
        # Only what looks at the sound before a stop can tell where utterances end.
        self.check("restructure", touched={stop.key for stop in self.stops() if is_change})

    @precondition(lambda self: self.past)
    @rule(place=places)
    def revert(self, place):
        commit, world, gains, self.shown, self.fresh_models = self.past[place % len(self.past)]
        self.corpus.revert(commit)
        self.world = world.copy()
        self.world.write_grids(self.home)
        for name in world.grids:
            if not world.path_of(self.home, name, ".wav").exists():
                self.write_audio(name)
        edited = (name for name in world.grids if gains[name] != self.gains[name])
        self.check("revert", touched=self.keys_of(*edited))

    @rule(keep_days=st.sampled_from([7, 0]))
    def compact(self, keep_days):
        self.corpus.compact(keep_days=keep_days)
        self.past = self.past if keep_days else []
        self.check("compact")

    @rule(keeps_dates=st.booleans())
    def copy(self, keeps_dates):
        target = Path(tempfile.mkdtemp(dir=self.scratch)) / "home"
        copier = shutil.copy2 if keeps_dates else shutil.copyfile
        shutil.copytree(self.home, target, copy_function=copier)
        shutil.rmtree(self.home)
        self.home, self.corpus = target, gp.open(target / "study.gp")
        self.check("copy")

    def check(self, step, touched=(), regrouped=(), is_new=(), replaced=(), complete=None):
        """Hold every value to a store built from scratch, and see that nothing else was dropped.

        Args:
            touched: the tokens whose sound, edges or landmarks changed.
            regrouped: those that may have joined or left a selection.
            is_new: those that are other tokens now.
            replaced: the paths that were measured with other settings.
            complete: for some paths, the tokens that have just been measured.
        """
        STEPS[step] += 1
        before, now = self.shown, self.world.table(self.corpus, *DERIVED, *USERS_OWN)
        right = self.from_scratch()
        pd.testing.assert_frame_equal(_plain(now[USERS_OWN]), _plain(right[USERS_OWN]))
        kept = before.index.intersection(now.index).difference(list(is_new))
        assert (now.id[kept] == before.id[kept]).all()

        disturbed = {*touched, *regrouped}
        for path in DERIVED:
            shown = now[path].notna()
            np.testing.assert_allclose(
                now[path][shown].astype(float),
                right[path][shown].astype(float),
                atol=1e-7,
                err_msg=f"{path} is wrong after {step}",
            )
            affected = touched
            if path == "intensity_z":
                affected = self.keys_of(*(key[:3] for key in disturbed))
            if path not in replaced:
                lost = before[path][kept].notna() & ~shown[kept]
                assert set(kept[lost]) <= set(affected), f"{path} was dropped by {step}"
            if path in (complete or {}):
                measured = now.id.isin(complete[path].ids())
                assert (shown == right[path].notna())[measured].all(), f"{path} is not complete"

        self.check_models(
            step, may_be_outdated=bool(disturbed & {t.key for t in self.near_stops()})
        )
        self.shown = now
        commit = self.corpus.store.snapshot().manifest.commit
        self.past.append((commit, self.world.copy(), dict(self.gains), now, set(self.fresh_models)))

    def near_stops(self):
        return [token for token in self.world.tokens() if token.label in ("T", "K")]

    def check_models(self, step, may_be_outdated):
        results = self.corpus.info()["results"]
        fresh = {name for name, result in results.items() if not result["stale"]}
        assert may_be_outdated or self.fresh_models <= fresh, f"{step} outdated a model"
        self.fresh_models = fresh
        for kind in fresh:
            if kind not in self.refitted:
                self.refitted[kind] = numbers_of(fit(self.built, kind))
            saved = numbers_of(getattr(self.corpus, kind)(kind))
            pd.testing.assert_frame_equal(
                saved, self.refitted[kind], check_like=True, check_dtype=False, atol=1e-4
            )

    def from_scratch(self):
        if self.built_from != (self.world, self.gains):
            if self.built:
                shutil.rmtree(self.built.path.parent)
            self.built_from, self.refitted = (self.world.copy(), dict(self.gains)), {}
            self.built = self.world.build(self.home, self.scratch)
            self.right = self.world.table(self.built, *DERIVED, *USERS_OWN)
        return self.right


def _plain(table):
    return table.astype(object).where(table.notna(), None)


def run(n_sequences, length, seed_number=0):
    """Run some sequences. A failure is shown as it was found, as shrinking takes minutes."""
    chosen = settings(
        max_examples=n_sequences,
        stateful_step_count=length,
        phases=[Phase.generate],
        database=None,
        deadline=None,
        derandomize=False,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(seed(seed_number)(lambda: Study()), settings=chosen)


if __name__ == "__main__":
    logging.getLogger("graphphon").setLevel(logging.ERROR)
    wanted, seed_number = int(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 1
    while STEPS.total() < wanted:
        run(20, 25, seed_number)
        print(f"Seed {seed_number}: {STEPS.total():,} steps so far.", flush=True)
        seed_number += 1
    print(dict(STEPS))
