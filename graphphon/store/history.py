"""A store's earlier states: listing them, returning to one, and clearing them away."""

import copy
import logging
import shutil
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import groupby
from pathlib import Path

import pyarrow as pa

from graphphon.errors import InputError, StoreError, counted
from graphphon.store.folder import (
    DATA_FOLDERS,
    HISTORY,
    STAGING,
    conflict_copies,
    conflict_message,
    kept_commits,
    writable,
)
from graphphon.store.manifest import FORMAT_VERSION, File, Manifest, read_manifest
from graphphon.store.store import Store
from graphphon.store.transaction import Transaction

log = logging.getLogger(__name__)

_LARGE_FILE_BYTES = 32 << 20


def commits(store: Store) -> list[Manifest]:
    """Return the states that are kept, the oldest first."""
    latest = store.snapshot().manifest
    numbers = kept_commits(store.root)
    return [*(read_manifest(store.root, n) for n in numbers if n < latest.commit), latest]


def history(store: Store) -> Iterator[tuple[int, str, str]]:
    """Yield each commit's number, time, and what it changed."""
    before = Manifest(FORMAT_VERSION)
    for manifest in commits(store):
        is_next = manifest.commit == before.commit + 1
        changes = ", ".join(_changes(before, manifest)) if is_next else "the oldest state kept"
        yield (
            manifest.commit,
            manifest.time[:19].replace("T", " "),
            manifest.note or changes or "settings",
        )
        before = manifest


def revert(store: Store, commit: int) -> None:
    with store.transaction(upgrade=False) as change:
        now, then = change.manifest, read_manifest(store.root, commit)
        for file in then.all_files():
            change.locate(file)
        now.settings, now.tables = then.settings, then.tables
        now.sides, now.results = then.sides, then.results
        change.describe(f"Returned to commit {commit}.")
    log.info(
        "The store is as it was at commit %d. Commit %d is still kept.", commit, now.commit - 1
    )


def compact(store: Store, keep_days: float) -> None:
    """Merge small files, then delete the files and commits that nobody can be using."""
    if not 0 <= keep_days <= 36_500:
        raise InputError(f"the days to keep must be from 0 to 36500, not {keep_days}.")
    if copies := conflict_copies(store.root):
        raise StoreError(f"{conflict_message(copies)} Until then, nothing is compacted.")
    first_in_use = store.snapshot().manifest.commit
    with store.transaction() as change:
        for files in (*change.manifest.tables.values(), *(s.files for s in change.manifest.sides)):
            files[:] = _merged(change, files)
        change.describe("Compacted.")

    # Under the lock, no writer has files on their way into a manifest.
    with store.transaction():
        states, since = commits(store), datetime.now(UTC) - timedelta(days=keep_days)
        # A state was in use until the next one was committed.
        recent = (
            s.commit - 1 for s in states if s.time >= since.isoformat(timespec="microseconds")
        )
        oldest = min([first_in_use, *recent])
        for state in (state for state in states if state.commit < oldest):
            writable(store.root, f"{HISTORY}/{state.commit}.json").unlink()
        needed = {file.path for s in states if s.commit >= oldest for file in s.all_files()}
        freed = [*map(_deleted, unlisted_files(store.root, needed))]
        shutil.rmtree(store.root / STAGING, ignore_errors=True)
    log.info(
        "Deleted %s, %.1f MB. Commits from %d on are kept.",
        counted(sum(size > 0 for size in freed), "file"),
        sum(freed) / 1e6,
        max(oldest, states[0].commit),
    )


def unlisted_files(root: Path, listed: set[str]) -> list[Path]:
    """Return the files that the store once wrote, and that are not among some paths."""
    ours = "[0-9a-f]" * 32 + ".parquet"
    found = (path for folder in DATA_FOLDERS for path in root.glob(f"{folder}/*/{ours}"))
    names = (path.relative_to(root).as_posix() for path in found)
    return [writable(root, name) for name in names if name not in listed]


def _deleted(path: Path) -> int:
    with suppress(PermissionError):  # on Windows, a file that is open; the next compaction gets it
        size = path.lstat().st_size
        path.unlink()
        return max(size, 1)
    return 0


def _merged(change: Transaction, files: list[File]) -> list[File]:
    runs, run, size = [], 0, 0
    for file in files:
        size += file.bytes
        run, size = (run, size) if size < _LARGE_FILE_BYTES else (run + 1, file.bytes)
        runs.append(run)
    merged = []
    for _, members in groupby(zip(runs, files, strict=True), key=lambda pair: pair[0]):
        first, *rest = (file for _, file in members)
        if rest:
            rows = pa.concat_tables(map(change.read_file, [first, *rest]))
            first = change.write(first.path.rpartition("/")[0], rows)
        merged.append(first)
    return merged


def _changes(before: Manifest, after: Manifest) -> Iterator[str]:
    """Describe a commit that has no note, as most of format 1 have not."""

    def parts(manifest: Manifest) -> dict[str, list[File]]:
        found = copy.copy(manifest.tables)
        for side in (side for side in manifest.sides if side.kind != "result"):
            name = f"{side.node} properties" if side.name == side.kind else side.name
            found[name] = [*found.get(name, []), *side.files]
        return found

    old, new = parts(before), parts(after)
    for name in dict.fromkeys([*old, *new]):
        if {f.path for f in old.get(name, [])} != {f.path for f in new.get(name, [])}:
            more = sum(f.rows for f in new.get(name, [])) - sum(f.rows for f in old.get(name, []))
            yield f"{name} {more:+,}" if more else f"{name} changed"
    for name, result in after.results.items():
        if name not in before.results or result.files != before.results[name].files:
            yield f"{result.kind} {name} saved"
