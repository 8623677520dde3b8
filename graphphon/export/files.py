"""Writing a file or folder whole or not at all, and never over another unasked."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from graphphon.errors import InputError


def check_free(path: str | os.PathLike[str], *, overwrite: bool) -> Path:
    target = Path(path).expanduser()
    if target.is_dir() and not any(target.iterdir()):
        return target
    if target.is_dir():
        raise InputError(f"the folder {target} exists and is not empty. Name a new one.")
    if target.exists() and not overwrite:
        raise InputError(f"{target} exists. Name another file, or replace it with --overwrite.")
    return target


@contextmanager
def staged(path: str | os.PathLike[str], *, overwrite: bool) -> Iterator[Path]:
    """Yield a scratch path beside the target. What is written there takes the target's place."""
    target = check_free(path, overwrite=overwrite).absolute()
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(dir=target.parent, prefix=".partial-"))
    try:
        yield scratch / target.name
        if target.is_dir():
            target.rmdir()
        (scratch / target.name).replace(target)
    finally:
        shutil.rmtree(scratch)


def file_name(text: str) -> str:
    """Return a label as a name that is safe on any system and cannot leave its folder."""
    return re.sub(r"[^\w.-]|^\.|\.$", "-", text).encode()[:150].decode(errors="ignore") or "-"


def unused_path(stem: Path, suffix: str) -> Path:
    stem.parent.mkdir(parents=True, exist_ok=True)
    path, number = stem.with_name(stem.name + suffix), 1
    while path.exists():
        path = stem.with_name(f"{stem.name}-{(number := number + 1)}{suffix}")
    return path
