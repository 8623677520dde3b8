"""The graph as plain tables, and one read-only statement over them."""

import json
import re
from collections.abc import Mapping
from typing import Any

from graphphon.errors import QueryError
from graphphon.query.context import Context
from graphphon.query.database import Database, Query, quoted, scan
from graphphon.query.paths import Scope, UnfilledError
from graphphon.query.select import path
from graphphon.query.translate import translate
from graphphon.query.values import plain
from graphphon.schema import NODES, Node, edge_types
from graphphon.schema.model import Link
from graphphon.store.snapshot import Snapshot

# Others read files, or change the database's state from inside a SELECT.
_TABLE_FUNCTIONS = {"range", "generate_series", "unnest"}


def node_view(snapshot: Snapshot, database: Database, node: Node, *, vectors: bool = True) -> str:
    """Return SQL for a node type's properties, from wherever each is kept, and foreign keys."""
    scope, columns = Scope(Context(snapshot, database), node), {}
    kinds = {own.name: own.type for own in node.properties} | snapshot.properties(node)
    for name in (name for name, kind in kinds.items() if vectors or kind != "vector"):
        try:
            columns[name] = translate(path(name), scope).sql
        except UnfilledError:
            columns[name] = f"{scope.alias}.{quoted(name)}"
    for relation in node.relations:
        if own := next((name for name in columns if name.casefold() == relation.column), None):
            columns[f"table_{own}"] = columns.pop(own)
        columns[relation.column] = f"{scope.alias}.{relation.column}"
    listed = ", ".join(f"{sql} AS {quoted(name)}" for name, sql in columns.items())
    database.warn(scope.context.query.warnings)
    return f"SELECT {listed} FROM {scope.sql()}"


def edge_view(snapshot: Snapshot, link: Link) -> str:
    """Return SQL for the `source`, `target` and properties of one kind of edge."""
    ends = f"{link.source_column} AS source, {link.target_column} AS target"
    more = "".join(f", {quoted(name)}" for name in link.properties)
    present = f"{link.source_column} IS NOT NULL AND {link.target_column} IS NOT NULL"
    return f"SELECT {ends}{more} FROM {scan(snapshot, link.table)} WHERE {present}"


def read_only_query(
    snapshot: Snapshot, database: Database, sql: str, parameters: Mapping[str, Any]
) -> Query:
    """Return the user's statement with a view for each node and edge type that it names."""
    (parsed,) = database.rows(Query("SELECT json_serialize_sql($sql)", {"sql": sql}))[0]
    tree = json.loads(parsed)
    if tree.get("error_type") == "parser":
        raise QueryError(f"the SQL cannot be read: {tree['error_message']}.")
    if tree["error"] or len(tree["statements"]) != 1:
        raise QueryError("SQL here is read-only: give exactly one SELECT statement.")
    if refused := _table_functions(tree) - _TABLE_FUNCTIONS:
        raise QueryError(f"SQL here reads only the graph, so it cannot use {min(refused)}().")

    named = set(re.findall(r"\w+", sql.casefold()))
    views = {
        n: node_view(snapshot, database, node) for n, node in NODES.items() if n.casefold() in named
    }
    for name, links in edge_types().items():
        if name.casefold() in named:
            views[name] = " UNION ALL ".join(edge_view(snapshot, link) for link in links)
    return Query(sql, {name: plain(value) for name, value in parameters.items()}, views=views)


def _table_functions(tree: object) -> set[str]:
    if isinstance(tree, list):
        return set().union(*map(_table_functions, tree))
    if not isinstance(tree, dict):
        return set()
    found = _table_functions(list(tree.values()))
    if tree.get("type") == "TABLE_FUNCTION":
        found.add(str(tree["function"].get("function_name", "that")).casefold())
    return found
