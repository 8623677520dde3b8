"""Reading a manifest of format 1 as one of today's. Its Parquet files need no change.

Format 1 did not record what each result read. `models/upgrade.py` does so at the first write.
"""

from typing import Any

import msgspec

_TUNING = {
    "formants": ["ceiling"],
    "pitch": ["floor", "ceiling"],
    "intensity": ["floor"],
    "landmarks": ["ceiling"],
}


class _Side(msgspec.Struct):
    node: str
    kind: str
    name: str
    parameters: dict[str, Any] = {}
    columns: dict[str, str] = {}


class _Result(msgspec.Struct):
    parameters: dict[str, Any]
    version: str
    stale: bool = False


class _Manifest(msgspec.Struct):
    sides: list[_Side] = []
    results: dict[str, _Result] = {}


def upgraded(data: bytes) -> dict[str, Any]:
    """Return the manifest with a derivation for each measure, model and set of coordinates."""
    old, manifest = msgspec.json.decode(data, type=_Manifest), msgspec.json.decode(data)
    manifest["format_version"] = 2
    for side, entry in zip(old.sides, manifest.get("sides", []), strict=True):
        if side.kind == "measure" or (side.kind, side.node) == ("result", "Token"):
            entry["derivation"] = {
                "tuning": _TUNING.get(side.name, []) if side.kind == "measure" else [],
                "software": {"graphphon": "0.1.0"},
                "selections": [side.parameters["among"]] if "among" in side.parameters else [],
                "audio": "recording.id" if side.node == "Token" else "token.recording.id",
                "hides_others": True,
            }
    for name, result in old.results.items():
        manifest["results"][name]["derivation"] = {
            "software": {"graphphon": result.version},
            "selections": [result.parameters.get("selection", "")],
            "audio": "recording.id",
            "is_outdated": result.stale,
        }
    return manifest
