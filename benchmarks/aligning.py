"""TIMIT's sample aligned from its audio and text alone, against its makers' marks.

It needs `timit-sample` in the folder that GRAPHPHON_TEST_DATA names. The landmark detector's
weights were fitted on that sample, so the VOT figures show what the aligner's edges cost, and not
how the detector does on new talkers.
"""

import os
import shutil
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np
import pandas as pd

import graphphon as gp
from benchmarks.timing import report

# TIMIT's phones that the dictionary spells otherwise. A flap could be either of two, so it stays.
_AS_IN_THE_DICTIONARY = {
    "ax": "ah",
    "ax-h": "ah",
    "ix": "ih",
    "axr": "er",
    "ux": "uw",
    "hv": "hh",
    "el": "l",
    "em": "m",
    "en": "n",
    "nx": "n",
    "eng": "ng",
}
_COLUMNS = "recording.audio AS audio, start_time, end_time"
_MARKED_STOPS = (
    "phone.manner = 'stop' AND A IS NOT NULL AND next.phone.is_vowel AND next.phone != 'ax-h'"
)


def run(seed, scratch):
    sample = Path(os.environ.get("GRAPHPHON_TEST_DATA", ""), "timit-sample")
    if not sample.is_dir():
        report("Aligning TIMIT's sample", "not run: set GRAPHPHON_TEST_DATA")
        return
    for what, figure, target in scores(sample, scratch):
        report(what, figure, target)


def scores(sample, scratch):
    for path in [*sample.glob("*/*.wav"), *sample.glob("*/*.txt")]:
        (scratch / "plain" / path.parent.name).mkdir(parents=True, exist_ok=True)
        shutil.copy(path, scratch / "plain" / path.parent.name)
    summary = gp.align(scratch / "plain", scratch / "grids")
    ours = gp.import_corpus(scratch / "grids", scratch / "ours.gp", audio=summary.audio)
    marked = gp.import_corpus(sample, scratch / "marked.gp")

    our_words = _split_at_hyphens(_rows(ours.nodes("WordToken"), "word"))
    words = _paired(_rows(marked.nodes("WordToken"), "word"), our_words)
    found = f"{words['our_id'].count():,} of {len(words):,}"
    yield "TIMIT aligned: its words that are there", found, "all"
    yield "its words that the dictionary lacks", summary.unknown_words.total(), ""
    yield "word edges", _edge_errors(words), ""
    yield "word edges, if spread by their letters", _edge_errors(_spread_by_letters(words)), ""
    phones = _paired(*(_rows(corpus.tokens(), "phone") for corpus in (marked, ours)))
    share = phones["our_id"].notna().mean()
    yield f"phone edges, of the {share:.0%} of phones named alike", _edge_errors(phones), ""

    stops = marked.tokens(_MARKED_STOPS).table("id, vot").merge(phones, on="id")
    ours.tokens("phone.manner = 'stop'").detect_landmarks()
    detected = ours.tokens().table("id, vot").set_index("id")["vot"]
    errors = (stops["our_id"].map(detected) - stops["vot"]).abs().astype(float)
    figure = (
        f"{np.mean(errors <= 0.010 + 1e-9):.1%} of {len(stops)} within 10 ms "
        f"({errors.isna().sum()} not aligned as that stop or not detected)"
    )
    yield "detected VOT (detector fitted on these talkers)", figure, "80%"


def _rows(nodes, label):
    rows = nodes.table(f"id, {label} AS label, {_COLUMNS}")
    rows["audio"] = [Path(path).parts[-2:] for path in rows["audio"]]
    rows["label"] = rows["label"].astype(str).str.lower()
    if label == "phone":
        rows["label"] = rows["label"].replace(_AS_IN_THE_DICTIONARY)
    return rows.sort_values(["audio", "start_time"])


def _split_at_hyphens(words):
    """TIMIT has twenty-two as two words. We keep it as one, so the edge inside it is not scored."""
    parts = words.assign(label=words["label"].str.split("-")).explode("label", ignore_index=True)
    parts.loc[parts["id"].duplicated(keep="first"), "start_time"] = np.nan
    parts.loc[parts["id"].duplicated(keep="last"), "end_time"] = np.nan
    return parts.assign(id=parts.index)


def _paired(marked, ours):
    """Return TIMIT's rows, each beside ours with the same label at the same place in the order."""
    our_ids, by_audio = {}, dict(list(ours.groupby("audio")))
    for audio, theirs in marked.groupby("audio"):
        own = by_audio.get(audio, ours[:0])
        matcher = SequenceMatcher(None, list(theirs["label"]), list(own["label"]), autojunk=False)
        for at, own_at, size in matcher.get_matching_blocks():
            pairs = theirs["id"].iloc[at : at + size], own["id"].iloc[own_at : own_at + size]
            our_ids.update(zip(*pairs, strict=True))
    paired = marked.assign(our_id=marked["id"].map(our_ids))
    return paired.merge(ours.add_prefix("our_"), how="left", on="our_id")


def _spread_by_letters(words):
    """The simplest baseline, which is even told where each sentence starts and ends."""
    letters, sentence = words["label"].str.len(), words["audio"]
    start = words["start_time"].groupby(sentence).transform("min")
    length = words["end_time"].groupby(sentence).transform("max") - start
    per_letter = length / letters.groupby(sentence).transform("sum")
    ends = start + letters.groupby(sentence).cumsum() * per_letter
    return words.assign(our_start_time=ends - letters * per_letter, our_end_time=ends)


def _edge_errors(pairs):
    differences = [pairs[f"our_{edge}"] - pairs[edge] for edge in ("start_time", "end_time")]
    errors = 1000 * pd.concat(differences).dropna().abs()
    within = ", ".join(f"{np.mean(errors <= ms):.0%} within {ms}" for ms in (10, 20, 50))
    return f"median {errors.median():.0f} ms, mean {errors.mean():.0f}; {within}"
