"""The schema in Arrow's terms."""

from collections.abc import Mapping

import pyarrow as pa

from graphphon.schema.model import Type

_ARROW_TYPES: dict[Type, pa.DataType] = {
    "text": pa.string(),
    "integer": pa.int64(),
    "number": pa.float64(),
    "boolean": pa.bool_(),
    "vector": pa.list_(pa.float32()),
}


def arrow_schema(columns: Mapping[str, Type]) -> pa.Schema:
    return pa.schema([(name, _ARROW_TYPES[kind]) for name, kind in columns.items()])


def type_of(arrow_type: pa.DataType) -> Type:
    """Return the schema's type for values of an Arrow type."""
    if pa.types.is_boolean(arrow_type):
        return "boolean"
    if pa.types.is_integer(arrow_type):
        return "integer"
    if pa.types.is_floating(arrow_type) or pa.types.is_decimal(arrow_type):
        return "number"
    return "vector" if pa.types.is_nested(arrow_type) else "text"
