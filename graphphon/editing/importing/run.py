"""An import from beginning to end."""

import dataclasses
import logging
import os
import shutil
from collections import Counter
from collections.abc import Iterable
from pathlib import Path, PurePath
from typing import Any

import pandas as pd
import pyarrow as pa

from graphphon.editing.importing.aligned import add_transcripts
from graphphon.editing.importing.building import finish, phonotactics_of
from graphphon.editing.importing.catalog import Catalog
from graphphon.editing.importing.edit import Edit
from graphphon.editing.importing.summary import ImportSummary
from graphphon.editing.importing.tabular import add_table
from graphphon.errors import InputError, StoreError, listing
from graphphon.export.textgrid import EXPORTED
from graphphon.provenance.audio import accept_changed_audio
from graphphon.readers.dictionary import read_dictionary
from graphphon.readers.files import split_name
from graphphon.readers.options import ReadingOptions
from graphphon.readers.source import read_source
from graphphon.readers.staging import Staging
from graphphon.readers.token_table import TokenTable
from graphphon.readers.transcripts import Transcripts
from graphphon.schema import NODES
from graphphon.store.folder import STAGING
from graphphon.store.snapshot import Snapshot
from graphphon.store.store import Store
from graphphon.store.transaction import Transaction

log = logging.getLogger(__name__)


def run_import(
    store: Store,
    source: str | os.PathLike[str] | pd.DataFrame,
    given: dict[str, Any],
    structure: dict[str, Any],
    *,
    skip_bad: bool,
    replace: bool,
) -> ImportSummary:
    path = None if isinstance(source, pd.DataFrame) else _whole(source)
    folder = path if path and os.path.isdir(path) else os.path.dirname(path or _whole("table"))
    snapshot = store.snapshot()
    catalog = Catalog(snapshot)
    stored_options = _options(snapshot, catalog, path, given)
    options = ReadingOptions(**stored_options)
    options = dataclasses.replace(options, audio=options.audio and snapshot.resolve(options.audio))
    structure = read_structure_options(**structure)

    if (staging := store.root / STAGING).is_symlink():
        raise StoreError(f"{staging} is a link, so it is not written to. Delete it.")
    found = read_source(path or source, options, catalog.known(), Staging.at(staging))
    any_good = isinstance(found, TokenTable) or bool(found.files or found.unchanged)
    if found.notes.problems and not (skip_bad and any_good):
        found.notes.raise_problems(folder, can_skip=any_good)
    if not isinstance(found, TokenTable):
        _refuse_own_exports(found, catalog)

    with store.transaction() as change:
        edit = Edit(change)
        first_new_id, built_with = (
            change.manifest.next_id,
            [phonotactics_of(change.manifest.settings)],
        )
        had_audio = change.is_filled("Recording", "fingerprint")
        had_structure = change.count("Utterance") > 0
        rebuild = apply_structure_options(change, structure) and had_structure
        sources: list[int] = []
        if isinstance(found, TokenTable):
            sources = [*filter(None, [add_table(edit, found, path)])]
        elif found.files:
            ids, phonotactics = add_transcripts(edit, found, prevoiced=options.prevoiced)
            sources, built_with = ids.tolist(), [*built_with[: int(had_structure)], phonotactics]
        if sources or structure:
            finish(edit, built_with, rebuild=rebuild)
            edit.removal.apply(replace=replace)
        if had_audio:
            accept_changed_audio(store)
        if path and stored_options:
            change.manifest.settings.readings[catalog.relative(path) or ""] = stored_options

        added = sum(key >= first_new_id for key in sources)
        summary = ImportSummary(
            added=added,
            updated=len(sources) - added,
            unchanged=int(not sources) if isinstance(found, TokenTable) else found.unchanged,
            nodes={node: change.count(node) for node in NODES},
            talkers=sorted(change.read("Talker", ["name"])["name"].to_pylist()),
            talker_rules=Counter(["the table"])
            if isinstance(found, TokenTable)
            else Counter(found.talker_rules),
            skipped=found.notes.problems,
            notes=found.notes.lines(folder),
        )
        origin = os.path.basename(path) if path else "a DataFrame"
        options_given = f", with {_in_words(structure)}" if structure else ""
        change.describe(f"Imported {origin}{options_given} (files: {summary.files}).")
    shutil.rmtree(staging, ignore_errors=True)
    log.log(logging.WARNING if summary.notes else logging.INFO, "%s", summary)
    return summary


def restructure(store: Store, structure: dict[str, Any], *, replace: bool) -> None:
    """Bring structure and lexicon in line with new settings or new phone features."""
    with store.transaction() as change:
        edit, built_with = Edit(change), phonotactics_of(change.manifest.settings)
        finish(edit, [built_with], rebuild=apply_structure_options(change, structure))
        edit.removal.apply(replace=replace)
        if structure:
            change.describe(f"Restructured, with {_in_words(structure)}.")


def read_structure_options(
    pause: float | None = None,
    onsets: Iterable[str] | None = None,
    dictionary: str | os.PathLike[str] | None = None,
) -> dict[str, Any]:
    """Return those that were given, checked and read."""
    if pause is not None and not 0 < pause <= 10:
        raise InputError(f"a pause must be over 0 and at most 10 seconds, not {pause}. Try 0.15.")
    listed = onsets.split(",") if isinstance(onsets, str) else onsets
    given = {
        "pause": pause,
        "onsets": None if listed is None else sorted({" ".join(o.split()) for o in listed} - {""}),
        "dictionary": None if dictionary is None else read_dictionary(_whole(dictionary)),
    }
    return {name: value for name, value in given.items() if value is not None}


def apply_structure_options(change: Transaction, options: dict[str, Any]) -> bool:
    """Record the options. Return whether utterances or slots must be built again."""
    settings = change.manifest.settings
    rebuild = options.get("pause", settings.pause) != settings.pause
    settings.pause = options.get("pause", settings.pause)
    if "onsets" in options:
        settings.onsets, settings.onsets_given = options["onsets"], True
    if "dictionary" in options and not options["dictionary"].equals(
        change.read("Dictionary").to_pandas()
    ):
        change.replace(
            "Dictionary", pa.Table.from_pandas(options["dictionary"], preserve_index=False)
        )
        rebuild = True
    return rebuild


def _in_words(structure: dict[str, Any]) -> str:
    words = {
        "pause": f"a pause of {structure.get('pause')} s",
        "onsets": "given onsets",
        "dictionary": "a dictionary",
    }
    return listing(words[name] for name in structure)


def _refuse_own_exports(found: Transcripts, catalog: Catalog) -> None:
    """TextGrids that were exported for correction would make every recording a second time."""
    if catalog.recordings and any(tier.name.endswith(EXPORTED) for _, _, tier in found.tiers):
        names = {PurePath(row["name"]).name for row in catalog.recordings.values()}
        for path in {file.path for file in found.files}.difference(catalog.known()):
            if split_name(path)[1] in names:
                raise InputError(
                    f"{path} was exported from this store. To bring back corrected landmarks, "
                    "use `graphphon landmarks STORE --from FOLDER`."
                )


def _options(
    snapshot: Snapshot, catalog: Catalog, path: str | None, given: dict[str, Any]
) -> dict[str, Any]:
    """Return the options given, over those with which this source was imported before."""
    readings = {
        snapshot.resolve(p): found for p, found in snapshot.manifest.settings.readings.items()
    }
    places = map(str, (PurePath(path), *PurePath(path).parents)) if path else ()
    before = next((readings[place] for place in places if place in readings), {})
    given = {name: value for name, value in given.items() if value is not None}
    if "audio" in given:
        given["audio"] = catalog.relative(_whole(given["audio"]))
    if kept := {name: value for name, value in before.items() if name not in given}:
        log.info("Reading as before, with %s.", ", ".join(f"{k}={v!r}" for k, v in kept.items()))
    return kept | given


def _whole(path: str | os.PathLike[str]) -> str:
    """Return an absolute path with its folder's links followed, as the store's own are."""
    whole = Path(path).expanduser().absolute()
    return str(whole.resolve() if whole.is_dir() else whole.parent.resolve() / whole.name)
