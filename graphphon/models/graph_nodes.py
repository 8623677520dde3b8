"""The tokens of a selection as the eigenmap needs them: a pattern, a group and an alignment."""

import logging
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import ArrayLike

from graphphon.acoustics.gammatone import ERB_RATES
from graphphon.eigenmap.design import Design
from graphphon.eigenmap.similarity import Patterns
from graphphon.eigenmap.weights import plan_memory
from graphphon.errors import AnalysisError, counted, listing, suggestion
from graphphon.measures.measure import Measure
from graphphon.measures.planning import Window, analysis_rate
from graphphon.measures.run import located_rows, run_measure
from graphphon.measures.spectral import N_WINDOWS, Dynamic, Excitation
from graphphon.provenance import citations
from graphphon.provenance.audio import accept_changed_audio
from graphphon.provenance.left_out import LeftOut
from graphphon.provenance.origin import Origin, software
from graphphon.provenance.reading import numbered
from graphphon.query.nodes import WHO, NodeSet
from graphphon.store.manifest import Derivation
from graphphon.store.snapshot import Snapshot

log = logging.getLogger(__name__)

_USUAL_ALIGNMENT = ["word", "slot"]
_ALWAYS_FIT = 200_000
_ALL = slice(None)
_FEATURES = ("excitation", "dynamic")


@dataclass(frozen=True)
class Recipe:
    """All that decides the edges between tokens. See `Selection.similarity_graph`."""

    mu: float
    group_by: str
    align_by: list[str]
    window: Window
    sample_rate: int | None
    features: str
    memory_budget: float

    def __post_init__(self) -> None:
        if self.features not in _FEATURES:
            raise AnalysisError(
                f"there are no features {self.features!r}. {suggestion(self.features, _FEATURES)}"
            )
        if self.features == "dynamic" and self.window != "auto":
            raise AnalysisError("dynamic features have windows of their own. Leave out `window`.")

    @property
    def measure(self) -> Measure:
        if self.features == "dynamic":
            return Dynamic(sample_rate=self.sample_rate)
        return Excitation(window=self.window, sample_rate=self.sample_rate)

    @property
    def derivation(self) -> Derivation:
        measured = self.measure.derivation
        labels = [*WHO[1:], self.group_by, *self.align_by, "word.is_unknown"]
        method = (
            f"{measured.method} Following Reidy et al., tokens were linked by the similarity of "
            f"their patterns within each {self.group_by} (weight {self.mu:.3g}), and otherwise if "
            f"they had the same {listing(self.align_by)} (weight {1 - self.mu:.3g}). The Laplacian "
            "eigenmap of that graph gave their coordinates."
        )
        return Derivation(
            software=software(),
            method=method,
            citations=[*dict.fromkeys([*measured.citations, citations.REIDY])],
            reads=[*self.measure.all_reads, *numbered(labels)],
            audio=measured.audio,
        )

    @property
    def shape_windows(self) -> int | None:
        return N_WINDOWS if self.features == "dynamic" else None


@dataclass(frozen=True)
class GraphNodes:
    tokens: pd.DataFrame
    """`WHO`, `group`, and `alignment`, which is missing for a token that is tied to no other."""
    recipe: Recipe
    origin: Origin
    digests: pd.Series
    """Of what was read of each token, by its id."""
    snapshot: Snapshot

    def patterns(self, rows: slice = _ALL) -> Patterns:
        return stored_patterns(self.snapshot, self.recipe.measure, self.tokens["id"][rows])

    @classmethod
    def of(cls, nodes: NodeSet, recipe: Recipe, *, need_links: bool = True) -> Self:
        """Measure what is missing. Without `need_links`, tokens may lack group and alignment."""
        paths = [recipe.group_by, *recipe.align_by]
        if need_links:  # so that a path which is never filled is an error
            for path in paths[:1] if recipe.align_by == _USUAL_ALIGNMENT else paths:
                nodes.query(path)
        if need_links and len(nodes) > _ALWAYS_FIT:  # refused before audio is read
            known = linked_tokens(nodes, recipe).dropna(subset="group")
            design = Design.from_labels(known["group"], known["alignment"], n_tokens=len(known))
            plan_memory(design, len(ERB_RATES), recipe.memory_budget)
        # Origin first: if another writer comes between, the model is out of date, and not wrong.
        accept_changed_audio(nodes.store)
        recipe.measure.prepare(nodes)
        origin, reading = Origin.of(nodes, recipe.derivation)
        tokens = linked_tokens(nodes, recipe)
        report, measured = run_measure(nodes, recipe.measure)
        tokens = tokens[tokens["id"].isin(measured)]
        if need_links and len(ungrouped := tokens["id"][tokens["group"].isna()]):
            report.left_out.add(f"with no {recipe.group_by}", ungrouped)
            log.warning(
                "Left out %s with no %s.", counted(len(ungrouped), "token"), recipe.group_by
            )
            tokens = tokens[tokens["group"].notna()]
        snapshot = nodes.store.snapshot()
        recipe = replace(recipe, sample_rate=report.measure.parameters["sample_rate"])
        origin.derivation.method = recipe.derivation.method
        origin = replace(origin, left_out=report.left_out)
        digests = pd.Series(reading.digests, reading.ids)
        return cls(tokens.reset_index(drop=True), recipe, origin, digests, snapshot)


def linked_tokens(nodes: NodeSet, recipe: Recipe) -> pd.DataFrame:
    paths = [recipe.group_by, *recipe.align_by]
    keys = [f"({path})::VARCHAR AS key{place}" for place, path in enumerate(paths)]
    rows = nodes.rows(*WHO, "word.is_unknown AS is_unknown", *keys)
    group, *parts = (rows[f"key{place}"].astype("str") for place in range(len(paths)))
    alignment = parts[0]
    for part in parts[1:]:
        alignment = alignment + " | " + part
    is_unknown = rows["is_unknown"].fillna(False).astype(bool) & ("word" in recipe.align_by)
    return rows[WHO].assign(group=group, alignment=alignment.where(~is_unknown))


def lowest_sample_rate(node_sets: list[NodeSet], window: Window) -> int | None:
    """Return the one rate at which the tokens of all the node_sets can be compared."""
    measure, rates = Excitation(window=window), []
    for nodes in node_sets:
        measure.prepare(nodes)
        rates.append(located_rows(nodes, measure, LeftOut())[1]["sample_rate"])
    return analysis_rate(pd.concat(rates), None)


def as_matrix(vectors: pa.ChunkedArray) -> Patterns:
    return vectors.combine_chunks().flatten().to_numpy().reshape(len(vectors), -1)


def stored_patterns(snapshot: Snapshot, measure: Measure, ids: ArrayLike) -> Patterns:
    """Return a row for each id: of zeros, where no pattern is stored."""
    side, wanted = snapshot.side(measure.side), pd.Index(ids)
    patterns = np.empty((len(wanted), 0), np.float32)
    for file in side.files:
        places = wanted.get_indexer(snapshot.read_file(file, ["id"])["id"].to_numpy())
        if (places >= 0).any():
            vectors = snapshot.read_file(file, [side.name])[side.name]
            is_wanted = (places >= 0) & vectors.is_valid().to_numpy()
            if not is_wanted.any():
                continue
            found = as_matrix(vectors if is_wanted.all() else vectors.filter(is_wanted))
            if not patterns.size:
                patterns = np.zeros((len(wanted), found.shape[1]), np.float32)
            patterns[places[is_wanted]] = found
    return patterns
