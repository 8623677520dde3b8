"""A measure's side table. Beside each value are digests of what was read and of the tuning."""

import logging
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
from msgspec.structs import replace
from numpy.typing import NDArray

from graphphon.errors import AnalysisError, counted, listing, noun_for
from graphphon.measures.measure import Measure
from graphphon.provenance.judge import judge_of
from graphphon.provenance.left_out import LeftOut
from graphphon.provenance.members import write_members
from graphphon.provenance.reading import Reading
from graphphon.provenance.refreshing import refresh, vouch_for
from graphphon.query.nodes import NodeSet
from graphphon.query.paths import names_on
from graphphon.schema import NODES
from graphphon.store.ids import Ids
from graphphon.store.manifest import Side
from graphphon.store.snapshot import Snapshot
from graphphon.store.transaction import Transaction

log = logging.getLogger(__name__)

FAILED = -1
"""Format 1 kept a row without values, marked so, for a node that could not be measured."""

_MOST_SELECTIONS = 20
_UNSAID = ("among", "of", "method", "label", "version", "node_type")


@dataclass(frozen=True)
class Run:
    """One measure over one set of nodes, as they were when it began."""

    nodes: NodeSet
    measure: Measure
    reading: Reading
    state: str
    """The judge's hash of the files that `reading` came from."""
    tunings: pd.Series
    """A digest of each node's tuning, by its id."""

    def is_stored(self, ids: Ids) -> NDArray[np.bool_]:
        """Say for each node whether it has a value that holds, with the same tuning."""
        snapshot = self.nodes.store.snapshot()
        side = snapshot.side(self.measure.side)
        if not (side.files and side.derivation):
            return np.zeros(len(ids), bool)
        marks = [name for name in ("_read", "_tuning", "_inputs") if name in side.columns]
        stored = snapshot.read(side, ["id", *marks]).to_pandas().set_index("id")
        holds = np.isin(ids, stored.index)
        stored = stored.reindex(ids, columns=["_read", "_tuning", "_inputs"])
        if side.derivation.reads == self.measure.all_reads:
            holds &= stored["_read"].to_numpy() == self.reading.digests_of(ids)
        else:
            holds &= ~np.isin(ids, self.nodes.database.judge.outdated_rows(snapshot, side))
        is_tuned_alike = stored["_tuning"].isna() | (stored["_tuning"] == self.tunings)
        return holds & (is_tuned_alike & (stored["_inputs"] != FAILED)).to_numpy()

    def store(self, values: list[pa.Table], left_out: LeftOut | None) -> None:
        """Store measured values, and make this the measure that its paths show.

        Args:
            left_out: given once the run is over. These nodes get null.
        """
        store, database = self.nodes.store, self.nodes.database
        snapshot = store.snapshot()
        side = snapshot.side(self.measure.side)
        names = {name for table in values for name in table.column_names}.union(side.columns)
        names -= {"id", "_read", "_tuning", "_place", "_inputs"}
        if self.measure.name == "function":
            _check_names(snapshot, side.node, names)
        all_left_out = self._all_left_out(snapshot, side, left_out)
        is_latest = all(other.key == side.key for other in _sharing(snapshot, side, names)[:1])
        if not values and is_latest and all_left_out is None:
            return

        with store.transaction() as change:
            refresh(database, drop=[change.side(self.measure.side)])
            change.describe(self._in_words(names, sum(map(len, values))))
            side = self._write(change, values, left_out)
            assert side.derivation
            if all_left_out is not None:
                side.derivation.left_out = all_left_out.write(change)
            others = [other for other in _sharing(change, side, names) if other is not side]
            self._take_over(change, side, others, is_over=left_out is not None)
            refresh(database, drop=[change.side(self.measure.side)])

    def _write(self, change: Transaction, values: list[pa.Table], left_out: LeftOut | None) -> Side:
        database, fresh = self.nodes.database, self.measure.derivation
        side, judge = change.side(self.measure.side), judge_of(database)
        assert side.derivation
        members = self.nodes if fresh.within else None
        if side.files and side.derivation.reads != fresh.reads:
            changed = replace(
                side.derivation, reads=fresh.reads, audio=fresh.audio, within=fresh.within
            )
            vouch_for(database, side, changed, members=members)
        old = side.derivation
        is_checked = (
            not side.files or judge.verdict_on_side(change, side).checked == old.checked != ""
        )

        if left_out:
            change.delete(side, "id", left_out.all_ids())
        if values:
            rows = pa.concat_tables(values, promote_options="permissive")
            change.upsert(side, self._with_digests(rows))
        change.promote(side)

        # Another writer may have come between the reading and now. Then the next reader checks.
        is_checked &= self.state == judge.state_of(
            change, self.reading.paths, has_audio=self.measure.listens
        )
        selections = [*dict.fromkeys([*old.selections, str(self.nodes)])]
        side.derivation = replace(
            fresh,
            software=_all_versions(old.software, fresh.software if values else {}),
            selections=selections[-_MOST_SELECTIONS:],
            members=old.members or (None if members is None else write_members(change, members)),
            left_out=old.left_out,
            paths=self.reading.paths,
            checked=self.state if is_checked else "",
        )
        return side

    def _take_over(
        self, change: Transaction, side: Side, others: list[Side], *, is_over: bool
    ) -> None:
        """Replace what other tuning or an earlier algorithm gave, and note what else is hidden."""
        assert side.derivation
        if not others:
            return
        shown = [_ids(change, side)]
        hidden: list[Ids] = []
        done = self.reading.ids if is_over else np.intersect1d(self.reading.ids, shown[0])
        for other in others:
            is_earlier = other.name == side.name and other.algorithm != side.algorithm
            if is_earlier or other.meaning == side.meaning:
                self._announce_replacing(change, other, done)
                change.delete(other, "id", done)
            if _is_earlier_code(other, side):  # its other names would still show
                if rest := len(np.setdiff1d(_ids(change, other), done)):
                    nodes = counted(rest, noun_for(side.node))
                    log.warning("Dropped what the function's earlier code gave for %s more.", nodes)
                other.files = []
            if not other.files:
                change.drop(other)
            (shown if other.meaning == side.meaning else hidden).append(_ids(change, other))
        side.derivation.hides_others = any(
            not np.isin(ids, np.concatenate(shown)).all() for ids in hidden
        )

    def _announce_replacing(self, snapshot: Snapshot, other: Side, ids: Ids) -> None:
        """Say so if tuning that the user chose gives way to the default."""
        dropped = set(self.measure.tuning) & (
            other.parameters.keys() - self.measure.parameters.keys()
        )
        if dropped and (count := int(np.isin(_ids(snapshot, other), ids).sum())):
            log.warning(
                "Replaced the %s of %s that had %s.",
                other.name,
                counted(count, noun_for(other.node)),
                listing(f"{key}={other.parameters[key]}" for key in sorted(dropped)),
            )

    def _all_left_out(self, snapshot: Snapshot, side: Side, now: LeftOut | None) -> LeftOut | None:
        """Return the nodes left out by this run and by earlier ones, or None if that is no news."""
        if now is None or not side.derivation:
            return None
        before = LeftOut.read(snapshot, side.derivation.left_out)
        merged = before.once_each(but=self.reading.ids.tolist() if before else ())
        merged.update(now)
        return None if merged.once_each().ids == before.once_each().ids else merged

    def _with_digests(self, values: pa.Table) -> pa.Table:
        ids = values["id"].to_numpy()
        values = values.append_column("_read", pa.array(self.reading.digests_of(ids)))
        values = values.append_column("_tuning", pa.array(self.tunings.loc[ids].to_numpy()))
        return values.replace_schema_metadata()

    def _in_words(self, names: set[str], count: int) -> str:
        measure, nodes = self.measure, counted(count, noun_for(self.measure.node))
        paths = [name for name in measure.paths if name in names] or sorted(names)
        if not (paths := [name for name in paths if not name.startswith("_")]):
            return ""  # it only serves another measure
        given = measure.parameters.items()
        settings = ", ".join(f"{key}={value}" for key, value in given if key not in _UNSAID)
        what = listing(paths, most=4) + (f" ({settings})" if settings else "")
        return f"Measured {what} on {nodes}." if count else f"Returned to the stored {what}."


def _sharing(snapshot: Snapshot, side: Side, names: set[str]) -> list[Side]:
    """Return the measures that have any of these columns, the latest first."""
    measures = (other for other in snapshot.sides(side.node) if other.kind == "measure")
    return [other for other in measures if any(map(other.column_named, names))]


def _is_earlier_code(other: Side, side: Side) -> bool:
    old, new = other.parameters, side.parameters
    is_same_function = other.name == side.name == "function" and old["label"] == new["label"]
    return is_same_function and old["version"] != new["version"]


def _ids(snapshot: Snapshot, side: Side) -> Ids:
    return snapshot.read(side, ["id"])["id"].to_numpy()


def _all_versions(old: dict[str, str], new: dict[str, str]) -> dict[str, str]:
    """Name both versions where values were measured before an upgrade and after it."""
    versions = dict(old)
    for name, version in new.items():
        earlier = old[name].split(" and ") if name in old else []
        versions[name] = " and ".join(dict.fromkeys([*earlier, version]))
    return versions


def _check_names(snapshot: Snapshot, node: str, names: set[str]) -> None:
    sides = (side for side in snapshot.sides(node) if side.kind == "measure")
    measured = {name.casefold() for side in sides for name in side.columns}
    taken = {name.casefold() for name in names_on(snapshot, NODES[node])} - measured
    if clashing := sorted(name for name in names if name.casefold() in taken):
        raise AnalysisError(
            f"tokens already have a {clashing[0]!r}. Give the function's value another name."
        )
