"""From a selection that a user gives to the nodes that the floors below take."""

from graphphon.errors import QueryError
from graphphon.query.nodes import NodeSet


def node_set(selection: object) -> NodeSet:
    nodes = getattr(selection, "_nodes", None)
    if not isinstance(nodes, NodeSet):
        given = type(selection).__name__
        raise QueryError(f"this needs a selection, such as corpus.tokens(…), and not a {given}.")
    return nodes
