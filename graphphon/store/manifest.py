"""The manifest: the one file in a store that is ever replaced."""

from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from graphphon.errors import StoreError
from graphphon.schema.model import Type
from graphphon.store.folder import HISTORY, MANIFEST, replace_durably, writable

FORMAT_VERSION = 1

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

    node: Annotated[str, msgspec.Meta(pattern=r"^\w+$")]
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
    time: str = ""
    """Of the commit: ISO 8601, in UTC."""
    note: str = ""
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


def read_manifest(root: Path, commit: int | None = None) -> Manifest:
    """Return the latest manifest, or an earlier commit's."""
    path = root / MANIFEST
    if not path.is_file():
        raise StoreError(f"{root} is not a graphphon store. Make one with `graphphon import`.")
    latest = _decoded(path)
    if commit in (None, latest.commit):
        return latest
    path = root / HISTORY / f"{commit:d}.json"
    if not path.is_file() or (earlier := _decoded(path)).commit > latest.commit:
        raise StoreError(f"{root} keeps no commit {commit}. `graphphon history` lists them.")
    return earlier


def write_manifest(root: Path, manifest: Manifest, previous: Manifest) -> None:
    if previous.commit:
        replace_durably(writable(root, f"{HISTORY}/{previous.commit}.json"), _encoded(previous))
    replace_durably(root / MANIFEST, _encoded(manifest))


def _encoded(manifest: Manifest) -> bytes:
    return msgspec.json.format(msgspec.json.encode(manifest), indent=1)


def _decoded(path: Path) -> Manifest:
    data = path.read_bytes()
    try:
        version = msgspec.json.decode(data, type=_Version).format_version
        if version > FORMAT_VERSION:
            raise StoreError(
                f"{path.parent} has store format {version}, and this graphphon reads up to format "
                f"{FORMAT_VERSION}. Upgrade graphphon to open it."
            )
        return msgspec.json.decode(data, type=Manifest)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise StoreError(f"{path} is damaged ({error}). Restore it from a backup.") from None
