"""The sample's synthetic speech, with its true word times."""

from pathlib import Path

import numpy as np
import soundfile

from graphphon.readers.textgrid import parse_textgrid

SAMPLE = Path(__file__).parents[2] / "data" / "sample"


def tiers_of(grid):
    """Return each tier's labelled intervals, by its name."""
    return {
        tier.name: [row for row in zip(tier.starts, tier.ends, tier.labels, strict=True) if row[2]]
        for tier in parse_textgrid(grid.read_bytes()).tiers
    }


def spoken(name):
    """Return a recording's samples at 16 kHz, its text and its words."""
    stem = SAMPLE / name[:3] / name
    words = tiers_of(stem.with_suffix(".TextGrid"))["words"]
    samples = soundfile.read(stem.with_suffix(".wav"))[0]
    return samples, " ".join(label for _, _, label in words), words


def assert_near(found, words, later=0.0):
    assert [label for _, _, label in found] == [label for _, _, label in words]
    errors = np.array([row[:2] for row in found]) - np.array([row[:2] for row in words]) - later
    assert np.median(np.abs(errors)) <= 0.02
    assert np.abs(errors).max() < 0.12
