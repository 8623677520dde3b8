"""A selection as things to take elsewhere: TextGrids, audio clips, or a store of its own."""

import copy
import logging
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import soundfile

from graphphon.corpus.importing.building import EXCERPT
from graphphon.corpus.importing.edit import Edit
from graphphon.corpus.importing.lexicon import write_lexicon
from graphphon.corpus.importing.removal import among
from graphphon.corpus.measures.measure import LeftOut, each_recording
from graphphon.corpus.measures.planning import audio_rows
from graphphon.corpus.selection import Selection
from graphphon.corpus.subgraph import CONTEXT, reached
from graphphon.errors import AnalysisError, counted
from graphphon.export.tables import write_table
from graphphon.export.textgrid import Interval, Point, textgrid_text
from graphphon.schema import LANDMARK_KINDS, NODES
from graphphon.schema.time import to_samples
from graphphon.store.store import Store

log = logging.getLogger(__name__)

_MOST_LAYERS = 10


def write_textgrids(selection: Selection, folder: Path) -> None:
    """Write a grid for each recording: its talkers' words and phones, the selection, landmarks."""
    corpus, spans = selection.corpus, ["start_time", "end_time", "label"]
    own = "recording.id AS recording, talker", *spans
    chosen = selection.tokens().rows(*own, *LANDMARK_KINDS)
    if chosen.empty:
        raise selection.tokens().empty_error()
    recordings = chosen["recording"].unique()
    tiers = {
        name: corpus.nodes(node, "recording.id IN $ids", ids=recordings)
        .rows(*own)
        .groupby(["recording", "talker"])
        for name, node in (("words", "WordToken"), ("phones", "Token"))
    }
    about = (
        corpus.nodes("Recording", "id IN $ids", ids=recordings)
        .rows("id, name, duration")
        .set_index("id")
    )
    for recording, tokens in chosen.groupby("recording"):
        intervals: dict[str, list[Interval]] = {}
        points: dict[str, list[Point]] = {}
        for talker, rows in tokens.groupby("talker"):
            key = recording, talker
            found = {
                name: tier.get_group(key) for name, tier in tiers.items() if key in tier.indices
            }
            for name, tier in (found | {"selected": rows}).items():
                intervals |= _layers(f"{talker} - {name}", tier[spans])
            for kind in (kind for kind in LANDMARK_KINDS if rows[kind].notna().any()):
                points[f"{talker} - {kind}"] = [
                    (time, kind) for time in sorted(set(rows[kind].dropna()))
                ]
        ends = [rows[-1][-2] for rows in (*intervals.values(), *points.values()) if rows]
        duration = float(np.nanmax([about["duration"][recording], *ends, 0.001]))
        path = _unused(
            folder.joinpath(*map(_file_name, about["name"][recording].split("/"))), ".TextGrid"
        )
        path.write_text(textgrid_text(duration, intervals, points), "utf-8", newline="\n")


def write_clips(selection: Selection, folder: Path, *, padding: float) -> None:
    """Write each node's audio, on its own channel and at its own rate, and clips.csv."""
    node, left_out = selection.node, LeftOut()
    if "channel" not in node.columns or padding < 0:
        raise AnalysisError(
            "clips need Token, WordToken or Utterance nodes, and no negative padding."
        )
    shown = [path for path in node.shown if not path.endswith("_time")]
    rows = audio_rows(selection, left_out, *shown, "start_time, end_time")
    left_out.add(
        "with no start and end times",
        rows["id"][rows["end_time"].isna() | rows["start_time"].isna()],
    )
    rows = rows.dropna(subset=["start_time", "end_time"]).reset_index(drop=True)
    telling = (
        rows[rows.columns.intersection(["id", "talker", "word", "phone"])].astype("str").fillna("")
    )
    names, edges = (
        telling.to_numpy(),
        rows[["start_time", "end_time"]].to_numpy() + np.array([-padding, padding]),
    )
    folder.mkdir()
    clips = {}
    for audio, channel, places in each_recording(rows, left_out):
        rate = audio.header.sample_rate
        for at in places.tolist():
            first, last = to_samples(edges[at].clip(0, audio.header.duration), rate).tolist()
            if not len(samples := audio.read(first, max(last - first, 0))):
                left_out.add("that lie outside their audio", [rows["id"][at]], audio.path)
                continue
            clips[at] = f"{_file_name('_'.join(filter(None, names[at])))}.wav", first / rate
            soundfile.write(
                folder / clips[at][0], samples[:, channel - 1], rate, audio.lossless_subtype
            )
    if not clips:
        raise AnalysisError(f"no clip can be made:\n{left_out}")
    if left_out:
        log.warning("Left out %s:\n%s", counted(len(left_out), "clip"), left_out)
    listed = pd.DataFrame(clips.values(), list(clips), ["clip", "clip_start"]).sort_index()
    listed = listed.join(rows.drop(columns=["audio", "sample_rate", "channel"]))
    write_table(pa.Table.from_pandas(listed, preserve_index=False), folder / "clips.csv")


def write_store(selection: Selection, folder: Path) -> None:
    """Copy the tokens, what they belong to, all their properties and measures, and their audio."""
    tokens, old = selection.tokens(), selection.corpus.store.snapshot()
    members = reached(tokens, old, (*CONTEXT, "dictionary_form", "dictionary_phone"), hops=2)
    spoken_by = among("talker_id", members["Talker"]) | pc.field("talker_id").is_null()
    noted = old.read("Annotation", ["id"], among("recording_id", members["Recording"]) & spoken_by)
    members["Annotation"] = noted["id"].to_numpy()

    with Store(folder, create=True).transaction() as change:
        change.manifest.next_id = old.manifest.next_id
        change.manifest.settings = copy.deepcopy(old.manifest.settings)
        change.manifest.settings.readings = {}
        for name, ids in members.items():
            rows = old.read(name, where=among("id", ids))
            columns = dict(zip(rows.column_names, rows.columns, strict=True))
            for relation in NODES[name].relations:
                is_kept = pc.is_in(
                    rows[relation.column], pa.array(members.get(relation.target, ids[:0]))
                )
                columns[relation.column] = pc.if_else(is_kept, rows[relation.column], None)
            if name == "Recording":
                columns["audio"] = pa.array(
                    [
                        path and _copied(old.resolve(path), folder)
                        for path in rows["audio"].to_pylist()
                    ],
                    pa.string(),
                )
            change.append(name, columns)
            for side in (side for side in old.manifest.sides if side.node == name):
                if len(values := old.read(side, where=among("id", ids))):
                    change.upsert(
                        type(side)(side.node, side.kind, side.name, side.parameters), values
                    )
        sources = pc.unique(change.read("Token", ["source_id"])["source_id"])
        change.append("Source", {"id": sources, "digest": pa.repeat(EXCERPT, len(sources))})
        change.append("Dictionary", old.read("Dictionary"))
        edit = Edit(change)
        write_lexicon(change, edit.vocabulary, edit.removal)


def _copied(audio: str, store: Path) -> str | None:
    if not (source := Path(audio)).is_file():
        log.warning("%s is missing, so its recording has no audio in the new store.", audio)
        return None
    target = _unused(store / "audio" / _file_name(source.stem), source.suffix)
    return shutil.copy2(source, target) and target.relative_to(store).as_posix()


def _layers(name: str, spans: pd.DataFrame) -> dict[str, list[Interval]]:
    """Deal intervals onto as few tiers as they need, since a tier's may not overlap."""
    usable = spans[spans["end_time"] > spans["start_time"].clip(0)].sort_values("start_time")
    if lost := len(spans) - len(usable):
        log.warning(
            "%s: left out %s with no length, as Praat needs.", name, counted(lost, "interval")
        )
    layers: list[list[Interval]] = [[]]
    for start, end, label in usable.astype({"label": "str"}).fillna("?").itertuples(index=False):
        free = (
            layer for layer in layers if not layer or layer[-1][1] <= min(start + 1e-5, end - 1e-9)
        )
        if (layer := next(free, None)) is None:
            layers.append(layer := [])
        layer.append((start, end, label))
        if len(layers) > _MOST_LAYERS:
            raise AnalysisError(
                f"over {_MOST_LAYERS} tokens overlap on {name}, so they make no TextGrid."
            )
    return {
        name + (f" {number + 1}" if number else ""): layer for number, layer in enumerate(layers)
    }


def _file_name(text: str) -> str:
    return re.sub(r"[^\w.-]|^\.|\.$", "-", text).encode()[:150].decode(errors="ignore") or "-"


def _unused(stem: Path, suffix: str) -> Path:
    stem.parent.mkdir(parents=True, exist_ok=True)
    path, number = stem.with_name(stem.name + suffix), 1
    while path.exists():
        path = stem.with_name(f"{stem.name}-{(number := number + 1)}{suffix}")
    return path
