"""Utterances, word tokens, syllables and tokens, with their positions, counts and links."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from graphphon.enrich.forms import ROLES, Dictionary, describe_forms
from graphphon.enrich.runs import Indices, Runs, count_by, keyed, lookup, nullable, per_label
from graphphon.enrich.speech import Speech, midpoints
from graphphon.enrich.syllables import Phonotactics

Columns = dict[str, Any]

_OWNERS = ("source_id", "recording_id", "talker_id", "channel")
_GAP_ROUNDING = 1e-6


@dataclass(frozen=True)
class Structure:
    """Columns by node type, before there are ids.

    A relation to one of these node types holds row numbers, and one to a Word or Phone holds
    its key. A word token's `form` is a row of `forms`.
    """

    nodes: dict[str, Columns]
    forms: pd.DataFrame


def build_structure(
    speech: Speech, *, pause: float, phonotactics: Phonotactics, dictionary: Dictionary
) -> Structure:
    words, phones = speech.words, speech.phones
    utterances, utterance_of_word, utterance_of_phone = _utterances(speech, pause)
    word = phones["word"].to_numpy()
    in_word = Runs(word)

    form, distinct = speech.forms
    forms, form_phones = describe_forms(distinct, phonotactics, dictionary)
    form_of_phone = lookup(form, word)
    first_of_form = lookup(forms["first"].to_numpy(), form_of_phone)
    form_row = np.where(word < 0, -1, first_of_form + in_word.offsets())
    role = lookup(form_phones["role"].to_numpy(), form_row)
    opens = lookup(form_phones["opens_syllable"].to_numpy(), form_row, False)
    syllable = np.where(role < 0, -1, opens.cumsum() - 1)
    in_syllable = Runs(syllable)

    is_nucleus = per_label(phones["symbol"], phonotactics.nuclei.__contains__, bool)
    stress = _stress_on_nuclei(phones, is_nucleus)
    if dictionary:
        listed = lookup(form_phones["stress"].to_numpy(float, na_value=np.nan), form_row, np.nan)
        stress = np.where(np.isnan(stress), listed, stress)

    tokens = _spoken(phones, Runs(utterance_of_phone), position=None) | {
        **in_word.places("position", "word"),
        **in_syllable.places("syllable_position", "syllable"),
        **_rows_of(form_phones, ["slot", "edit", "dictionary_phone"], form_row),
        "syllable_role": pd.Categorical.from_codes(role, ROLES),
        "stress": nullable(stress, ~np.isnan(stress)),
        "tone": phones["tone"].array,
        "phone": phones["symbol"].array,
        "word": words["text"].array.take(word, allow_fill=True),
        "word_token": word,
        "syllable": syllable,
    }

    first_token, last_token = in_word.edge_rows(len(words))
    nuclei = np.flatnonzero(role == ROLES.index("nucleus"))
    word_tokens = _spoken(words, Runs(utterance_of_word), position="position") | {
        **_counts(word, word[nuclei], len(words)),
        **_rows_of(forms, ["n_substitutions", "n_insertions", "n_deletions", "deleted"], form),
        "word": words["text"].array,
        "form": form,
        "first_token": first_token,
        "last_token": last_token,
    }

    first, last = in_syllable.edge_rows(len(nuclei))
    in_utterance = Runs(utterance_of_phone[nuclei])
    starts, ends = phones["start_time"].to_numpy()[first], phones["end_time"].to_numpy()[last]
    syllables = _timed(phones, nuclei, starts, ends) | {
        **Runs(word[nuclei]).places("position", "word"),
        **in_utterance.places(None, "utterance"),
        **in_utterance.chain(),
        "stress": tokens["stress"].take(nuclei),
        "tone": phones["tone"].array.take(nuclei),
        "n_phones": last - first + 1,
        "nucleus": nuclei,
        "word_token": word[nuclei],
        "utterance": in_utterance.groups,
    }

    n_utterances = len(utterances["duration"])
    utterances |= _counts(utterance_of_phone, utterance_of_phone[is_nucleus], n_utterances)
    utterances["n_words"] = count_by(utterance_of_word, n_utterances)
    seconds = np.where(utterances["duration"] > 0, utterances["duration"], np.nan)
    rate = utterances["n_syllables"].to_numpy(zero_copy_only=False) / seconds
    utterances["speech_rate"] = nullable(rate, ~np.isnan(rate))

    nodes = {
        "Utterance": utterances,
        "WordToken": word_tokens,
        "Syllable": syllables,
        "Token": tokens,
    }
    return Structure(nodes, forms)


def _stress_on_nuclei(phones: pd.DataFrame, is_nucleus: np.ndarray) -> np.ndarray:
    """Return each phone's stress. A mark on an onset goes to the next nucleus of its word."""
    stress = phones["stress"].to_numpy(float, copy=True)
    onsets = np.flatnonzero(~np.isnan(stress) & ~is_nucleus)
    following = np.append(np.flatnonzero(is_nucleus), -1)
    nuclei = following[np.searchsorted(following[:-1], onsets)]
    has_nucleus = nuclei >= 0
    for owner in ("stream", "word"):
        has_nucleus &= phones[owner].to_numpy()[onsets] == phones[owner].to_numpy()[nuclei]
    onsets, nuclei = onsets[has_nucleus], nuclei[has_nucleus]
    stress[nuclei] = np.where(np.isnan(stress[nuclei]), stress[onsets], stress[nuclei])
    stress[onsets] = np.nan
    return stress


def _utterances(speech: Speech, pause: float) -> tuple[Columns, Indices, Indices]:
    """Cut each stream at its pauses. Return the utterances, and that of each word and phone."""
    words, phones = speech.words, speech.phones
    word = phones["word"].to_numpy()
    shared = [*_OWNERS, "stream", "start_time", "end_time"]
    units = pd.concat([words[shared], phones.loc[word < 0, shared]])
    order = np.argsort(keyed(units["stream"].to_numpy(), midpoints(units)), kind="stable")
    units = units.take(order)

    streams, starts = units["stream"].to_numpy(), units["start_time"].to_numpy()
    reached = np.maximum.accumulate(keyed(streams, units["end_time"].to_numpy())).imag
    begins = Runs(streams).is_first | (starts - np.roll(reached, 1) >= pause - _GAP_ROUNDING)
    of_unit = np.empty(len(units), np.intp)
    of_unit[order] = begins.cumsum() - 1
    of_phone = lookup(of_unit, word)
    of_phone[word < 0] = of_unit[len(words) :]

    spans = Runs(begins.cumsum())
    in_stream = Runs(streams[begins])
    times = starts[spans.firsts], reached[spans.lasts]
    utterances = _timed(units, spans.firsts, *times) | in_stream.chain() | in_stream.gaps(*times)
    return utterances | {"position": in_stream.offsets() + 1}, of_unit[: len(words)], of_phone


def _spoken(intervals: pd.DataFrame, in_utterance: Runs, *, position: str | None) -> Columns:
    """Return what word tokens and tokens have alike."""
    times = intervals["start_time"].to_numpy(), intervals["end_time"].to_numpy()
    return _timed(intervals, slice(None), *times) | {
        **in_utterance.places(position, "utterance"),
        **in_utterance.chain(),
        **Runs(intervals["stream"].to_numpy()).gaps(*times),
        "label": intervals["label"].array,
        "utterance": in_utterance.groups,
    }


def _timed(
    owners: pd.DataFrame, rows: Indices | slice, starts: np.ndarray, ends: np.ndarray
) -> Columns:
    columns = {name: owners[name].to_numpy()[rows] for name in _OWNERS}
    return columns | {
        "channel": nullable(columns["channel"], columns["channel"] > 0),
        "sequence": np.arange(len(starts)),
        "start_time": starts,
        "end_time": ends,
        # Rounded, or a phone from 0.30 to 0.35 would fail `duration >= 0.05`.
        "duration": np.maximum(ends - starts, 0).round(9),
    }


def _counts(owner_of_phones: Indices, owner_of_nuclei: Indices, n_owners: int) -> Columns:
    """Return counts of phones and syllables, which are unknown where no phone is marked."""
    n_phones = count_by(owner_of_phones, n_owners)
    return {
        "n_phones": nullable(n_phones, n_phones > 0),
        "n_syllables": nullable(count_by(owner_of_nuclei, n_owners), n_phones > 0),
    }


def _rows_of(table: pd.DataFrame, names: list[str], rows: Indices) -> Columns:
    def taken(column: pd.Series) -> pd.Categorical | pa.Array:
        if column.dtype == "str":
            return pd.Categorical(column).take(rows, allow_fill=True)
        return pa.array(column.array.take(rows, allow_fill=True))

    return {name: taken(table[name]) for name in names if name in table}
