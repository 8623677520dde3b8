"""The whole import, with structure and commit, against a praatio script that makes one table."""

import shutil
import time
from itertools import count

import graphphon as gp
from benchmarks import praatio_script
from benchmarks.corpora import WORDS_AN_HOUR, write_corpus
from benchmarks.timing import best_of, compare, peak_megabytes, python, report


def run(seed, scratch):
    stores = (scratch / f"{number}.gp" for number in count())

    def side_by_side(name, folder, in_python=2, as_command=2):
        ours = best_of(lambda: gp.import_corpus(folder, next(stores)))
        theirs = best_of(lambda: praatio_script.phone_table(folder))
        compare(f"Import {name}, in Python", ours, "praatio script", theirs, f"{in_python}× faster")
        ours = best_of(lambda: python("-m", "graphphon", "import", folder, next(stores)))
        theirs = best_of(lambda: python(praatio_script.__file__, folder))
        compare(
            f"Import {name}, as a command", ours, "praatio script", theirs, f"{as_command}× faster"
        )
        shutil.rmtree(folder)

    short = write_corpus(scratch / "short", n_files=5000, words_per_file=10, seed=seed)
    side_by_side("5,000 short files", short, in_python=3, as_command=2.3)
    long = write_corpus(scratch / "long", n_files=6, words_per_file=WORDS_AN_HOUR, seed=seed)
    side_by_side("6 hour-long files", long)

    for n_files in (17, 170):
        folder, store = scratch / f"{n_files} hours", next(stores)
        write_corpus(folder, n_files=n_files, words_per_file=WORDS_AN_HOUR, seed=seed, distinct=6)
        start = time.perf_counter()
        peak = peak_megabytes(
            f"import graphphon; graphphon.import_corpus({str(folder)!r}, {str(store)!r})"
        )
        figures = f"{time.perf_counter() - start:.3g} s, {peak:,.0f} MB"
        report(
            f"Import {gp.open(store).info()['nodes']['Token']:,} tokens",
            figures,
            "linear, 2,000 MB",
        )
        shutil.rmtree(folder)
