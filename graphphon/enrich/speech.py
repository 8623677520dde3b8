"""Telling speech from pauses, and joining phones to their words."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from graphphon.enrich.runs import Indices, Runs, keyed, lookup, per_label, relabelled, scrambled
from graphphon.phones.labels import is_pause

# TIMIT's names for pauses among phones. As a word with phones in it, "pau" is Portuguese.
_ALSO_WORDS = ("pau", "epi")


@dataclass(frozen=True)
class Speech:
    """Spoken words and phones, in order of time within each `stream`: one talker in one file.

    Both tables have `source_id`, `talker_id`, `recording_id`, `channel`, `label` and times.
    Words have `text`. Phones have `symbol`, which is empty for a pause, `stress` and `tone`, and
    gain `word`, which is a row of the words or -1.
    """

    words: pd.DataFrame
    phones: pd.DataFrame

    @classmethod
    def from_spoken(cls, words: pd.DataFrame, phones: pd.DataFrame) -> Self:
        words, phones = _in_streams(words, phones)
        return cls._joined(words, phones, _containing(words, phones))

    @classmethod
    def from_tiers(cls, words: pd.DataFrame, phones: pd.DataFrame) -> tuple[Self, pd.DataFrame]:
        """Return the speech on word and phone tiers, and the phones that lay in a pause word."""
        words, phones = _in_streams(words, phones[per_label(phones["symbol"], bool, bool)])
        is_pause_word = per_label(words["label"], is_pause, bool)
        doubtful = np.flatnonzero(
            per_label(words["label"], lambda w: w.lower() in _ALSO_WORDS, bool)
        )
        if len(doubtful):
            holders = _containing(words.iloc[doubtful], phones)
            is_pause_word[doubtful[holders[holders >= 0]]] = False
        spoken, pauses = words[~is_pause_word], words[is_pause_word]

        word = _containing(spoken, phones)
        # A word tier with nothing on it says nothing about where the pauses are.
        loose = np.flatnonzero((word < 0) & np.isin(phones["stream"], spoken["stream"].unique()))
        kept = np.ones(len(phones), bool)
        kept[loose[_containing(pauses, phones.iloc[loose]) >= 0]] = False
        return cls._joined(spoken, phones[kept], word[kept]), phones[~kept]

    @classmethod
    def _joined(cls, words: pd.DataFrame, phones: pd.DataFrame, word: Indices) -> Self:
        texts, symbols = relabelled(words["text"], str), relabelled(phones["symbol"], str)
        return cls(
            words.assign(text=texts).reset_index(drop=True),
            phones.assign(symbol=symbols, word=word).reset_index(drop=True),
        )

    @cached_property
    def forms(self) -> tuple[Indices, list[tuple[str, tuple[str, ...]]]]:
        """Return each word token's form, and the distinct forms: a word with the phones said."""
        in_words = Runs(self.phones["word"].to_numpy())
        symbols, texts = self.phones["symbol"].cat, self.words["text"].cat
        codes = symbols.codes.to_numpy()
        first, last = in_words.edge_rows(len(self.words))
        sums = np.append(scrambled(codes, in_words.offsets()).cumsum(), np.uint64(0))
        hashes = np.where(
            first < 0, 0, sums[last] - lookup(sums[:-1], np.maximum(first - 1, -1), 0)
        )
        text_codes = texts.codes.to_numpy()
        form, distinct = pd.factorize(hashes + scrambled(text_codes, np.full(len(first), -1)))

        examples = np.empty(len(distinct), np.intp)
        examples[form] = np.arange(len(form))
        said = symbols.categories.to_numpy(object)[codes].tolist()
        spans = zip(first[examples].tolist(), last[examples].tolist(), strict=True)
        phones = [tuple(said[start : end + 1]) if start >= 0 else () for start, end in spans]
        return form, list(zip(texts.categories[text_codes[examples]].tolist(), phones, strict=True))


def midpoints(intervals: pd.DataFrame) -> np.ndarray:
    return (intervals["start_time"].to_numpy() + intervals["end_time"].to_numpy()) / 2


def _in_streams(words: pd.DataFrame, phones: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    def owners(table: pd.DataFrame) -> np.ndarray:
        return scrambled(table["source_id"].to_numpy(), table["talker_id"].to_numpy())

    streams, _ = pd.factorize(np.concatenate([owners(phones), owners(words)]))

    def ordered(table: pd.DataFrame, stream: Indices) -> pd.DataFrame:
        order = np.argsort(keyed(stream, midpoints(table)), kind="stable")
        return table.assign(stream=stream).take(order)

    return ordered(words, streams[len(phones) :]), ordered(phones, streams[: len(phones)])


def _containing(outer: pd.DataFrame, inner: pd.DataFrame) -> Indices:
    """Return the row of `outer` that each midpoint of `inner` lies in: the later, if two."""
    streams, middles = outer["stream"].to_numpy(), midpoints(inner)
    starts = np.maximum.accumulate(keyed(streams, outer["start_time"].to_numpy()))
    row = np.searchsorted(starts, keyed(inner["stream"].to_numpy(), middles), side="right") - 1
    inside = lookup(streams, row) == inner["stream"].to_numpy()
    return np.where(inside & (middles <= lookup(outer["end_time"].to_numpy(), row)), row, -1)
