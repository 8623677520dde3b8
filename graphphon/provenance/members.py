"""Keeping a whole selection, with its values, so that it can be run again."""

import json
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

import msgspec
import pyarrow as pa
from sqlglot import exp
from xxhash import xxh3_128_hexdigest

from graphphon.errors import QueryError
from graphphon.query.database import Database
from graphphon.query.nodes import NodeSet
from graphphon.query.syntax import Expression, parse_condition
from graphphon.store.manifest import File
from graphphon.store.transaction import Transaction


class _Condition(msgspec.Struct):
    text: str
    values: dict[str, Any]
    start: tuple[str, ...]


class _Selection(msgspec.Struct):
    node: str
    alternatives: list[list[_Condition]]


def key_of(nodes: NodeSet) -> str:
    """Return a hash that two selections share only if they are written alike, values and all."""
    return xxh3_128_hexdigest(_encoded(nodes))


def write_members(change: Transaction, nodes: NodeSet) -> File:
    # It may list a million ids, so it stays out of the manifest, which every query reads.
    return change.write("results/selection", pa.table({"json": [_encoded(nodes).decode()]}))


def read_members(database: Database, file: File) -> NodeSet:
    text = database.store.snapshot().read_file(file)["json"][0].as_py()
    saved = msgspec.convert(json.loads(text), _Selection)
    conditions = [
        [replace(parse_condition(part.text, part.values), start=part.start) for part in parts]
        for parts in saved.alternatives
    ]
    return replace(NodeSet.all(database, saved.node), conditions=conditions)


def independent_of(nodes: NodeSet, names: Collection[str]) -> NodeSet:
    """Return the same nodes, with each condition on these properties fixed as a list of ids.

    Else a result that is selected by its own earlier values, as in normalising the tokens with
    `abs(F1_z) < 2`, would be out of date as soon as it was stored.
    """
    own = paths_of(nodes.node.name, names)
    if not own & nodes.lenient_query("id").paths:
        return nodes

    def fixed(condition: Expression) -> Expression:
        matching = replace(nodes, conditions=[[condition]])
        if not own & matching.lenient_query("id").paths:
            return condition
        return parse_condition("id IN $fixed", {"fixed": matching.ids()})

    conditions = [
        [fixed(term) for part in parts for term in _terms(part)] for parts in nodes.conditions
    ]
    return replace(nodes, conditions=conditions, as_written=f"{nodes}, as it then stood")


def paths_of(node: str, names: Collection[str]) -> set[str]:
    """Return properties as a query's `paths` name them."""
    return {f"{node}.{name.casefold()}" for name in names}


def _terms(condition: Expression) -> Iterator[Expression]:
    tree = condition.tree.unnest()
    for term in tree.flatten() if isinstance(tree, exp.And) else [tree]:
        parsed = parse_condition(term.sql(dialect="duckdb"), condition.parameters)
        yield replace(parsed, start=condition.start)


def _encoded(nodes: NodeSet) -> bytes:
    alternatives = [
        [_Condition(part.text, dict(part.parameters), part.start) for part in parts]
        for parts in nodes.conditions
    ]
    saved = msgspec.to_builtins(_Selection(nodes.node.name, alternatives), enc_hook=_listed)
    return json.dumps(saved).encode()  # unlike msgspec, it keeps an infinite bound


def _listed(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise QueryError(f"a selection with the value {value!r} cannot be saved. Give it as text.")
    return value.tolist()
