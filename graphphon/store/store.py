"""Opening a store, and committing to it all at once or not at all."""

from __future__ import annotations

import copy
import logging
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from graphphon.errors import StoreError
from graphphon.store.folder import LOCK, MANIFEST, OWN_NAMES, sync_folder, writable
from graphphon.store.manifest import (
    FORMAT_VERSION,
    Manifest,
    read_manifest,
    write_manifest,
)
from graphphon.store.snapshot import Snapshot

if TYPE_CHECKING:
    from graphphon.store.transaction import Transaction

log = logging.getLogger(__name__)


class _Pending(threading.local):
    """What one thread has changed and not yet published."""

    cleanup: ExitStack | None = None
    transaction: Transaction | None = None
    reading: Snapshot | None = None


class Store:
    def __init__(
        self, root: str | PathLike[str], *, create: bool = False, commit: int | None = None
    ) -> None:
        """Open a store. With `create`, a new one comes to exist at its first commit.

        With `commit`, it stays at that one and cannot be changed.
        """
        self.root = Path(root).expanduser().resolve()
        self._create = create
        self._fixed = None if commit is None else read_manifest(self.root, commit)
        self._pending = _Pending()
        self.snapshot()

    def snapshot(self) -> Snapshot:
        """Return the latest state, which later commits leave as it is."""
        own = self._pending.transaction or self._pending.reading
        return own or Snapshot(self.root, self._fixed or self._read_manifest())

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Let every query inside see one state, whatever others commit meanwhile."""
        before, self._pending.reading = self._pending.reading, self.snapshot()
        try:
            yield
        finally:
            self._pending.reading = before

    @contextmanager
    def atomic(self) -> Iterator[None]:
        """Publish every transaction inside as one commit, or none of them if any step fails."""
        if self._pending.cleanup is not None:
            yield
            return
        try:
            with ExitStack() as self._pending.cleanup:
                yield
        finally:
            self._pending.cleanup = self._pending.transaction = None

    @contextmanager
    def transaction(self) -> Iterator[Transaction]:
        """Change the latest state. Other writers wait; readers do not."""
        with self.atomic():
            pending = self._pending
            if pending.transaction is None and pending.cleanup is not None:
                pending.transaction = pending.cleanup.enter_context(self._commit())
            assert pending.transaction is not None
            yield pending.transaction

    def publish(self) -> None:
        """Commit what is pending inside `atomic` now, so that long work survives an interrupt."""
        if self._pending.cleanup is not None:
            self._pending.transaction = None
            self._pending.cleanup.close()

    @contextmanager
    def trial(self) -> Iterator[None]:
        """Let transactions inside be read, and then undo them."""
        with self.transaction() as change:
            before = copy.deepcopy(change.manifest)
            try:
                yield
            finally:
                change.manifest = before

    @contextmanager
    def _commit(self) -> Iterator[Transaction]:
        from graphphon.store.transaction import Transaction

        if self._fixed:
            raise StoreError("a store that is opened at one commit cannot be changed.")
        with self._lock():
            before = self._read_manifest()
            transaction = Transaction(self.root, copy.deepcopy(before))
            try:
                yield transaction
                if transaction.manifest != before:
                    after = transaction.manifest
                    after.commit, after.note = before.commit + 1, transaction.note
                    after.time = datetime.now(UTC).isoformat(timespec="microseconds")
                    for folder in {(self.root / file.path).parent for file in transaction.written}:
                        sync_folder(folder)
                    write_manifest(self.root, after, before)
            finally:
                # Asks the disk, since an interrupt can fall just after the manifest is replaced.
                for file in {f.path for f in transaction.written} - self._published_paths():
                    (self.root / file).unlink(missing_ok=True)

    @contextmanager
    def _lock(self) -> Iterator[None]:
        from filelock import FileLock, Timeout

        lock = FileLock(writable(self.root, LOCK))
        with suppress(Timeout):
            lock.acquire(timeout=2)
        if not lock.is_locked:
            log.warning("Waiting for another program to finish writing to %s.", self.root)
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def _published_paths(self) -> set[str]:
        return {file.path for file in self._read_manifest().all_files()}

    def _read_manifest(self) -> Manifest:
        if not self._create or (self.root / MANIFEST).exists():
            return read_manifest(self.root)
        if self.root.exists() and (self.root.is_file() or self._holds_other_files()):
            raise StoreError(
                f"{self.root} exists and is not a graphphon store. "
                "Name a new folder for the store, such as study.gp."
            )
        return Manifest(FORMAT_VERSION)

    def _holds_other_files(self) -> bool:
        names = {path.name for path in self.root.iterdir() if not path.name.startswith(".")}
        return bool(names - OWN_NAMES)
