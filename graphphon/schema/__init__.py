"""The vocabulary of the graph: its node types, their properties and their relations."""

from graphphon.schema.graph import (
    EDGES,
    LANDMARK_KINDS,
    NODES,
    TABLES,
    edge_types,
    node_type,
    to_many,
)
from graphphon.schema.model import Node, Property, Relation, Table

__all__ = [
    "EDGES",
    "LANDMARK_KINDS",
    "NODES",
    "TABLES",
    "Node",
    "Property",
    "Relation",
    "Table",
    "edge_types",
    "node_type",
    "to_many",
]
