"""Making a store, or adding to one."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from graphphon.corpus.corpus import Corpus, PathLike, open_store

if TYPE_CHECKING:
    import pandas as pd


def import_corpus(
    source: PathLike | pd.DataFrame,
    store: PathLike,
    *,
    format: str | None = None,
    audio: PathLike | None = None,
    talker: str | int | None = None,
    word_tier: str | None = None,
    phone_tier: str | None = None,
    vot_tier: str | None = None,
    burst_tier: str | None = None,
    prevoiced: str | None = None,
    channel: int | None = None,
    columns: Mapping[str, str] | None = None,
    time_unit: str | None = None,
    sheet: str | None = None,
    pause: float | None = None,
    onsets: Iterable[str] | None = None,
    dictionary: PathLike | None = None,
    skip_bad: bool = False,
    replace: bool = False,
) -> Corpus:
    """Read a corpus into a store, new or existing, in one commit. See docs/importing.md.

    Unchanged files are passed over. In changed ones, unchanged tokens keep their ids and all
    that hangs on them. Options are remembered for each source. The summary is `last_import`.

    Args:
        source: a folder or file of annotations, or a token table.
        store: the store's folder.
        format: textgrid, elan, timit, buckeye, table or wav-stops, if not to be recognised.
        audio: the folder that holds the audio, if it is not found.
        talker: folder, tier, file, prefix, a number of characters, or a pattern with one group.
        word_tier: the tier of words, if its name is not a usual one.
        phone_tier: likewise for phones.
        vot_tier: a tier whose intervals run from burst to voicing onset.
        burst_tier: a tier whose points, or intervals' starts, are bursts.
        prevoiced: the labels, with commas between, of VOT intervals that end at the burst: "neg".
        channel: the channel for all talkers, from 1, in place of the one they are loudest on.
        columns: a table's own names for known columns, such as {"speaker": "talker"}.
        time_unit: of a table's times: "s" or "ms".
        sheet: which sheet of a workbook, where several hold tables.
        pause: the seconds of silence that end an utterance: 0.15.
        onsets: the legal syllable onsets, such as ["S T R", "T"], in place of learned ones.
        dictionary: a pronunciation dictionary in CMU or MFA form.
        skip_bad: import the other files when some cannot be read.
        replace: go ahead even if your own properties are lost with nodes that no longer exist.
    """
    from graphphon.editing.importing.run import run_import

    reading = {
        "format": format and format.lower(),
        "audio": audio,
        "talker": None if talker is None else str(talker),
        "word_tier": word_tier,
        "phone_tier": phone_tier,
        "vot_tier": vot_tier,
        "burst_tier": burst_tier,
        "prevoiced": prevoiced,
        "channel": channel,
        "columns": columns and dict(columns),
        "time_unit": time_unit,
        "sheet": sheet,
    }
    structure = {"pause": pause, "onsets": onsets, "dictionary": dictionary}
    corpus = Corpus(open_store(store, create=True))
    with corpus._editing():
        summary = run_import(
            corpus.store, source, reading, structure, skip_bad=skip_bad, replace=replace
        )
    return Corpus(open_store(store), summary)
