"""What a user would write instead of importing: one table of phones with their words."""

import sys
from pathlib import Path

import pandas as pd
import soundfile
from praatio import textgrid


def phone_table(folder):
    rows = []
    for path in sorted(Path(folder).rglob("*.TextGrid")):
        grid = textgrid.openTextgrid(str(path), includeEmptyIntervals=False)
        audio = soundfile.info(path.with_suffix(".wav"))
        words, at = grid.getTier("words").entries, 0
        about = path.parent.name, path.stem, audio.samplerate
        for start, end, label in grid.getTier("phones").entries:
            while at + 1 < len(words) and words[at].end < (start + end) / 2:
                at += 1
            rows.append((*about, words[at].label, label, start, end))
    return pd.DataFrame(rows, columns=["talker", "file", "rate", "word", "phone", "start", "end"])


if __name__ == "__main__":
    phone_table(sys.argv[1])
