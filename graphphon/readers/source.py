"""Recognising what kind of corpus a source is, and reading it."""

import os
from collections.abc import Mapping

import pandas as pd

from graphphon.errors import InputError, listing, suggestion
from graphphon.readers.cells import SHEET_EXTENSIONS, TABLE_EXTENSIONS
from graphphon.readers.files import split_name, walk
from graphphon.readers.layout import FORMAT_OF, FORMATS, find_entries
from graphphon.readers.options import ReadingOptions
from graphphon.readers.pairing import files_in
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
) -> Transcripts | TokenTable:
    _check(options)
    if isinstance(source, pd.DataFrame):
        return read_token_table(source, options)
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
    files = list(walk(source)) if os.path.isdir(source) else files_in(os.path.dirname(source))
    if options.format in (None, *FORMATS) and (entries := find_entries(source, files, options)):
        return read_transcripts(entries, options, known, staging)
    if options.format in (None, "wav-stops") and is_wav_stops(files):
        return read_wav_stops(source, files, options)
    tables = [path for path in files if split_name(path)[2] in ("csv", "tsv", *SHEET_EXTENSIONS)]
    hint = f" To import a token table, name it: {tables[0]}" if tables else ""
    raise InputError(f"{source} holds no {options.format or _READABLE} files.{hint}")


def _check(options: ReadingOptions) -> None:
    if options.format not in (None, *FORMAT_NAMES):
        name = options.format or ""
        raise InputError(f"there is no format {name!r}. {suggestion(name, FORMAT_NAMES)}")
    if options.audio and not os.path.isdir(options.audio):
        raise InputError(f"--audio names {options.audio}, which is not a folder.")
    if options.channel is not None and options.channel < 1:
        raise InputError(f"channels count from 1, so --channel cannot be {options.channel}.")
