"""The manifest: the one file in a store that is ever replaced."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from graphphon.errors import StoreError
from graphphon.schema.model import Type

FORMAT_VERSION = 1
FILE_NAME = "manifest.json"

# No dots or separators, so that a manifest from someone else cannot point out of its folder.
StorePath = Annotated[str, msgspec.Meta(pattern=r"^(tables|sides|results)/\w+/\w+\.parquet$")]


class File(msgspec.Struct, frozen=True):
    """One immutable Parquet file. `filled` names its columns that hold any value."""

    path: StorePath
    rows: int
    bytes: int
    sha256: str
    filled: list[str]


class Side(msgspec.Struct):
    """More properties of one node type, in files keyed by `id`."""

    node: str
    kind: Literal["imported", "measure", "result", "subset", "annotated"]
    name: str
    parameters: dict[str, Any] = {}
    columns: dict[str, Type] = {}
    files: list[File] = []


class Result(msgspec.Struct):
    """A saved model, with all that is needed to repeat it."""

    kind: Literal["space", "memory"]
    parameters: dict[str, Any]
    version: str
    files: dict[str, File] = {}
    stale: bool = False


class Settings(msgspec.Struct):
    """How structure is built, kept so that later imports agree with earlier ones."""

    pause: float = 0.15
    onsets: list[str] = []
    onsets_given: bool = False
    nuclei: list[str] = []
    readings: dict[str, dict[str, Any]] = {}
    """The options given for each imported file or folder, by its path from the store."""


class Manifest(msgspec.Struct):
    """The state of a graphphon store after one commit."""

    format_version: int
    commit: int = 0
    next_id: int = 1
    settings: Settings = msgspec.field(default_factory=Settings)
    tables: dict[str, list[File]] = {}
    sides: list[Side] = []
    results: dict[str, Result] = {}

    def all_files(self) -> list[File]:
        return [
            *(file for files in self.tables.values() for file in files),
            *(file for side in self.sides for file in side.files),
            *(file for result in self.results.values() for file in result.files.values()),
        ]


class _Version(msgspec.Struct):
    format_version: int


def read_manifest(root: Path) -> Manifest:
    path = root / FILE_NAME
    if not path.is_file():
        raise StoreError(f"{root} is not a graphphon store. Make one with `graphphon import`.")
    data = path.read_bytes()
    try:
        version = msgspec.json.decode(data, type=_Version).format_version
        if version > FORMAT_VERSION:
            raise StoreError(
                f"{root} has store format {version}, and this graphphon reads up to format "
                f"{FORMAT_VERSION}. Upgrade graphphon to open it."
            )
        return msgspec.json.decode(data, type=Manifest)
    except msgspec.DecodeError as error:
        raise StoreError(f"{path} is damaged ({error}). Restore it from a backup.") from None


def write_manifest(root: Path, manifest: Manifest) -> None:
    """Replace the manifest in one step: a reader sees the old one or the new one."""
    staged = root / f"{FILE_NAME}.new"
    staged.unlink(missing_ok=True)
    write_durably(staged, msgspec.json.format(msgspec.json.encode(manifest), indent=1))
    staged.replace(root / FILE_NAME)


def write_durably(path: Path, data: bytes | memoryview) -> None:
    with path.open("xb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
