"""The tokens of a selection as the eigenmap needs them: a pattern, a group and an alignment."""

import logging
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import ArrayLike

from graphphon.acoustics.gammatone import ERB_RATES
from graphphon.corpus.measures.measure import LeftOut, Measure
from graphphon.corpus.measures.planning import Window, analysis_rate
from graphphon.corpus.measures.run import run_measure
from graphphon.corpus.measures.spectral import N_WINDOWS, Dynamic, Excitation
from graphphon.corpus.selection import WHO, Selection
from graphphon.eigenmap.design import Design
from graphphon.eigenmap.similarity import Patterns
from graphphon.eigenmap.weights import plan_memory
from graphphon.errors import AnalysisError, counted, suggestion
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
    def shape_windows(self) -> int | None:
        return N_WINDOWS if self.features == "dynamic" else None


@dataclass(frozen=True)
class GraphNodes:
    tokens: pd.DataFrame
    """`WHO`, `group`, and `alignment`, which is missing for a token that is tied to no other."""
    recipe: Recipe
    left_out: LeftOut
    snapshot: Snapshot

    def patterns(self, rows: slice = _ALL) -> Patterns:
        return stored_patterns(self.snapshot, self.recipe.measure, self.tokens["id"][rows])

    @classmethod
    def of(cls, selection: Selection, recipe: Recipe, *, need_links: bool = True) -> Self:
        """Measure what is missing. Without `need_links`, tokens may lack group and alignment."""
        paths = [recipe.group_by, *recipe.align_by]
        if need_links:  # so that a path which is never filled is an error
            for path in paths[:1] if recipe.align_by == _USUAL_ALIGNMENT else paths:
                selection.query(path)
        tokens = linked_tokens(selection, recipe)
        if need_links and len(tokens) > _ALWAYS_FIT:  # refused before audio is read
            known = tokens.dropna(subset="group")
            design = Design.from_labels(known["group"], known["alignment"], n_tokens=len(known))
            plan_memory(design, len(ERB_RATES), recipe.memory_budget)
        report, measured = run_measure(selection, recipe.measure)
        tokens = tokens[tokens["id"].isin(measured)]
        if need_links and len(ungrouped := tokens["id"][tokens["group"].isna()]):
            report.left_out.add(f"with no {recipe.group_by}", ungrouped)
            log.warning(
                "Left out %s with no %s.", counted(len(ungrouped), "token"), recipe.group_by
            )
            tokens = tokens[tokens["group"].notna()]
        snapshot = selection.corpus.store.snapshot()
        recipe = replace(recipe, sample_rate=report.measure.parameters["sample_rate"])
        return cls(tokens.reset_index(drop=True), recipe, report.left_out, snapshot)


def linked_tokens(selection: Selection, recipe: Recipe) -> pd.DataFrame:
    paths = [recipe.group_by, *recipe.align_by]
    keys = [f"({path})::VARCHAR AS key{place}" for place, path in enumerate(paths)]
    rows = selection.rows(*WHO, "word.is_unknown AS is_unknown", *keys)
    group, *parts = (rows[f"key{place}"].astype("str") for place in range(len(paths)))
    alignment = parts[0]
    for part in parts[1:]:
        alignment = alignment + " | " + part
    is_unknown = rows["is_unknown"].fillna(False).astype(bool) & ("word" in recipe.align_by)
    return rows[WHO].assign(group=group, alignment=alignment.where(~is_unknown))


def lowest_sample_rate(selections: list[Selection], window: Window) -> int | None:
    """Return the one rate at which the tokens of all the selections can be compared."""
    measure, rates = Excitation(window=window), []
    for selection in selections:
        measure.prepare(selection)
        rates.append(measure.locate(selection, LeftOut())["sample_rate"])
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
