"""What it costs to keep results true, on a million measured tokens."""

import shutil

import pandas as pd

import graphphon as gp
from benchmarks.corpora import write_speech
from benchmarks.timing import best_of, report
from graphphon.corpus.corpus import Corpus
from graphphon.provenance.judge import trusting_database

COPIES = 390
COLUMNS = "phone, avg(level), avg(level_z)"


def level(samples, sample_rate):
    return samples[0]


def milliseconds_of_checking(corpus):
    """Return what checking adds to a query: the first time in a process, and later."""
    unchecked = Corpus(corpus.store)
    unchecked.database = trusting_database(corpus.store)
    tokens = unchecked.tokens("false")
    without = best_of(lambda: tokens.table(COLUMNS), 15)
    opened = [gp.open(corpus.path).tokens("false") for _ in range(5)]
    first = best_of(lambda: opened.pop().table(COLUMNS), len(opened))
    tokens = corpus.tokens("false")
    later = sum(best_of(lambda: tokens.table(COLUMNS), 1) for _ in range(30)) / 30
    return 1000 * (first - without), 1000 * (later - without)


def run(seed, scratch):
    for copies in (8, COPIES):
        source = write_speech(scratch / "speech", copies=copies, seed=seed)
        corpus = gp.import_corpus(source, scratch / "s.gp")
        talkers = corpus.nodes("Talker").table("name AS talker").assign(cohort="in")
        corpus.annotate("Talker", talkers)
        corpus.tokens().measure(level, at=0.5, width=0.001)
        corpus.tokens("talker.cohort = 'in'").normalize("level")
        size = f"{len(corpus.tokens()):,} tokens in {len(corpus.nodes('Recording')):,} files"
        first, later = milliseconds_of_checking(corpus)
        report(
            f"Checking results, {size}: first query, later ones",
            f"{first:.0f}, {later:.0f} ms",
            "20 ms",
        )
        if copies == COPIES:
            one = pd.DataFrame({"talker": talkers.talker[:1], "cohort": "out"})
            seconds = best_of(lambda c=corpus, one=one: c.annotate("Talker", one, replace=True), 1)
            report("`annotate` of one talker there", f"{seconds:.2f} s", "1 s")
            seconds = best_of(lambda c=corpus: c.tokens().table(COLUMNS), 1)
            report("The next query, which finds what that outdated", f"{seconds:.2f} s")
        shutil.rmtree(source)
        shutil.rmtree(corpus.path)
