"""GraphML, streamed from tables. NetworkX's writer would hold an object for every value."""

from collections.abc import Mapping
from typing import BinaryIO
from xml.sax.saxutils import escape, quoteattr

import pyarrow as pa
import pyarrow.compute as pc

from graphphon.errors import InputError
from graphphon.export.tables import as_text, end_to_end

Tables = Mapping[str, pa.Table]

_NOT_IN_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]"
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"}
_PLACES = {"node": ("id",), "edge": ("source", "target")}
_ROWS_AT_ONCE = 4096


def write_graphml(file: BinaryIO, nodes: Tables, edges: Tables, *, directed: bool) -> None:
    parts = {"node": nodes, "edge": edges}
    keys = {element: _keys(element, tables) for element, tables in parts.items()}
    head = ['<?xml version="1.0" encoding="utf-8"?>']
    head.append('<graphml xmlns="http://graphml.graphdrawing.org/xmlns">')
    head += [
        f'<key id="{key}" for="{element}" attr.name={quoteattr(name)} attr.type="{kind}"/>'
        for element, own in keys.items()
        for name, (key, kind) in own.items()
    ]
    head.append(f'<graph edgedefault="{"directed" if directed else "undirected"}">\n')
    file.write("\n".join(head).encode())

    n_edges = 0
    for element, tables in parts.items():
        for type_name, table in tables.items():
            for batch in (batch for batch in table.to_batches(_ROWS_AT_ONCE) if len(batch)):
                places = {name: batch[name] for name in _PLACES[element]}
                if element == "edge":  # Gephi takes edges that share an id for one edge
                    numbers = as_text(pa.arange(n_edges, n_edges := n_edges + len(batch)))
                    places["id"] = pc.binary_join_element_wise("e", numbers, "")
                pieces = [f"<{element}"]
                for name, values in places.items():
                    pieces += [f' {name}="', as_text(values), '"']
                type_key, _ = keys[element][f"{element}_type"]
                pieces.append(f'><data key="{type_key}">{escape(type_name)}</data>')
                for name in (n for n in batch.column_names if n not in _PLACES[element]):
                    pieces.append(_data(keys[element][name][0], name, batch[name]))
                pieces.append(f"</{element}>\n")
                lines = pc.binary_join_element_wise(*pieces, "", null_handling="replace")
                file.write(end_to_end(lines))
    file.write(b"</graph>\n</graphml>\n")


def _keys(element: str, tables: Tables) -> dict[str, tuple[str, str]]:
    """Return each property's key and type. Where tables differ, it is a type that holds both."""
    kinds = {f"{element}_type": {"string"}}
    for field in (field for table in tables.values() for field in table.schema):
        if field.name not in _PLACES[element]:
            kinds.setdefault(field.name, set()).add(_kind(field.type))
    return {
        name: (
            f"{element[0]}k{number}",
            min(own) if len(own) == 1 or own == {"double", "long"} else "string",
        )
        for number, (name, own) in enumerate(kinds.items())
    }


def _kind(kind: pa.DataType) -> str:
    if pa.types.is_floating(kind):
        return "double"
    return "long" if pa.types.is_integer(kind) else "boolean" if kind == pa.bool_() else "string"


def _data(key: str, name: str, column: pa.Array) -> pa.Array:
    text = as_text(column)
    if _kind(column.type) == "string" and not pa.types.is_list(column.type):
        if pc.any(pc.match_substring_regex(text, _NOT_IN_XML)).as_py():
            raise InputError(
                f"a {name} has a control character, which GraphML cannot hold. Write parquet."
            )
        for character, reference in _ESCAPES.items():
            text = pc.replace_substring(text, character, reference)
    return pc.binary_join_element_wise(f'<data key="{key}">', text, "</data>", "")
