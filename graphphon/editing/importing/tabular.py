"""Importing a token table."""

import hashlib
import os

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from graphphon.editing.importing.edit import Edit
from graphphon.editing.properties import conflicts, set_properties, stored_properties
from graphphon.enrich.runs import per_label, relabelled
from graphphon.phones.labels import is_unknown, symbol_and_stress, word_text
from graphphon.readers.token_table import TokenTable
from graphphon.schema import LANDMARK_KINDS, NODES
from graphphon.store.ids import Ids, among
from graphphon.store.manifest import Side
from graphphon.store.matching import followed_ids, matched_ids

_PLACE = ["recording_id", "talker_id", "phone_id", "start_time", "end_time"]


def add_table(edit: Edit, table: TokenTable, path: str | None) -> int | None:
    """Put the rows in place of any that this table gave before. Return None if nothing differs."""
    change, rows = edit.change, table.rows.reset_index(drop=True)
    digests = _row_digests(table)
    headers = [sound.header for sound in table.sounds.values()]
    names = [list(frame.columns) for frame in (rows, *table.properties.values())]
    digest = hashlib.sha256(digests.tobytes() + ascii((headers, names)).encode()).hexdigest()[:32]
    known = (edit.catalog.known().get(path, ("",))[0] if path else None) == digest
    sources = edit.catalog.register([(path, digest)], change)
    linked = set(edit.catalog.recordings)
    tokens = _tokens(edit, table, rows, int(sources[0])).assign(digest=digests)
    if known and linked == set(edit.catalog.recordings):
        return None

    columns = ["source_id", "digest", *_PLACE, "word_id"]
    mine = edit.stored("Token", columns, sources)
    matched = _recognised(edit, tokens, mine, columns)
    tokens["id"] = ids = edit.assign_ids("Token", matched, mine)
    change.delete("Token", "id", np.union1d(mine["id"], matched[matched >= 0]))
    change.append("Token", pa.Table.from_pandas(tokens, preserve_index=False))

    times = rows.reindex(columns=LANDMARK_KINDS).stack().dropna()
    row, kind = (times.index.get_level_values(level) for level in (0, 1))
    landmarks = {"token_id": ids[row], "kind": kind.astype("str"), "time": times.to_numpy(float)}
    taken_over = np.setdiff1d(matched[matched >= 0], mine["id"])
    landmark_ids = edit.write_landmarks(
        landmarks | {"source_id": sources[0]}, sources, also_of_tokens=taken_over
    )

    for node, stale in (("Token", mine["id"].to_numpy()), ("Landmark", landmark_ids)):
        change.delete(change.side(Side(node, "imported", "imported")), "id", stale)
    for owner, values in table.properties.items():
        if owner in LANDMARK_KINDS:
            values = values.iloc[row[kind == owner]].set_axis(landmark_ids[kind == owner])
            set_properties(change, "Landmark", "imported", values)
        else:
            _set_owned(
                edit, table, owner, values.set_axis(tokens[f"{owner}_id" if owner else "id"])
            )

    used = pc.unique(change.read("Token", ["recording_id"])["recording_id"]).to_pylist()
    left = set(mine["recording_id"]).difference(used)
    owners = {key: edit.catalog.recordings[key]["source_id"] for key in left}
    unused = {key for key, owner in owners.items() if owner in (None, sources[0])}
    edit.catalog.write(change, edit.removal, unused=unused)
    return int(sources[0])


def _tokens(edit: Edit, table: TokenTable, rows: pd.DataFrame, source: int) -> pd.DataFrame:
    keys = rows.reindex(columns=["audio", "word", "phone"]).astype("str")
    codes, paths = pd.factorize(keys["audio"], use_na_sentinel=False)
    wanted = [(source, None) if pd.isna(path) else (None, table.sounds[path]) for path in paths]
    written, words = (keys[name].fillna("").astype("category") for name in ("phone", "word"))
    symbols = pd.Series(relabelled(written, lambda label: symbol_and_stress(label)[0])).astype(
        "str"
    )
    texts = pd.Series(relabelled(words, word_text)).astype("str")
    unknown = per_label(written, is_unknown, bool) | per_label(words, is_unknown, bool)
    stress = per_label(written, lambda label: symbol_and_stress(label)[1], float)

    def ids(node: str, names: pd.Series) -> pd.Series:
        found = pd.Series(edit.vocabulary.ids(node, names.where(names != "")), dtype="Int64")
        return found.where(found >= 0)

    derived = pd.DataFrame(
        {
            "source_id": source,
            "sequence": np.arange(len(rows)),
            "recording_id": edit.catalog.record(wanted, edit.change)[codes],
            "talker_id": ids("Talker", rows["talker"]),
            "word_id": ids("Word", texts),
            "phone_id": ids("Phone", symbols),
            "label": keys["phone"],
            "stress": pd.array(stress, "Int64"),
            "slot": (symbols + ".1").where(~unknown),
            "start_time": np.nan,
            "end_time": np.nan,
        }
    )
    given = rows[rows.columns.intersection(list(NODES["Token"].columns))]
    return derived.assign(
        **{n: c.fillna(derived[n]) if n in derived else c for n, c in given.items()}
    )


def _row_digests(table: TokenTable) -> Ids:
    """Hash each row, apart from its audio's folder. 52 bits survive any reader's doubles."""
    rows = pd.concat([table.rows, *table.properties.values()], axis=1, ignore_index=False)
    rows = rows.set_axis(range(rows.shape[1]), axis=1)
    if "audio" in table.rows:
        names = {path: os.path.basename(path) for path in table.sounds}
        rows[table.rows.columns.get_loc("audio")] = table.rows["audio"].map(names)
    return (pd.util.hash_pandas_object(rows, index=False).to_numpy() >> 12).astype(np.int64)


def _recognised(edit: Edit, tokens: pd.DataFrame, mine: pd.DataFrame, columns: list[str]) -> Ids:
    """Match whole rows first. An edited row is the same token only if it alone fits its place."""
    matched = matched_ids(tokens, mine, ["digest"])
    # Another table's row for the very same stretch of the same audio is the same token too.
    nearby = among("recording_id", tokens["recording_id"].unique()) & pc.field("digest").is_valid()
    others = edit.before.read("Token", ["id", *columns], nearby & pc.field("start_time").is_valid())
    old = pd.concat([mine, others.to_pandas()]).drop_duplicates("id")
    if old.empty:
        return matched
    numbers = dict.fromkeys([*_PLACE, "word_id"], float)
    old, new = old[~old["id"].isin(matched)].astype(numbers), tokens[matched < 0].astype(numbers)
    for rows in (old, new):  # without times, the word is part of a token's place
        rows["word_id"] = rows["word_id"].where(rows["start_time"].isna())
    keys = list(numbers)
    old, new = old.drop_duplicates(keys, keep=False), new.drop_duplicates(keys, keep=False)
    matched[new.index] = matched_ids(new, old, keys)
    same = ["recording_id", "talker_id", "phone_id", "word_id"]
    return followed_ids(tokens.astype(numbers), mine.astype(numbers), same, matched)


def _set_owned(edit: Edit, table: TokenTable, owner: str, values: pd.DataFrame) -> None:
    node = owner.title() or "Token"
    if owner:
        values = values.groupby(level=0).first()
        for name, ids in conflicts(
            stored_properties(edit.change, node, "imported"), values
        ).items():
            for _ in ids:
                table.notes.remark("value", "replaced by this table's", f"{owner}.{name}")
    set_properties(edit.change, node, "imported", values.set_axis(values.index.astype(np.int64)))
