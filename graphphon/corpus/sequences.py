"""Nodes in a row, along `next`."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, product
from math import prod
from typing import TYPE_CHECKING, Any

from graphphon.corpus.selection import Selection
from graphphon.corpus.unwrapping import node_set
from graphphon.errors import QueryError
from graphphon.query.nodes import NodeSet
from graphphon.query.syntax import Expression, check_used, parse_condition

if TYPE_CHECKING:
    import pandas as pd

_WILDCARD = re.compile(r"\*(?:\{(\d{1,100})(?:,\s*(\d{1,100}))?\})?")
_LONGEST, _MOST_SHAPES = 24, 64


@dataclass(frozen=True, eq=False)
class Sequences:
    """Every match of a pattern, overlapping ones too. Get them from `Corpus.sequences`."""

    nodes: Selection
    steps: list[Expression | None]
    shapes: list[tuple[int, ...]]
    """Each way to say how many nodes each step takes."""

    @classmethod
    def of(cls, nodes: Selection, texts: Sequence[str], parameters: Mapping[str, Any]) -> Sequences:
        if "next_id" not in node_set(nodes).node.columns or not texts:
            raise QueryError("a sequence needs steps, and nodes with a `next`: Token, WordToken…")
        wildcards = [_WILDCARD.fullmatch(text.strip()) for text in texts]
        steps = [
            None if wild else parse_condition(t, parameters)
            for t, wild in zip(texts, wildcards, strict=True)
        ]
        check_used(parameters, [step for step in steps if step])
        counts = [
            range(int(w[1]), int(w[2] or w[1]) + 1) if w and w[1] else range(1, 2)
            for w in wildcards
        ]
        if not (
            all(count.stop <= _LONGEST + 1 for count in counts)
            and 0 < prod(map(len, counts)) <= _MOST_SHAPES
            and sum(c[0] for c in counts) > 0
            and sum(c[-1] for c in counts) <= _LONGEST
        ):
            raise QueryError(
                f"a sequence may have 1 to {_LONGEST} nodes, and its wildcards {_MOST_SHAPES} "
                "combinations of lengths. Write a wildcard as *, *{2} or *{0,3}."
            )
        found = cls(nodes, steps, list(product(*counts)))
        found._anchored(found.shapes[-1], 0).query("1")
        return found

    def member(self, number: int) -> Selection:
        """Return the nodes that match one step, counted from 1, in any match."""
        if not 1 <= number <= len(self.steps):
            raise QueryError(f"this sequence has steps 1 to {len(self.steps)}, and no {number}.")
        alternatives = [
            self._anchored(shape, sum(shape[: number - 1]) + place).conditions[0]
            for shape in self.shapes
            for place in range(shape[number - 1])
        ]
        if not alternatives:
            return self.nodes.where("false")
        return Selection(self.nodes.corpus, replace(node_set(self.nodes), conditions=alternatives))

    def table(self, *columns: str) -> pd.DataFrame:
        """Return each match's span, with any further paths from its first node."""
        import pandas as pd

        key = {"Token": "phone", "WordToken": "word"}.get(node_set(self.nodes).node.name, "id")
        tables = []
        for shape in self.shapes:
            ways = ["next." * place for place in range(sum(shape))]
            span = (
                f"id AS first, {ways[-1]}id AS last, talker, recording, start_time",
                f"{ways[-1]}end_time AS end_time",
                f"round({ways[-1]}end_time - start_time, 9) AS duration",
                f"concat_ws(' ', {', '.join(way + key for way in ways)}) AS labels",
            )
            tables.append(self._anchored(shape, 0).table(*span, *columns))
        spans = pd.concat(tables).drop_duplicates(["first", "last"])
        return spans.sort_values(
            ["recording", "talker", "start_time", "end_time"], ignore_index=True
        )

    def __len__(self) -> int:
        return len(self.table())

    def _anchored(self, shape: tuple[int, ...], anchor: int) -> NodeSet:
        """Return the nodes that stand at one place, from 0, in a match of this shape."""

        def at(place: int, condition: Expression) -> Expression:
            way = ("next",) * (place - anchor) + ("prev",) * (anchor - place)
            return replace(condition, start=way)

        exists, places = parse_condition("id IS NOT NULL", {}), accumulate((0, *shape))
        parts = [at(place, step) for step, place in zip(self.steps, places, strict=False) if step]
        return replace(
            node_set(self.nodes), conditions=[[*parts, at(0, exists), at(sum(shape) - 1, exists)]]
        )
