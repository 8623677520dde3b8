"""A selection as a store of its own, with its audio."""

import copy
import logging
import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from graphphon.acoustics.audio import Audio
from graphphon.corpus.importing.building import EXCERPT
from graphphon.corpus.importing.edit import Edit
from graphphon.corpus.importing.lexicon import write_lexicon
from graphphon.corpus.selection import Selection
from graphphon.corpus.subgraph import CONTEXT, reached
from graphphon.errors import InputError
from graphphon.export.files import file_name, unused_path
from graphphon.schema import NODES
from graphphon.store.ids import among
from graphphon.store.store import Store

log = logging.getLogger(__name__)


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
    try:  # someone else's store could name any file of the user's as its audio
        with Audio(audio):
            source = Path(audio)
    except InputError as error:
        log.warning("%s %s, so its recording has no audio in the new store.", audio, error)
        return None
    target = unused_path(store / "audio" / file_name(source.stem), source.suffix)
    shutil.copy2(source, target)
    return target.relative_to(store).as_posix()
