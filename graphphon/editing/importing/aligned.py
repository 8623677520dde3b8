"""Importing files of aligned words and phones."""

import numpy as np
import pandas as pd
import pyarrow as pa

from graphphon.editing.importing.building import (
    STRUCTURE,
    batches,
    phonotactics_for,
    stored_forms,
    write_structure,
)
from graphphon.editing.importing.edit import Edit
from graphphon.editing.importing.vocabulary import dictionary_for
from graphphon.editing.properties import set_properties
from graphphon.enrich.marks import landmarks_from_marks
from graphphon.enrich.runs import nullable, per_label
from graphphon.enrich.speech import Speech
from graphphon.enrich.syllables import Phonotactics
from graphphon.parallel.progress import progress
from graphphon.phones.alphabets import features_of, likeliest_alphabet
from graphphon.readers.intervals import take_intervals
from graphphon.readers.notes import Notes
from graphphon.readers.transcripts import Transcripts
from graphphon.store.ids import Ids
from graphphon.store.matching import followed_ids, matched_ids

_ANNOTATION_KEY = ["source_id", "tier", "label", "start_time", "end_time"]


def add_transcripts(edit: Edit, found: Transcripts, *, prevoiced: str) -> tuple[Ids, Phonotactics]:
    """Put the files' nodes in place of any that they gave before. Return their source ids."""
    change = edit.change
    sources = edit.catalog.register([(file.path, file.digest) for file in found.files], change)
    sounds = [file.sound for file in found.files]
    recordings = edit.catalog.record(list(zip(sources.tolist(), sounds, strict=True)), change)
    edit.catalog.write(change, edit.removal)
    for node in (*STRUCTURE, "Annotation"):
        change.delete(node, "source_id", sources[sources < edit.before.manifest.next_id])

    intervals = take_intervals(found)
    ends = np.searchsorted(intervals["file"], np.arange(len(sources) + 1))
    groups = batches(pd.Series(np.diff(ends)))

    def batch(files: Ids) -> tuple[pd.DataFrame, Speech, pd.DataFrame]:
        rows = intervals.iloc[ends[files[0]] : ends[files[-1] + 1]]
        rows = rows.assign(
            source_id=sources[rows["file"]],
            recording_id=recordings[rows["file"]],
            talker_id=edit.vocabulary.ids("Talker", rows["talker"]),
        ).drop(columns=["file", "talker"])
        words, phones = (rows[rows["role"] == role] for role in ("word", "phone"))
        return rows[~rows["role"].isin(["word", "phone"])], *Speech.from_tiers(words, phones)

    # Onsets are learned from all files before any is built. Only one batch is held at a time.
    forms, words = stored_forms(change), set()
    symbols = set(edit.vocabulary.known["Phone"])
    for files in reversed(groups):
        first = batch(files)
        symbols.update(first[1].phones["symbol"].cat.categories)
        words.update(first[1].words["text"].cat.categories.tolist())
        forms.update(phones for _, phones in first[1].forms[1])
    alphabet = likeliest_alphabet(symbols)
    dictionary = dictionary_for(words, alphabet, change)
    symbols.update(s for entries in dictionary.values() for entry in entries for s in entry.phones)
    phonotactics = phonotactics_for(edit, forms, symbols, alphabet)

    for files in progress(groups, "Building structure", total=len(groups)):
        others, speech, in_pauses = first if files is groups[0] else batch(files)
        tokens = write_structure(edit, speech, sources[files], phonotactics, dictionary)
        others = others[
            per_label(others["label"], lambda text: bool(text.strip()), bool) | others["is_point"]
        ]
        is_mark = others["role"] != "annotation"
        unplaced = _add_landmarks(
            edit, others[is_mark], speech, tokens, sources[files], alphabet, prevoiced
        )
        _add_annotations(edit, pd.concat([others[~is_mark], unplaced]), sources[files])
        _remark(edit, found.notes, "phone", "in a pause word, so not made a token", in_pauses)
        _remark(
            edit, found.notes, "mark", "with no token of its own, kept as an annotation", unplaced
        )

    if found.talkers:
        talkers = pd.DataFrame(found.talkers.values())
        ids = edit.vocabulary.ids("Talker", talkers.pop("name"))
        set_properties(change, "Talker", "imported", talkers.set_axis(ids))
    return sources, phonotactics


def _add_landmarks(
    edit: Edit,
    marks: pd.DataFrame,
    speech: Speech,
    tokens: Ids,
    sources: Ids,
    alphabet: str,
    prevoiced: str,
) -> pd.DataFrame:
    """Return the marks that no token took."""
    if marks.empty and not edit.before.count("Landmark"):
        return marks

    def is_stop(symbol: str) -> bool:
        features = features_of(symbol, alphabet)
        return features is not None and features.manner in ("stop", "affricate")

    stops = per_label(speech.phones["symbol"], is_stop, bool)
    found, unplaced = landmarks_from_marks(marks, speech.phones, stops, prevoiced=prevoiced)
    rows = found.pop("token").to_numpy()
    owners = {"token_id": tokens[rows], "source_id": speech.phones["source_id"].to_numpy()[rows]}
    edit.write_landmarks(found.reset_index(drop=True).assign(**owners), sources)
    return unplaced


def _add_annotations(edit: Edit, rows: pd.DataFrame, sources: Ids) -> None:
    old = edit.stored("Annotation", _ANNOTATION_KEY, sources)
    matched = followed_ids(rows, old, _ANNOTATION_KEY[:3], matched_ids(rows, old, _ANNOTATION_KEY))
    ids = edit.assign_ids("Annotation", matched, old)
    talkers = rows["talker_id"].to_numpy()
    columns = {name: pa.array(rows[name]) for name in (*_ANNOTATION_KEY, "recording_id")}
    columns |= {
        "id": ids,
        "sequence": np.arange(len(rows)),
        "duration": (rows["end_time"] - rows["start_time"]).round(9).to_numpy(),
        "talker_id": nullable(talkers, talkers >= 0),
    }
    edit.change.append("Annotation", columns)


def _remark(edit: Edit, notes: Notes, noun: str, what: str, rows: pd.DataFrame) -> None:
    for source in rows["source_id"].tolist():
        notes.remark(noun, what, edit.catalog.sources[source]["path"])
