"""The command that fits eigenmaps."""

import logging
from typing import Annotated, Literal

import graphphon
from graphphon.cli.options import (
    Output,
    Overwrite,
    SampleRate,
    Scheduler,
    StorePath,
    WindowText,
    number_from,
    option,
    window_from,
)
from graphphon.cli.output import check_output, emit
from graphphon.errors import AnalysisError

log = logging.getLogger(__name__)


def embed(
    store: StorePath,
    train: Annotated[str | None, option("The tokens to fit on.", "EXPR")] = None,
    project: Annotated[str | None, option("Other tokens to place.", "EXPR")] = None,
    by: Annotated[
        Literal["sound", "lexicon"], option("sound (the default) or lexicon.", "HOW")
    ] = "sound",
    name: Annotated[str | None, option("Save the space; without --train, open it.", "NAME")] = None,
    mu: Annotated[str, option("The weight of edges within a talker. Default: 1/6.", "MU")] = "1/6",
    dimensions: Annotated[int, option("How many to keep. Default: 2.", "N")] = 2,
    group_by: Annotated[str, option("Default: talker.", "PATH")] = "talker",
    align_by: Annotated[str, option("Default: word, slot.", "LIST")] = "word, slot",
    extension: Annotated[
        Literal["consistent", "poster"],
        option("By lexicon: consistent (the default) or poster.", "E"),
    ] = "consistent",
    features: Annotated[
        Literal["excitation", "dynamic"], option("excitation (the default) or dynamic.", "F")
    ] = "excitation",
    memory_budget: Annotated[float, option("For edges. Default: 3.5.", "GB")] = 3.5,
    window: WindowText = None,
    sample_rate: SampleRate = None,
    scheduler: Scheduler = None,
    output: Output = None,
    overwrite: Overwrite = False,
) -> None:
    """Fit an eigenmap aligned across talkers by their words, and place tokens in it."""
    import pandas as pd

    from graphphon.corpus.unwrapping import node_set
    from graphphon.models.graph_nodes import lowest_sample_rate

    check_output(output, overwrite)
    corpus = graphphon.open(store)
    new = [] if project is None else [corpus.tokens(project)]
    with graphphon.cluster(scheduler), corpus.store.atomic():
        if train is not None:
            training, span = corpus.tokens(train), window_from(window or "auto")
            space = training.similarity_graph(
                mu=number_from(mu, "mu"),
                group_by=group_by,
                align_by=align_by,
                window=span,
                features=features,
                memory_budget=memory_budget,
                sample_rate=sample_rate
                or (lowest_sample_rate([*map(node_set, (training, *new))], span) if new else None),
            ).eigenmap(dimensions)
        elif name:
            space = corpus.space(name)
        else:
            raise AnalysisError("say which tokens to fit on with --train, or --name a saved space.")
        log.info("Eigenvalues: %s.", ", ".join(f"{value:.6f}" for value in space.eigenvalues))
        placed = [space.project(tokens, by=by, extension=extension) for tokens in new]
        if name and (train is not None or placed):
            space.save(name, projected=placed[0] if placed else None)
    emit(pd.concat([space.coordinates, *placed]), output, overwrite)
