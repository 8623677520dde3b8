"""A fit by either method as tables and numbers, and back."""

from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from graphphon.eigenmap.by_sound import SoundMap
from graphphon.eigenmap.design import Design
from graphphon.eigenmap.embedding import Embedding
from graphphon.eigenmap.model import Model
from graphphon.eigenmap.projection import Projector
from graphphon.eigenmap.smooth.embedding import SmoothEmbedding
from graphphon.eigenmap.smooth.layer import Layer
from graphphon.eigenmap.smooth.reduction import Reduction
from graphphon.eigenmap.smooth.sounds import Comparison, Sounds, Voices
from graphphon.measures.vectors import as_matrix
from graphphon.models.fitted_space import dimension_names
from graphphon.models.graph_nodes import Recipe

Tables = dict[str, pa.Table]


def model_parts(model: Model) -> tuple[dict[str, NDArray[Any]], Tables, dict[str, Any]]:
    """Return more columns for the table of tokens, other tables, and numbers for the manifest."""
    tables = {"patterns": _table(pattern=model.sounds.values)}
    if isinstance(model, Projector):
        sound_map, names = model.sound_map, ["row", *dimension_names(len(model.eigenvalues))]
        tables["anchors"] = pa.table([sound_map.anchors, *sound_map.coefficients.T], names)
        numbers = {"sharpness": sound_map.sharpness, "ridge": sound_map.ridge}
        return {"degree": model.embedding.degrees}, tables, numbers

    reduction, columns = model.reduction, {}
    tables["comparison"] = pa.Table.from_pylist([asdict(reduction.comparison)])
    tables["components"] = _table(centre=reduction.centre, axes=reduction.axes)
    tables["unsharpened"] = _table(position=model.unsharpened)
    layers = [
        {name: np.asarray(part).tolist() for name, part in vars(layer).items()}
        for layer in model.layers
    ]
    tables["layers"] = pa.Table.from_pylist(layers)
    if voices := model.sounds.voices:
        tables["voices"], columns["voice"] = _table(offset=voices.offsets), voices.rows
    return columns, tables, {"voice_strength": reduction.strength, "sharpen": model.sharpen}


def model_from(
    recipe: Recipe, tokens: pd.DataFrame, tables: Tables, numbers: dict[str, Any]
) -> Model:
    design = Design.from_labels(tokens["group"], tokens["alignment"], n_tokens=len(tokens))
    values, eigenvalues = as_matrix(tables["patterns"]["pattern"]), np.array(numbers["eigenvalues"])
    names = dimension_names(len(eigenvalues))
    coordinates = tokens[names].to_numpy()
    if recipe.method == "poster":
        degrees, windows = tokens["degree"].to_numpy(), recipe.features.shape_windows
        embedding = Embedding(values, design, recipe.mu, degrees, eigenvalues, coordinates)
        anchors = tables["anchors"].to_pandas()
        rows, coefficients = anchors["row"].to_numpy(), anchors[names].to_numpy()
        sound_map = SoundMap(rows, coefficients, numbers["sharpness"], numbers["ridge"], windows)
        return Projector(embedding, windows, sound_map, recipe.memory_budget)

    voices, components = None, tables["components"]
    if "voices" in tables:
        voices = Voices(as_matrix(tables["voices"]["offset"]), tokens["voice"].to_numpy())
    reduction = Reduction(
        Comparison(**tables["comparison"].to_pylist()[0]),
        numbers["voice_strength"],
        components["centre"].to_numpy(),
        as_matrix(components["axes"]),
    )
    layers = [
        Layer(
            np.array(row["anchors"]),
            row["sharpness"],
            np.array(row["coefficients"]),
            np.array(row["origin"]),
        )
        for row in tables["layers"].to_pylist()
    ]
    unsharpened = as_matrix(tables["unsharpened"]["position"])
    sounds = Sounds(values, voices)
    return SmoothEmbedding(
        sounds,
        design,
        recipe.mu,
        numbers["sharpen"],
        reduction,
        layers,
        eigenvalues,
        coordinates,
        unsharpened,
    )


def _table(**arrays: NDArray[Any]) -> pa.Table:
    """Return a column for each array. A matrix's rows become lists."""

    def column(values: NDArray[Any]) -> pa.Array:
        if values.ndim == 1:
            return pa.array(values)
        rows = pa.FixedSizeListArray.from_arrays(values.ravel(), values.shape[1])
        return rows.cast(pa.list_(rows.type.value_type))

    return pa.table({name: column(values) for name, values in arrays.items()})
