"""Finding a corpus's files, and reading them within limits."""

import os
import unicodedata
from collections.abc import Iterator

from charset_normalizer import from_bytes

from graphphon.errors import InputError

LARGEST_FILE = 1 << 30
MOST_FILES = 5_000_000


def read_bytes(path: str) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:
            if (size := os.fstat(file.fileno()).st_size) > LARGEST_FILE:
                raise InputError(
                    f"it has {size / 2**30:.1f} GiB, and the limit for one file is "
                    f"{LARGEST_FILE >> 30} GiB. Split it."
                )
            return file.readall()
    except OSError as error:
        raise InputError(f"it cannot be read: {error.strerror}.") from None


def decode(data: bytes) -> str:
    """Return the text of a file in UTF-8, UTF-16 or Latin-1."""
    # Only the opening is judged for plausibility, because IPA and X-SAMPA look like mojibake.
    match = from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        steps=1,
        chunk_size=8,
        threshold=100,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise InputError("it is not text in UTF-8, UTF-16 or Latin-1. Save it as UTF-8.")
    return str(match)


def walk(root: str) -> Iterator[str]:
    """Yield every file under a folder in a fixed order, without hidden ones and stores."""
    seen_folders, count = set(), 0
    for folder, subfolders, names in os.walk(root, onerror=_unreadable, followlinks=True):
        real = os.path.realpath(folder)
        if real in seen_folders or {"manifest.json", "write.lock"} <= set(names):
            subfolders.clear()
            continue
        seen_folders.add(real)
        subfolders[:] = sorted(name for name in subfolders if not _is_clutter(name))
        if (count := count + len(names)) > MOST_FILES:
            raise InputError(f"{root} holds over {MOST_FILES:,} files. Import it in parts.")
        yield from (folder + os.sep + name for name in sorted(names) if not _is_clutter(name))


def split_name(path: str) -> tuple[str, str, str]:
    """Return a path's folder, its stem in NFC, and its extension in lower case."""
    folder, _, name = path.rpartition(os.sep)
    stem, dot, extension = name.rpartition(".")
    return folder, unicodedata.normalize("NFC", stem if dot else name), extension.lower() * len(dot)


def _is_clutter(name: str) -> bool:
    return name.startswith((".", "~$")) or name in {"__MACOSX", "Thumbs.db", "desktop.ini"}


def _unreadable(error: OSError) -> None:
    raise InputError(f"{error.filename} cannot be read: {error.strerror}.")
