"""Tokens with enough of their surroundings to be heard."""

from __future__ import annotations

import io
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import soundfile
import soxr
from numpy.typing import ArrayLike

from graphphon.acoustics.audio import Stretch
from graphphon.measures.planning import NO_TIMES, audio_rows
from graphphon.measures.reading import stretches
from graphphon.plots.html import data_address
from graphphon.provenance.left_out import LeftOut
from graphphon.schema import LANDMARK_KINDS

if TYPE_CHECKING:
    from graphphon.query.nodes import NodeSet

_FURTHEST_IN_WORD, _LONGEST = 0.4, 10.0
_HIGHEST_RATE = 22_050


def heard_stretches(
    nodes: NodeSet, ids: ArrayLike, left_out: LeftOut, *, padding: float
) -> Iterator[tuple[dict[str, Any], Stretch]]:
    """Yield each token's row, and its audio with as much of its word as lies near."""
    times = ["start_time", "end_time", *LANDMARK_KINDS]
    word = "word_token.start_time AS word_start, word_token.end_time AS word_end"
    tokens = nodes.with_ids(np.asarray(ids))
    rows = audio_rows(
        tokens, left_out, "talker, word, phone, recording.id AS recording", *times, word
    )
    rows = rows.astype(dict.fromkeys([*times, "word_start", "word_end"], float))
    left_out.add(NO_TIMES, rows["id"][rows[times].isna().all(axis=1)])
    rows = rows.dropna(subset=times, how="all")
    first, last = rows[times].min(axis=1), rows[times].max(axis=1)
    starts = np.fmin(first, rows["word_start"].clip(first - _FURTHEST_IN_WORD)).to_numpy()
    ends = np.fmax(last, rows["word_end"].clip(upper=last + _FURTHEST_IN_WORD)).to_numpy()
    records = rows.assign(
        first=rows["start_time"].fillna(first), last=rows["end_time"].fillna(last)
    ).to_dict("records")
    for at, stretch in stretches(rows, starts, ends.clip(max=starts + _LONGEST), padding, left_out):
        yield records[at], stretch


def clips(nodes: NodeSet, ids: ArrayLike) -> dict[int, dict[str, Any]]:
    """Return what a page needs to play and draw each token that has audio."""
    found = {}
    for row, (samples, own_rate, start) in heard_stretches(nodes, ids, LeftOut(), padding=0.08):
        rate, buffer = min(own_rate, _HIGHEST_RATE), io.BytesIO()
        samples = soxr.resample(samples, own_rate, rate) if rate < own_rate else samples
        soundfile.write(buffer, samples.clip(-1, 1), rate, "PCM_16", format="FLAC")
        found[row["id"]] = {
            "audio": data_address("audio/flac", buffer.getvalue()),
            "rate": rate,
            "start": round(start, 6),
            "span": [row["first"], row["last"]],
            "landmarks": {kind: row[kind] for kind in LANDMARK_KINDS if np.isfinite(row[kind])},
        }
    return found
