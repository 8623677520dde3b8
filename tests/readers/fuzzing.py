"""Damage valid inputs at random: `python -m tests.readers.fuzzing [CASES] [SEED]` (not Windows).

Each must give a sound graph or one of our errors, within the caps on time and memory.
"""

import logging
import random
import re
import signal
import sys
import tempfile
import traceback
import warnings
from pathlib import Path

import graphphon as gp
from tests.helpers import DIALECTS, TIERS, grid_bytes, imported, noise
from tests.readers.test_other_formats import buckeye, eaf, timit

SECONDS, BYTES = 10, 4 << 30
PIECES = [
    *(
        b"",
        b"\0",
        b"\xff",
        b'"',
        b"'",
        b"\n",
        b"\r",
        b",",
        b";",
        b"\t",
        b"(",
        b")",
        b"<",
        b"$",
        b".",
    ),
    *(
        b"0",
        b"-1",
        b"-0.5",
        b"1e308",
        b"1e999",
        b"1e-320",
        b"nan",
        b"inf",
        b"9" * 30,
        b"2147483648",
    ),
    *(b"\x7f\xff\xff\xff", b"\x7f\xf0", "ʃ٣".encode(), b"(" * 3000, b"a" * 100_000, b"id", b"NULL"),
]
_TIERS = TIERS | {"vot": [(0.25, 0.3, "pos")], "tones": [(0.3, "H*")]}
_TABLE = "talker,word,phone,start_time,end_time,AC,A.f0,talker.age\n"
SOURCES = [
    *({"x.TextGrid": grid_bytes(_TIERS, dialect)} for dialect in DIALECTS),
    {"x.eaf": eaf(TIERS)},
    timit(TIERS),
    buckeye(TIERS),
    {"x.csv": f"{_TABLE}a,cat,k,0.1,0.2,0.15,120,30\nb,tea,T,0.3,0.4,0.35,,41\n"},
]
DICTIONARY = b"cat K AE1 T\nIS(1)  IH0 Z\nis\t0.9\tIH1 Z\n"
CONDITIONS = [
    b"phone IN ('K', 'T') AND next.phone.is_vowel AND duration > 0.05",
    b"count(word_token.tokens) >= 2 OR any(syllable.tokens.stress = 1) OR word LIKE 'c%'",
]


def damaged(data, rng):
    data = data.encode() if isinstance(data, str) else data
    for _ in range(rng.choice([1, 1, 2, 4])):
        spans = [found.span() for found in re.finditer(rb"[\w.]+|.", data, re.DOTALL)] or [(0, 0)]
        numbers = [span for span in spans if data[span[0] :][:1].isdigit()] or spans
        start, end = rng.choice(rng.choice([spans, numbers]))
        other = rng.choice(spans)[0]
        choices = [rng.choice(PIECES)] * 4 + [data[other : other + rng.choice([3, 60])]]
        end = rng.choice([start, *[end] * 8, end + 40, len(data)])
        data = data[:start] + rng.choice(choices) + data[end:]
    return data


def one_case(folder, rng, corpus):
    kind = rng.random()
    if kind < 0.3:
        corpus.tokens(damaged(rng.choice(CONDITIONS), rng).decode(errors="replace")).table()
        return
    files, options = dict(rng.choice(SOURCES)), {}
    if kind < 0.36:
        options["dictionary"] = folder / "dictionary.txt"
        options["dictionary"].write_bytes(damaged(DICTIONARY, rng))
    else:
        name = rng.choice(list(files))
        files[name] = damaged(files[name], rng)
    if "x.TextGrid" in files:
        files["x.wav"], options["vot_tier"] = noise(), "vot"
    made = imported(folder, files, "x.csv" if "x.csv" in files else None, **options)
    made.tokens().table("*")
    assert made.check(), made.check()


def failures(seeds):
    """Yield each seed that ends in anything else, with its traceback."""
    with tempfile.TemporaryDirectory() as name:
        corpus = imported(Path(name), {"x.TextGrid": TIERS})
        for seed in seeds:
            signal.alarm(SECONDS)
            try:
                with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings():
                    warnings.simplefilter("error", RuntimeWarning)
                    one_case(Path(scratch), random.Random(seed), corpus)
            except gp.GraphphonError:
                pass
            except Exception:
                yield seed, traceback.format_exc(limit=-3)
            finally:
                signal.alarm(0)


def main(cases=5000, first=0):
    import resource

    def too_slow(*_):
        raise TimeoutError

    logging.disable(logging.WARNING)
    signal.signal(signal.SIGALRM, too_slow)
    resource.setrlimit(resource.RLIMIT_DATA, (BYTES, BYTES))
    found = 0
    for seed, trace in failures(range(first, first + cases)):
        print(f"Seed {seed}:\n{trace}", flush=True)
        found += 1
    sys.exit(f"{found} of {cases} cases failed." if found else None)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
