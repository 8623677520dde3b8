"""Formants, pitch and landmarks against Parselmouth on whole files; then memory and cores.

They run on synthetic speech, and on TIMIT and AN4 too if GRAPHPHON_TEST_DATA names their folder.
"""

import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
import parselmouth
import soundfile

import graphphon as gp
from benchmarks.corpora import write_speech
from benchmarks.timing import best_of, compare, fresh, report

VOWELS = "phone.is_vowel"
CEILING = 5500


def praat_loop(rows):
    """The usual script, with the pitch range that graphphon fitted, so that values compare."""
    found = []
    for path, own in rows.groupby("audio", sort=False):
        sound = parselmouth.Sound(path)
        formant = sound.to_formant_burg(maximum_formant=CEILING)
        pitch = sound.to_pitch(None, own.pitch_floor.min(), own.pitch_ceiling.min())
        for middle in own.time:
            formants = (formant.get_value_at_time(n, middle) for n in (1, 2, 3))
            found.append([*formants, pitch.get_value_at_time(middle)])
    return np.array(found)


def formants_and_pitch(corpus, ceiling=None):
    corpus.tokens(VOWELS).measure("formants", ceiling=ceiling)
    corpus.tokens(VOWELS).measure("pitch")
    return corpus


def side_by_side(name, source, stores):
    def unmeasured(n):
        return [gp.import_corpus(source, next(stores)) for _ in range(n)]

    corpus = formants_and_pitch(*unmeasured(1), CEILING)
    rows = corpus.tokens(VOWELS).table(
        "*, recording.audio AS audio, start_time + duration / 2 AS time"
    )
    rows["audio"] = [str(corpus.path / path) for path in rows.audio]
    start = time.perf_counter()
    praats = praat_loop(rows)
    theirs = time.perf_counter() - start
    waiting = unmeasured(5)
    ours = best_of(lambda: formants_and_pitch(waiting.pop()), 2)
    compare(f"Formants and pitch, {name}", ours, "Parselmouth loop", theirs, "2× faster")
    ours = best_of(lambda: formants_and_pitch(waiting.pop(), CEILING), 1)
    compare("The same at a given ceiling", ours, "Parselmouth loop", theirs, "2× faster")
    differences = np.abs(rows[["F1", "F2", "F3", "f0"]].to_numpy() / praats - 1)
    worst = np.nanmedian(differences, axis=0).max()
    report("Their largest median difference", f"{worst:.2%}", "1%")
    n_differing = (rows["f0"].isna() != np.isnan(praats[:, 3])).sum()
    report("Vowels whose voicing differs", f"{n_differing} of {len(rows):,}")

    ours = best_of(lambda: waiting.pop().tokens().detect_landmarks(), 2)
    theirs = best_of(lambda: [parselmouth.Sound(p).to_pitch() for p in rows.audio.unique()], 2)
    compare(f"Landmarks, {name}", ours, "Parselmouth's pitch", theirs, "as fast")


def one_recording(source, folder, minutes):
    """Return a table of vowels and stops in one long file, which repeats a short one."""
    corpus = gp.import_corpus(source, folder / "short.gp")
    rows = corpus.tokens("recording = 's01_01'").table("talker, phone, start_time, end_time")
    samples, rate = soundfile.read(source / "s01-0" / "s01_01.wav", dtype="int16")
    shifts = np.arange(0, 60 * minutes, len(samples) / rate)
    soundfile.write(folder / "long.wav", np.tile(samples, len(shifts)), rate)
    copies = (
        rows.assign(start_time=rows.start_time + s, end_time=rows.end_time + s) for s in shifts
    )
    return pd.concat(copies).assign(audio=str(folder / "long.wav"))


def run(seed, scratch):
    stores = (scratch / f"{number}.gp" for number in count())
    short = write_speech(scratch / "short", copies=1, seed=seed)
    side_by_side("7 synthetic minutes", short, stores)
    for name in ("timit-sample", "an4") if (data := os.environ.get("GRAPHPHON_TEST_DATA")) else ():
        side_by_side(name, Path(data) / name, stores)

    work = f"v = c.tokens({VOWELS!r}); v.measure('formants'); v.measure('pitch')"
    for minutes in (6, 60):
        folder = scratch / f"{minutes} minutes"
        path = gp.import_corpus(one_recording(short, folder, minutes), next(stores)).path
        opened = f"import graphphon as gp; c = gp.open({str(path)!r})"
        _, peak = fresh(f"{work}; c.tokens().detect_landmarks()", opened)
        report(f"All three on one recording of {minutes} minutes", f"{peak:.0f} MB", "flat")
        shutil.rmtree(folder)

    hours, cores = write_speech(scratch / "hours", copies=12, seed=seed), os.sched_getaffinity(0)
    first, second = sorted(cores)[:2]

    def on(*chosen):
        path = gp.import_corpus(hours, next(stores)).path
        pinned = f"import os; os.sched_setaffinity(0, {chosen}); import graphphon as gp"
        loaded = "import graphphon.measures.named"
        return lambda: fresh(work, f"{pinned}; {loaded}; c = gp.open({str(path)!r})")[0]

    alone = on(first)()
    compare(
        "Formants and pitch, 90 minutes, 2 cores",
        on(first, second)(),
        "1 core",
        alone,
        "1.7× faster",
    )
    with ThreadPoolExecutor() as pool:
        together = max(pool.map(lambda job: job(), [on(first), on(second)]))
    report("The machine's own limit: two separate runs at once", f"{2 * alone / together:.3g}×")
