"""Recognising what kind of corpus a source is, and reading it."""

import os
from collections.abc import Mapping

import pandas as pd

from graphphon.errors import InputError, listing, suggestion
from graphphon.phones.phone_set import PhoneSet
from graphphon.readers.cells import SHEET_EXTENSIONS, TABLE_EXTENSIONS
from graphphon.readers.files import check_name, is_within, split_name, walk
from graphphon.readers.layout import FORMAT_OF, FORMATS, find_layout
from graphphon.readers.options import ReadingOptions
from graphphon.readers.pairing import AUDIO_EXTENSIONS, files_in
from graphphon.readers.staging import Staging
from graphphon.readers.token_table import TokenTable, read_token_table
from graphphon.readers.transcripts import Transcripts, read_transcripts
from graphphon.readers.wav_stops import is_wav_stops, read_wav_stops

FORMAT_NAMES = (*FORMATS, "table", "wav-stops")
_READABLE = "TextGrid, ELAN (.eaf), TIMIT (.phn) or Buckeye (.words)"


def read_source(
    source: str | pd.DataFrame,
    options: ReadingOptions,
    known: Mapping[str, tuple[str, str | None]],
    staging: Staging,
    part_of: str | None = None,
) -> Transcripts | TokenTable:
    """Read a source. If it is `part_of` a folder, it is read as that whole folder would be."""
    _check(options)
    if isinstance(source, pd.DataFrame):
        return read_token_table(source, options)
    check_name(source)
    if not os.path.exists(source):
        raise InputError(f"{source} does not exist.")
    if not os.path.isdir(source):
        extension = split_name(source)[2]
        if options.format == "table" or extension in TABLE_EXTENSIONS:
            return read_token_table(source, options)
        if extension not in FORMAT_OF:
            raise InputError(
                f"{source} is not a {_READABLE} file, nor a table ({listing(TABLE_EXTENSIONS)})."
            )
    files = list(walk(part_of)) if part_of else []
    if part_of and any(is_within(path, source) for path in files):
        root = part_of
    elif os.path.isdir(source):
        root, files = source, list(walk(source))
    else:
        root = os.path.dirname(source)
        files = files_in(root)
    if options.format in (None, *FORMATS):
        layout = find_layout(source, root, files, options)
        if layout.entries:
            return read_transcripts(layout, options, known, staging)
    files = [path for path in files if is_within(path, source)]
    if options.format in (None, "wav-stops") and is_wav_stops(files):
        return read_wav_stops(source, files, options)
    raise InputError(f"{source} holds no {options.format or _READABLE} files.{_advice(files)}")


def _advice(files: list[str]) -> str:
    names = [split_name(path) for path in files]
    sounds = {name[:2] for name in names if name[2] in AUDIO_EXTENSIONS}
    if any(name[2] in ("lab", "txt") and name[:2] in sounds for name in names):
        return (
            " It has audio with transcripts, which need a forced aligner first: "
            "run `graphphon align SOURCE OUT`, and import OUT."
        )
    for path, (_, _, extension) in zip(files, names, strict=True):
        if extension in ("csv", "tsv", *SHEET_EXTENSIONS):
            return f" To import a token table, name it: {path}"
    return ""


def _check(options: ReadingOptions) -> None:
    if options.format not in (None, *FORMAT_NAMES):
        name = options.format or ""
        raise InputError(f"there is no format {name!r}. {suggestion(name, FORMAT_NAMES)}")
    if options.audio and not os.path.isdir(options.audio):
        raise InputError(f"--audio names {options.audio}, which is not a folder.")
    if options.channel is not None and options.channel < 1:
        raise InputError(f"channels count from 1, so --channel cannot be {options.channel}.")
    if options.phone_set:
        PhoneSet.named(options.phone_set)
