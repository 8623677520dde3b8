"""Fit the landmark network, or score it on talkers that it was not fitted on.

    python -m fitting.landmarks fit DATA      writes graphphon/landmarks/weights.npz
    python -m fitting.landmarks score DATA    prints the table in docs/landmarks.md

DATA holds timit-sample/ and l2t-stops/. Both need the `fit` extra.
"""

import logging
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from fitting import stops as variation
from graphphon.landmarks import network
from graphphon.landmarks.bands import FRAME, band_levels
from graphphon.landmarks.release import AFTER, BEFORE, find_release

WEIGHTS = Path(network.__file__).with_name("weights.npz")
# How many varied copies of each stop are made. The poster's test sets are never fitted on.
COPIES = {
    "timit": 36,
    "burst only": 8,
    "onset only": 4,
    "unreleased": 6,
    "no stop": 2,
    "laboratory": 14,
    "synthetic": 4,
}
N_SCORED, WIDTH, STEPS, BATCH, FOLDS = 240, 32, 4000, 32, 4


def example(stop):
    """Return inputs, the frames that may be chosen, and the frames of the two landmarks."""
    audio = stop.audio.cut(stop.start - BEFORE, stop.end + AFTER)
    levels = band_levels(audio.samples, audio.sample_rate)
    frames = network.inputs(levels, stop.start - audio.start, stop.end - audio.start)
    surplus = len(frames) - N_SCORED - 2 * network.REACH
    frames = np.pad(frames[max(surplus, 0) :], ((max(-surplus, 0), 0), (0, 0)))
    marks = (np.array([stop.burst, stop.onset]) - audio.start) / FRAME - surplus - network.REACH
    allowed = np.arange(N_SCORED) >= -surplus
    targets = np.nan_to_num(np.exp(-0.5 * ((np.arange(N_SCORED) - marks[:, None]) / 1.3) ** 2))
    targets = targets * allowed / np.maximum((targets * allowed).sum(axis=1, keepdims=True), 1)
    targets = np.column_stack([targets, [not stop.is_released, 0]])
    return frames.astype("f2"), allowed, targets.astype("f2")


def examples_of(stops):
    rng = np.random.default_rng(0)
    copies = [stop for stop in stops for _ in range(COPIES.get(stop.kind, 0))]
    parts = zip(*(example(variation.varied(stop, rng)) for stop in copies), strict=True)
    return [torch.from_numpy(np.stack(part)) for part in parts], [stop.talker for stop in copies]


def fit(examples, rows):
    torch.manual_seed(0)
    shapes = {"in": (network.N_INPUTS, WIDTH), "in_bias": (WIDTH,)}
    for d in network.DILATIONS:
        shapes |= {f"taps{d}": (3, WIDTH, WIDTH), f"bias{d}": (WIDTH,)}
    shapes |= {"out": (WIDTH, 2), "out_bias": (2,)}
    weights = {
        name: (torch.randn(shape) * (0.2 if name == "in" else 0.05)).requires_grad_()
        for name, shape in shapes.items()
    }
    optimiser = torch.optim.AdamW(weights.values(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, total_steps=STEPS)
    no_release = torch.tensor([[0.0], [-1e4]]).expand(BATCH, 2, 1)
    for batch in np.random.default_rng(0).choice(rows, (STEPS, BATCH)):
        frames, allowed, targets = (part[batch] for part in examples)
        odds = network.scores(frames.float(), weights).transpose(1, 2)
        odds = torch.cat([odds.masked_fill(~allowed[:, None], -1e4), no_release], dim=2)
        optimiser.zero_grad()
        (-(odds.log_softmax(dim=2) * targets.float()).sum() / BATCH).backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 2)
        optimiser.step()
        schedule.step()
    return {name: values.detach().numpy() for name, values in weights.items()}


def trials(stop, rng):
    """Yield the conditions in which a held-out stop is tested, each with its audio."""
    if stop.kind == "timit":
        yield "TIMIT", stop
        if stop.phone in "bdg":
            yield "TIMIT, /b d g/ alone", stop
        yield "TIMIT at 8 kHz", variation.resampled(stop, 8000)
        yield "TIMIT, simulated microphones", variation.through_another_microphone(stop, rng)
    elif "laboratory" in stop.kind:
        yield "Laboratory /t k/", variation.padded(stop, rng)
        yield "Laboratory /t k/ at 16 kHz", variation.resampled(variation.padded(stop, rng), 16_000)
    elif stop.kind == "unreleased":
        yield "TIMIT taps and unreleased stops", stop


def outcome(stop, weights):
    audio = stop.audio.cut(stop.start - BEFORE, stop.end + AFTER)
    if not (found := find_release(audio, stop.start, stop.end, weights)):
        return {"error": np.inf, "found": False}
    error = abs(found.vowel_onset - found.burst - stop.onset + stop.burst)
    confidence = min(found.burst_confidence, found.voicing_confidence)
    return {"error": error, "found": True, "confidence": confidence}


def score(stops):
    examples, talkers = examples_of(stops)
    names = sorted({stop.talker for stop in stops})
    rng, rows = np.random.default_rng(1), []
    for fold in range(FOLDS):
        held_out = names[fold::FOLDS]
        weights = fit(examples, np.flatnonzero(~np.isin(talkers, held_out)))
        for stop in (stop for stop in stops if stop.talker in held_out):
            for name, heard in trials(stop, rng):
                rows.append(
                    {"test": name} | outcome(variation.with_edges_moved(heard, rng), weights)
                )
    results = pd.DataFrame(rows)
    results["within 10 ms"], results["within 5 ms"] = (results["error"] <= s for s in (0.01, 0.005))
    shares = {name: (name, "mean") for name in ("found", "within 10 ms", "within 5 ms")}
    print(results.groupby("test").agg(n=("found", "size"), **shares).round(3).to_string())
    timit = results[results["test"] == "TIMIT"]
    bins = pd.cut(timit["confidence"], [0, 0.5, 0.8, 1])
    print(timit.groupby(bins).agg(n=("found", "size"), **shares).round(3).to_string())


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    torch.set_num_threads(1)
    action, data = sys.argv[1:]
    with tempfile.TemporaryDirectory() as scratch:
        marked = variation.read_stops(Path(data), Path(scratch))
    if action == "fit":
        made, owners = examples_of(marked)
        np.savez(WEIGHTS, **fit(made, np.arange(len(owners))))
    else:
        score(marked)
