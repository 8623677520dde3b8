"""The token table: a row for each token, and columns named by their paths."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import PureWindowsPath

import numpy as np
import pandas as pd

from graphphon.errors import InputError, listing, suggestion
from graphphon.parallel.progress import progress
from graphphon.phones.choosing import choose_phone_set
from graphphon.phones.labels import word_text
from graphphon.readers.cells import Cells, read_cells
from graphphon.readers.notes import Notes
from graphphon.readers.options import ReadingOptions
from graphphon.readers.recording import Sound, channels_of_talkers, sound_at
from graphphon.readers.table_times import in_seconds
from graphphon.readers.values import inferred, reject, typed
from graphphon.schema import LANDMARK_KINDS, NODES
from graphphon.schema.model import Type

# The nodes that a column such as `talker.gender` can belong to, and the column that names each.
OWNERS = {"talker": "talker", "word": "word", "phone": "phone", "recording": "audio"} | {
    kind: kind for kind in LANDMARK_KINDS
}
_KNOWN: dict[str, Type] = {
    **dict.fromkeys(("talker", "audio", "word", "phone"), "text"),
    **dict.fromkeys(LANDMARK_KINDS, "number"),
    **{own.name: own.type for own in NODES["Token"].properties if own.name != "id"},
}
_TAKEN = ("id", "recording")


@dataclass
class TokenTable:
    rows: pd.DataFrame
    """The known columns, with `audio` as whole paths and times in seconds."""
    properties: dict[str, pd.DataFrame]
    """The other columns, row for row, by the relation that owns them: "" for the token."""
    sounds: dict[str, Sound]
    notes: Notes = field(default_factory=Notes)


def read_token_table(source: str | pd.DataFrame, options: ReadingOptions) -> TokenTable:
    expect = ["talker", *options.columns]
    cells = read_cells(source, expect=expect, sheet=options.sheet, encoding=options.encoding)
    cells = _renamed(cells, options.columns)
    return token_table(cells, os.path.dirname(source) if isinstance(source, str) else "", options)


def token_table(cells: Cells, folder: str, options: ReadingOptions) -> TokenTable:
    if options.talker:
        raise InputError(
            f"{cells.name} names its talkers itself, so --talker does not apply. "
            f"If a column names them, say --column {options.talker}=talker."
        )
    if "talker" not in cells.frame:
        raise InputError(
            f"{cells.name} has no column `talker`. It has {listing(cells.frame, most=30)}. "
            "Say which one names the talker, as in --column speaker=talker."
        )
    if cells.frame.empty:
        raise InputError(f"{cells.name} has no rows.")
    notes = Notes()
    if cells.note:
        notes.remark("file", cells.note, cells.name)
    rows = pd.DataFrame(
        {n: typed(cells, n, kind) for n, kind in _KNOWN.items() if n in cells.frame}
    )
    reject(cells, "talker", rows["talker"].isna(), "names no talker. Fill it in, or delete the row")
    is_total = rows["talker"][-1:].str.fullmatch(r"(?i)(grand )?(totals?|sum|mean|average):?")
    reject(cells, "talker", is_total, "ends the table like a summary, not a token. Delete the row")

    sounds = {}
    if "audio" in rows:
        paths = {
            name: _located(name, options.audio or folder)
            for name in rows["audio"].dropna().unique()
        }
        rows["audio"] = rows["audio"].map(paths).astype("str")
        distinct = list(dict.fromkeys(paths.values()))
        sounds = {p: sound_at(p, notes) for p in progress(distinct, "Reading", total=len(distinct))}
    rows = in_seconds(rows, cells, sounds, options.time_unit)
    if sounds:
        rows["channel"] = _channels(rows, cells, sounds, options.channel, notes)
    return TokenTable(rows, _properties(cells, rows, notes), sounds, notes)


def _renamed(cells: Cells, mapping: Mapping[str, str]) -> Cells:
    """Apply the user's names, then give known columns and owners their usual spelling."""
    spelled = {name.casefold(): name for name in cells.frame}
    for name in mapping:
        if name.casefold() not in spelled:
            raise InputError(
                f"{cells.name} has no column {name!r}. {suggestion(name, cells.frame)}"
            )
    mapped = {name.casefold(): target for name, target in mapping.items()}
    usual = {name.casefold(): name for name in (*_KNOWN, *OWNERS)}

    def respelled(name: str) -> str:
        owner, dot, rest = name.partition(".")
        if dot and usual.get(owner.casefold()) in OWNERS:
            return f"{usual[owner.casefold()]}.{rest}"
        return usual.get("_".join(name.casefold().split()), name)

    names = pd.Index([respelled(mapped.get(name.casefold(), name)) for name in cells.frame])
    if (twice := names[names.str.casefold().duplicated()]).size:
        raise InputError(
            f"{cells.name}: two columns would be {twice[0]!r}. Map one to another name."
        )
    return replace(cells, frame=cells.frame.set_axis(names, axis=1))


def _located(name: str, folder: str) -> str:
    path = os.path.abspath(os.path.join(folder, os.path.expanduser(name)))
    if "\\" in name and not os.path.exists(path):  # a table written on Windows
        return os.path.abspath(os.path.join(folder, PureWindowsPath(name).as_posix()))
    return path


def _channels(
    rows: pd.DataFrame, cells: Cells, sounds: dict[str, Sound], given: int | None, notes: Notes
) -> pd.Series:
    counts = rows["audio"].map({p: s.header.n_channels for p, s in sounds.items() if s.header})
    channels = rows.get("channel", pd.Series(pd.NA, rows.index, "Int64")).copy()
    if "channel" in rows:
        wrong = (channels < 1) | (channels > counts.fillna(np.inf))
        reject(cells, "channel", wrong, "is not a channel of its audio. Channels count from 1")
    channels[channels.isna() & (counts == 1)] = 1
    times = rows.reindex(columns=["start_time", "end_time", *LANDMARK_KINDS])
    spans = pd.DataFrame({"start": times.min(axis=1), "end": times.max(axis=1) + 0.025}).fillna(0)
    for path, tokens in rows[channels.isna() & (counts > 1)].groupby("audio"):
        talkers = tokens.groupby("talker", sort=False).groups
        speech = {talker: spans.loc[index].to_numpy() for talker, index in talkers.items()}
        chosen = channels_of_talkers(sounds[path], speech, given, notes)
        channels[tokens.index] = tokens["talker"].map(chosen)
    return channels


def _properties(cells: Cells, rows: pd.DataFrame, notes: Notes) -> dict[str, pd.DataFrame]:
    owned: dict[str, dict[str, pd.Series]] = {}
    for column in cells.frame.columns.difference(list(_KNOWN), sort=False):
        owner, _, name = column.partition(".")
        if owner not in OWNERS or not name:
            owner, name = "", column
        node = NODES["Landmark" if owner in LANDMARK_KINDS else owner.title() or "Token"]
        built_in = {own.name: own.type for own in node.properties}
        is_feature = owner == "phone" and name.casefold() in built_in.keys() - {"id", "symbol"}
        if is_feature:
            name = name.casefold()
        elif name.casefold() in (built_in if owner else _TAKEN):
            name = f"table_{name}"
            notes.remark("column", "renamed, since the name is built in", f"{column} to {name}")
        values = typed(cells, column, built_in[name]) if is_feature else inferred(cells, column)
        if owner:
            _check_owned(cells, column, values, rows, owner)
        owned.setdefault(owner, {})[name] = values
    return {owner: pd.DataFrame(columns) for owner, columns in owned.items()}


def _check_owned(
    cells: Cells, column: str, values: pd.Series, rows: pd.DataFrame, owner: str
) -> None:
    keys = rows.get(OWNERS[owner], pd.Series(None, rows.index, "str"))
    if owner == "recording":
        keys = keys.fillna("")
    problem = f"belongs to the row's {owner}, and the row has none. Fill in the column {owner}"
    reject(cells, column, values.notna() & keys.isna(), problem)
    if owner in LANDMARK_KINDS:
        return
    if owner == "word":
        keys = keys.map({label: word_text(label) for label in keys.dropna().unique()})
    elif owner == "phone":
        phone_set = choose_phone_set(keys.value_counts().to_dict())
        keys = keys.map({label: phone_set.read(label).symbol for label in keys.dropna().unique()})
    differs = values.notna() & (values != values.groupby(keys).transform("first"))
    problem = (
        f"differs from an earlier row of the same {owner}. If it varies, name it without `{owner}.`"
    )
    reject(cells, column, differs, problem)
