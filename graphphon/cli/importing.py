"""Commands that put things into a store."""

from pathlib import Path
from typing import Annotated

import typer

import graphphon
from graphphon.cli.options import Scheduler, Sheet, StorePath, flag, option, pairs
from graphphon.errors import InputError

Pause = Annotated[
    float | None, option("The silence that ends an utterance. Default: 0.15.", "SECONDS")
]
Onsets = Annotated[
    str | None, option("Legal onsets, as 'S T R, T, K L'. Default: learned.", "LIST")
]
Dictionary = Annotated[Path | None, option("A pronunciation dictionary, CMU or MFA form.", "FILE")]
Replace = Annotated[bool, flag("--replace", "Go ahead even if properties of your own are lost.")]


def import_(
    source: Annotated[
        Path, typer.Argument(metavar="SOURCE", help="A folder, a file or a token table.")
    ],
    store: StorePath,
    format: Annotated[
        str | None, option("textgrid, elan, timit, buckeye, table or wav-stops.", "F")
    ] = None,
    audio: Annotated[Path | None, option("The folder of audio, if it is not found.", "DIR")] = None,
    talker: Annotated[
        str | None,
        option(
            "folder, folder:N, tier, file, prefix, a number of characters, or a pattern.", "RULE"
        ),
    ] = None,
    word_tier: Annotated[list[str] | None, option("The tier of words, or several.", "NAME")] = None,
    phone_tier: Annotated[
        list[str] | None, option("The tier of phones, or several.", "NAME")
    ] = None,
    vot_tier: Annotated[
        str | None, option("A tier of intervals from burst to voicing.", "NAME")
    ] = None,
    burst_tier: Annotated[str | None, option("A tier that marks bursts.", "NAME")] = None,
    prevoiced: Annotated[
        str | None, option("VOT labels that mean prevoicing. Default: neg.", "LIST")
    ] = None,
    phone_set: Annotated[
        str | None, option("arpabet, timit, ipa, xsampa, disc or pinyin.", "NAME")
    ] = None,
    pause_labels: Annotated[
        list[str] | None, option("More labels that mean a pause, as 'xxx,+'.", "LIST")
    ] = None,
    encoding: Annotated[
        str | None, option("Of files that are not in Unicode. Default: Latin-1.", "NAME")
    ] = None,
    channel: Annotated[
        int | None, option("Everyone's channel. Default: their loudest.", "N")
    ] = None,
    column: Annotated[
        list[str] | None, option("Map a table's column; repeatable.", "OLD=NEW")
    ] = None,
    time_unit: Annotated[str | None, option("Of a table's times: s or ms.", "UNIT")] = None,
    sheet: Sheet = None,
    pause: Pause = None,
    onsets: Onsets = None,
    dictionary: Dictionary = None,
    skip_bad: Annotated[
        bool, flag("--skip-bad", "Import the rest if some files are broken.")
    ] = False,
    keep_missing: Annotated[
        bool, flag("--keep-missing", "Keep files that the source has no longer.")
    ] = False,
    replace: Annotated[
        bool, flag("--replace", "Go ahead even if your own work, or most of the source, is lost.")
    ] = False,
    scheduler: Scheduler = None,
) -> None:
    """Read a corpus into a store, new or existing."""
    with graphphon.cluster(scheduler):
        graphphon.import_corpus(
            source,
            store,
            format=format,
            audio=audio,
            talker=talker,
            word_tier=word_tier or None,
            phone_tier=phone_tier or None,
            vot_tier=vot_tier,
            burst_tier=burst_tier,
            prevoiced=prevoiced,
            phone_set=phone_set,
            pause_labels=pause_labels or None,
            encoding=encoding,
            channel=channel,
            columns=pairs(column, "--column speaker=talker") or None,
            time_unit=time_unit,
            sheet=sheet,
            pause=pause,
            onsets=onsets,
            dictionary=dictionary,
            skip_bad=skip_bad,
            keep_missing=keep_missing,
            replace=replace,
        )


def remove(
    store: StorePath,
    names: Annotated[
        list[str],
        typer.Argument(metavar="NAME...", help="A recording, or an imported file or folder."),
    ],
    replace: Replace = False,
) -> None:
    """Take recordings or sources out of a store."""
    graphphon.open(store).remove(*names, replace=replace)


def annotate(
    store: StorePath,
    node: Annotated[str, typer.Argument(metavar="NODE", help="A node type, such as Talker.")],
    table: Annotated[
        Path | None, typer.Argument(metavar="TABLE", help="CSV, TSV, xlsx or Parquet.")
    ] = None,
    key: Annotated[str | None, option("The column that names each node.", "COLUMN")] = None,
    sheet: Sheet = None,
    replace: Annotated[bool, flag("--replace", "Replace values that differ.")] = False,
    remove: Annotated[list[str] | None, option("Remove a property; repeatable.", "NAME")] = None,
) -> None:
    """Attach a table's columns to nodes, or remove them."""
    if not (table or remove):
        raise InputError("name a table to attach, or a property to --remove.")
    corpus = graphphon.open(store)
    with corpus.store.atomic():
        if remove:
            corpus.remove_property(node, *remove)
        if table:
            corpus.annotate(node, table, key=key, replace=replace, sheet=sheet)


def restructure(
    store: StorePath,
    pause: Pause = None,
    onsets: Onsets = None,
    dictionary: Dictionary = None,
    replace: Replace = False,
) -> None:
    """Change the pause, onsets or dictionary of a store."""
    graphphon.open(store).restructure(
        pause=pause, onsets=onsets, dictionary=dictionary, replace=replace
    )
