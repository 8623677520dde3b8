"""Commands that read a store."""

import json
import textwrap
from typing import Annotated

import graphphon
from graphphon.cli.options import Output, Overwrite, StorePath, Where, flag, option
from graphphon.cli.output import check_output, emit


def info(store: StorePath, as_json: Annotated[bool, flag("--json", "Print JSON.")] = False) -> None:
    """Show what a store holds, and the names that paths can use."""
    census = graphphon.open(store).info()
    if as_json:
        print(json.dumps(census, indent=2))
        return
    for name, count in (census["nodes"] | census["edges"]).items():
        if count:
            names = ", ".join([*census["properties"][name], *census["relations"][name]])
            lead = f"{name:<14}{count:>10,}  "
            print(textwrap.fill(names, 100, initial_indent=lead, subsequent_indent=" " * len(lead)))
    for measure in census["measures"]:
        settings = ", ".join(f"{key}={value}" for key, value in measure["parameters"].items())
        print(
            f"Measure {measure['name']} ({settings}): {measure['count']:,} {measure['node']} nodes"
        )
    for name, result in census["results"].items():
        stale = " (out of date)" if result["stale"] else ""
        print(f"{result['kind'].capitalize()} {name}{stale}: {result['selection']}")


def query(
    store: StorePath,
    nodes: Annotated[str, option("The node type. Default: Token.", "NODE")] = "Token",
    where: Where = None,
    select: Annotated[str, option("Paths and aggregates, with commas between.", "LIST")] = "",
    output: Output = None,
    overwrite: Overwrite = False,
) -> None:
    """Select nodes and print or save a table of them."""
    check_output(output, overwrite)
    corpus = graphphon.open(store)
    with corpus.database.batches(corpus.nodes(nodes, where).query(select)) as rows:
        emit(rows, output, overwrite)
