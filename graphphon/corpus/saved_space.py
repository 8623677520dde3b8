"""A space in the store: plain numbers in Parquet, complete enough to project without audio."""

from __future__ import annotations

import hashlib
from dataclasses import asdict
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow as pa

from graphphon.corpus.graph_nodes import Recipe, as_matrix, linked_tokens, stored_patterns
from graphphon.corpus.results import record, recorded, result_side
from graphphon.corpus.selection import WHO
from graphphon.corpus.space import Space, dimension_names
from graphphon.corpus.upkeep.results import mark_outdated
from graphphon.eigenmap.by_sound import SoundMap
from graphphon.eigenmap.design import Design
from graphphon.eigenmap.embedding import Embedding
from graphphon.eigenmap.projection import Projector, chunks
from graphphon.store.ids import among

if TYPE_CHECKING:
    from graphphon.corpus.corpus import Corpus


def save_space(space: Space, name: str, projected: pd.DataFrame | None) -> None:
    embedding, sound_map = space.projector.embedding, space.projector.sound_map
    design, dimensions = embedding.design, dimension_names(len(space.eigenvalues))
    fitted = space.coordinates
    tokens = fitted.drop(columns="placed_by").assign(
        group=design.talker_names[design.talkers],
        alignment=pd.Categorical.from_codes(design.words, design.word_names).astype("str"),
        degree=embedding.degrees,
    )
    patterns = pa.FixedSizeListArray.from_arrays(
        embedding.patterns.ravel(), embedding.patterns.shape[1]
    )
    tables = {
        "tokens": pa.Table.from_pandas(tokens, preserve_index=False),
        "patterns": pa.table({"pattern": patterns.cast(pa.list_(pa.float32()))}),
        "anchors": pa.table([sound_map.anchors, *sound_map.coefficients.T], ["row", *dimensions]),
    }
    parameters = {
        **space.about,
        "recipe": asdict(space.recipe),
        "measures": [space.recipe.features],
        "paths": [space.about["selection"], space.recipe.group_by, *space.recipe.align_by],
        "eigenvalues": space.eigenvalues.tolist(),
        "sharpness": sound_map.sharpness,
        "ridge": sound_map.ridge,
        "fit": hashlib.sha256(embedding.coordinates.tobytes()).hexdigest()[:16],
    }
    placed = pd.concat([fitted, projected]).drop_duplicates("id")
    placed = placed[["id", *dimensions, "placed_by"]].set_index("id").add_prefix(f"{name}.")

    with space.corpus.store.transaction() as change:
        saved = change.manifest.results.get(name)
        # Saving the same fit again keeps the tokens that were projected into it before.
        if saved is None or saved.stale or saved.parameters.get("fit") != parameters["fit"]:
            record(change, name, "space", parameters, tables)
            change.drop(result_side(name))
            if space.is_stale or not _still_holds(space):
                mark_outdated(
                    name, change.manifest.results[name], "its tokens changed since the fit"
                )
        existing = change.read("Token", ["id"], among("id", placed.index))["id"].to_numpy()
        placed = placed[placed.index.isin(existing)]
        change.upsert(
            result_side(name), pa.Table.from_pandas(placed.reset_index(), preserve_index=False)
        )
    space.projected = _projected(space.corpus, name, fitted["id"])


def _still_holds(space: Space) -> bool:
    """Say whether the corpus gives the same graph now as when this space was fitted."""
    ids, embedding = space.tokens["id"], space.projector.embedding
    now = linked_tokens(space.corpus.tokens("id IN $ids", ids=ids), space.recipe).set_index("id")
    if len(now) < len(ids) or now["group"].hasnans:
        return False
    now, old = now.loc[ids], embedding.design
    new = Design.from_labels(now["group"], now["alignment"], n_tokens=len(ids))
    if (new.talkers != old.talkers).any() or (new.words != old.words).any():
        return False
    snapshot = space.corpus.store.snapshot()
    for rows in chunks(len(ids)):
        stored = stored_patterns(snapshot, space.recipe.measure, ids[rows])[:, ::16]
        if not (stored.size and np.allclose(stored, embedding.patterns[rows, ::16], 1e-4, 0)):
            return False
    return True


def _projected(corpus: Corpus, name: str, fitted: pd.Series) -> pd.DataFrame | None:
    snapshot = corpus.store.snapshot()
    placed = snapshot.read(snapshot.side(result_side(name)), where=~among("id", fitted)).to_pandas()
    if placed.empty:
        return None
    tokens = corpus.tokens("id IN $ids", ids=placed["id"]).rows(*WHO)
    return tokens.merge(placed.rename(columns=lambda column: column.removeprefix(f"{name}.")))


def load_space(corpus: Corpus, name: str) -> Space:
    snapshot = corpus.store.snapshot()
    corpus.database.check_audio(snapshot)
    result = recorded(snapshot, name, "space")
    saved, tables = result.parameters, {k: snapshot.read_file(f) for k, f in result.files.items()}
    tokens, anchors = tables["tokens"].to_pandas(), tables["anchors"].to_pandas()
    recipe, dimensions = Recipe(**saved["recipe"]), dimension_names(len(saved["eigenvalues"]))
    embedding = Embedding(
        as_matrix(tables["patterns"]["pattern"]),
        Design.from_labels(tokens["group"], tokens["alignment"], n_tokens=len(tokens)),
        recipe.mu,
        tokens["degree"].to_numpy(),
        np.array(saved["eigenvalues"]),
        tokens[dimensions].to_numpy(),
    )
    coefficients = anchors[dimensions].to_numpy()
    sound_map = SoundMap(
        anchors["row"].to_numpy(),
        coefficients,
        saved["sharpness"],
        saved["ridge"],
        recipe.shape_windows,
    )
    about = {key: saved[key] for key in ("selection", "left_out", "most_partners")}
    projected = _projected(corpus, name, tokens["id"])
    return Space(
        corpus,
        tokens[WHO],
        Projector(embedding, recipe.shape_windows, sound_map),
        recipe,
        about,
        projected,
        result.stale,
    )
