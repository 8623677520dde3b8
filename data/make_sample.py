"""Write the synthetic sample corpus: `python data/make_sample.py`."""

from pathlib import Path

from graphphon.studies.synthetic import write_synthetic_corpus
from graphphon.synthesis.inventory import WORDS

SAID = "tea key toe coat two coo ten den top cop gap bat see she steep tennis pastry banana"

if __name__ == "__main__":
    write_synthetic_corpus(
        Path(__file__).parent / "sample",
        n_talkers=4,
        lexicon={word: WORDS[word] for word in SAID.split()},
        repetitions=1,
        words_per_file=9,
    )
