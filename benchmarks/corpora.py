"""Large synthetic corpora."""

import os
import struct
from itertools import cycle, islice

import numpy as np

from graphphon.studies.synthetic import script_textgrid, write_synthetic_corpus
from graphphon.synthesis.inventory import invented_words, zipf_choice
from graphphon.synthesis.script import Voice, write_script

WORDS_AN_HOUR = 6500


def write_corpus(folder, *, n_files, words_per_file, seed, n_talkers=50, distinct=None):
    """Write MFA's layout, with silent audio. Only `distinct` grids differ; the rest repeat them."""
    rng = np.random.default_rng(seed)
    lexicon = invented_words(5000, rng)
    spellings = np.array(list(lexicon))

    def grid():
        words = spellings[zipf_choice(len(lexicon), words_per_file, rng)].tolist()
        script = write_script(words, lexicon, Voice.draw("F", rng), rng)
        return script_textgrid(script, with_vot=False), script.duration

    grids = [grid() for _ in range(distinct or n_files)]
    for number, (text, duration) in enumerate(islice(cycle(grids), n_files)):
        stem = folder / f"s{number % n_talkers:03}" / f"take{number:05}"
        stem.parent.mkdir(parents=True, exist_ok=True)
        stem.with_suffix(".TextGrid").write_text(text)
        _write_silence(stem.with_suffix(".wav"), round(duration * 16_000))
    return folder


def write_speech(folder, *, copies, seed):
    """Write seven minutes of eight talkers, and link to them again under other talkers' names."""
    if not (original := folder.with_name("original")).exists():
        write_synthetic_corpus(original, seed=seed)
    for copy in range(copies):
        for path in original.glob("*/*"):
            link = folder / f"{path.parent.name}-{copy}" / path.name
            link.parent.mkdir(parents=True, exist_ok=True)
            os.link(path, link)
    return folder


def _write_silence(path, frames):
    """Write a WAV header, and leave the samples as a hole in the file."""
    fields = b"RIFF", 36 + 2 * frames, b"WAVEfmt ", 16, 1, 1, 16_000, 32_000, 2, 16, b"data"
    with path.open("wb") as file:
        file.write(struct.pack("<4sI8sIHHIIHH4sI", *fields, 2 * frames))
        file.truncate(44 + 2 * frames)
