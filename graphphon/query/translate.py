"""From an expression over paths to SQL over a scope's columns."""

from dataclasses import dataclass, replace
from typing import Any

from sqlglot import exp

from graphphon.errors import QueryError
from graphphon.phones.labels import lower_case
from graphphon.query.paths import Column, Scope, UnfilledError, landmark_step, relation_named
from graphphon.query.syntax import (
    Expression,
    Steps,
    is_aggregate,
    parse_condition,
    paths_in,
    steps_of,
)
from graphphon.query.values import bound, check_comparison, fold_search, fold_words, is_many, plain
from graphphon.schema import NODES, Node, Relation, to_many
from graphphon.store.words import Speller

NULL = "NULL"
_COMPARISONS = (exp.EQ, exp.NEQ, exp.GT, exp.GTE, exp.LT, exp.LTE, exp.NullSafeEQ, exp.NullSafeNEQ)


@dataclass(frozen=True)
class Translated:
    sql: str
    type: str | None
    is_aggregate: bool


def translate(expression: Expression, scope: Scope) -> Translated:
    translator = _Translator((((), scope),), expression.start, dict(expression.parameters))
    try:
        tree = translator.finished(expression.tree.unalias().copy())
    except RecursionError:
        raise QueryError("the expression is too long. Use IN for many values.") from None
    aggregates = (node for node in tree.walk() if is_aggregate(node))
    grouped = any(not node.find_ancestor(exp.Window) for node in aggregates)
    return Translated(tree.sql(dialect="duckdb"), tree.unnest().meta.get("type"), grouped)


@dataclass(frozen=True)
class _Translator:
    scopes: tuple[tuple[Steps, Scope], ...]
    """Each scope after the to-many path that opened it, the innermost last."""
    start: Steps
    parameters: dict[str, Any]

    def finished(self, tree: exp.Expr) -> exp.Expr:
        return exp.paren(self._rewritten(tree), copy=False).transform(self._bound, copy=False).this

    def _rewritten(self, node: exp.Expr) -> exp.Expr:
        if steps := steps_of(node):
            return self._column(steps)
        if is_aggregate(node) and (many := self._first_to_many(node)):
            return self._subquery(node, *many)
        if isinstance(node, exp.In) and isinstance(node.args.get("field"), exp.Placeholder):
            node = exp.In(this=node.this, expressions=[node.args["field"]])
        exp.replace_children(node, self._rewritten)
        self._check(node)
        return _null_safe(node)

    def _column(self, steps: Steps) -> exp.Expr:
        scope, rest = self._within((*self.start, *steps))
        try:
            column = scope.column(rest or (scope.node.key,))
        except UnfilledError:
            if not scope.context.unfilled_as_null:
                raise
            return exp.var(NULL)
        sql = _with_formula(column, scope)
        node = exp.var(sql)
        node.meta.update(path=".".join(steps), type=column.type, is_word=column.is_word)
        return node

    def _within(self, steps: Steps) -> tuple[Scope, Steps]:
        folded = tuple(step.casefold() for step in steps)
        way, scope = next(s for s in reversed(self.scopes) if folded[: len(s[0])] == s[0])
        return scope, steps[len(way) :]

    def _first_to_many(self, aggregate: exp.Expr) -> tuple[Steps, Node, Relation] | None:
        """Return the to-many step that an aggregate ranges over, if inner ones leave it any."""
        for path, depth in paths_in(aggregate):
            steps = (*self.start, *path)
            scope, rest = self._within(steps)
            node: Node | None = scope.node
            found = []
            for at, step in enumerate(rest, start=len(steps) - len(rest)):
                if node is None:
                    break
                if many := to_many(node).get(step.casefold()):
                    found.append((steps[: at + 1], *many))
                    node = many[0]
                elif landmark_step(node, step):
                    node = NODES["Landmark"]
                else:
                    relation = relation_named(node, step)
                    node = NODES[relation.target] if relation else None
            if len(found) > depth:
                return found[0]
        return None

    def _subquery(self, aggregate: exp.Expr, way: Steps, members: Node, link: Relation) -> exp.Expr:
        outer, to_owner = self._within(way[:-1])
        firsts = ((*self.start, *path)[: len(way)] for path, _ in paths_in(aggregate))
        is_self_contained = all(first == way for first in firsts)
        inner = Scope(outer.context, members)
        opened = (tuple(step.casefold() for step in way), inner)
        translator = replace(self, scopes=(*self.scopes, opened))
        if quantifier := _quantifier(aggregate):
            condition = aggregate.expressions[0] if aggregate.expressions else aggregate.this
            holds = f"(({translator.finished(condition).sql(dialect='duckdb')}) IS TRUE)"
            value = f"count(*) FILTER ({holds}) {'> 0' if quantifier == 'any' else '= count(*)'}"
        else:
            call = aggregate.this if isinstance(aggregate, exp.Filter) else aggregate
            exp.replace_children(call, translator.finished)
            if call is not aggregate:
                aggregate.set("expression", translator.finished(aggregate.expression))
            value = aggregate.sql(dialect="duckdb")
        owner, key = outer.column((*to_owner, "id")).sql, f"{inner.alias}.{link.column}"
        # All of an empty set is true, but not all of a set that the path does not reach.
        is_reached = f" AND {owner} IS NOT NULL" if quantifier == "all" else ""
        if not is_self_contained:
            return exp.var(
                f"((SELECT {value} FROM {inner.sql()} WHERE {key} = {owner}){is_reached})"
            )
        # Grouping once is faster than what DuckDB makes of a correlated subquery.
        groups = f"(SELECT {key} AS owner, {value} AS value FROM {inner.sql()} GROUP BY {key})"
        joined = outer.join(groups, f"{{}}.owner = {owner}")
        of_none = f"(SELECT {value} FROM {inner.sql()} WHERE false)"
        return exp.var(f"(if({joined}.owner IS NULL, {of_none}, {joined}.value){is_reached})")

    def _check(self, node: exp.Expr) -> None:
        if isinstance(node, (*_COMPARISONS, exp.Like)):
            others = [node.expression]
        elif isinstance(node, exp.In):
            others = node.expressions
        elif isinstance(node, exp.Between):
            others = [node.args["low"], node.args["high"]]
        else:
            fold_search(node)
            if isinstance(node, exp.And | exp.Or | exp.Not):
                for operand in node.iter_expressions():
                    check_condition(
                        operand.unnest().meta.get("type"), operand.unnest().meta.get("path")
                    )
            return
        check_comparison(node.this, others, self.parameters)
        fold_words([node.this, *others], is_pattern=isinstance(node, exp.Like))

    def _bound(self, node: exp.Expr) -> exp.Expr:
        context, spell = self.scopes[0][1].context, None
        if fold := node.meta.get("fold"):
            spell = Speller(context.snapshot) if fold == "word" else lower_case
        if isinstance(node, exp.Placeholder):
            value = self.parameters[node.name]
            sql = bound(value, context.query, spell=spell)
            is_list = is_many(value) and not isinstance(node.parent, exp.In)
            array = "ARRAY({})" if sql.startswith("SELECT") else "[{}]"
            return exp.var(array.format(sql) if is_list else sql)
        if isinstance(node, exp.Literal) and node.is_string:
            return exp.Literal.string(spell(node.name) if spell else plain(node.name))
        return node


def _with_formula(column: Column, scope: Scope) -> str:
    """Return SQL for a column's stored value, with its formula's where it has one."""
    if not column.computed:
        return column.sql
    way, declared = column.computed

    def sql_of(formula: str | None) -> str:
        return translate(replace(parse_condition(formula or "false", {}), start=way), scope).sql

    if not column.sql:
        return f"({sql_of(declared.otherwise)})"
    try:
        computed, overruled = sql_of(declared.otherwise), sql_of(declared.overruled)
    except UnfilledError:
        return column.sql
    return f"if({overruled}, {computed}, coalesce({column.sql}, {computed}))"


def check_condition(kind: str | None, name: str | None) -> None:
    if kind in ("text", "vector"):
        raise QueryError(f"{name} is not true or false. Compare it with something: {name} = '…'.")


def _quantifier(node: exp.Expr) -> str | None:
    name = node.name.casefold() if isinstance(node, exp.Anonymous) else node.key
    return {"any": "any", "some": "any", "all": "all", "every": "all"}.get(name)


def _null_safe(node: exp.Expr) -> exp.Expr:
    """Make a missing value unequal to everything: what is not known to hold does not hold."""
    if isinstance(node, exp.NEQ):
        return _not(exp.EQ(this=node.this, expression=node.expression))
    if isinstance(node, exp.Not):
        return _not(node.this)
    if isinstance(node, exp.Like | exp.ILike | exp.SimilarTo) and node.args.pop("negate", False):
        return _not(node)
    return node


def _not(condition: exp.Expr) -> exp.Expr:
    holds = exp.Coalesce(this=exp.paren(condition, copy=False), expressions=[exp.false()])
    return exp.paren(exp.Not(this=holds), copy=False)
