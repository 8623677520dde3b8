"""The names in a store's folder, and writing there durably and nowhere else."""

import os
from contextlib import suppress
from pathlib import Path

from graphphon.errors import StoreError

MANIFEST, LOCK, HISTORY, STAGING = "manifest.json", "write.lock", "history", "staging"
DATA_FOLDERS = ("tables", "sides", "results")
OWN_NAMES = {MANIFEST, f"{MANIFEST}.new", LOCK, HISTORY, STAGING, *DATA_FOLDERS}


def writable(root: Path, name: str) -> Path:
    """Return a path whose folder is in the store. Someone else's may hold links that lead out."""
    path = root / name
    if not path.parent.resolve().is_relative_to(root) or (name == LOCK and path.is_symlink()):
        raise StoreError(f"{path} leads out of the store through a link, so it is not written to.")
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def write_durably(path: Path, data: bytes | memoryview) -> None:
    with path.open("xb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def replace_durably(path: Path, data: bytes) -> None:
    """Replace a file in one step: a reader sees the old one or the new one."""
    staged = path.with_name(f"{path.name}.new")
    staged.unlink(missing_ok=True)
    write_durably(staged, data)
    staged.replace(path)
    sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    """Make new names survive a loss of power. Windows has no need, and no way."""
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
