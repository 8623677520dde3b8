"""Commands that fit models."""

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
    flag,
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

    from graphphon.corpus.graph_nodes import lowest_sample_rate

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
                or (lowest_sample_rate([training, *new], span) if new else None),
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


def perceive(
    store: StorePath,
    probes: Annotated[str, option("The tokens to perceive.", "EXPR")],
    memory: Annotated[str | None, option("The tokens to remember.", "EXPR")] = None,
    label: Annotated[
        list[str] | None, option("A path to label them by; repeatable.", "PATH")
    ] = None,
    name: Annotated[
        str | None, option("Save the memory; without --memory, open it.", "NAME")
    ] = None,
    preset: Annotated[
        Literal["timing", "paper"], option("timing (the default) or paper.", "P")
    ] = "timing",
    parameters: Annotated[str | None, option("Such as 'A.f0, V.F1'. Default: all.", "LIST")] = None,
    rates: Annotated[
        str, option("Store at these rates, as '0.5, 1, 2'. Default: 1.", "LIST")
    ] = "1",
    k: Annotated[int, option("How many peaks vote. Default: 9.", "N", "-k")] = 9,
    hold_out_talker: Annotated[
        bool, flag("--hold-out-talker", "No probe hears its own talker.")
    ] = False,
    listen: Annotated[
        bool, flag("--listen", "Append each probe, and forget, before the next.")
    ] = False,
    trace: Annotated[bool, flag("--trace", "Give a row for each peak, not each probe.")] = False,
    scheduler: Scheduler = None,
    output: Output = None,
    overwrite: Overwrite = False,
) -> None:
    """Perceive tokens with an exemplar memory of others."""
    from graphphon.query.syntax import expressions_in

    check_output(output, overwrite)
    if listen and hold_out_talker:
        raise AnalysisError("a listener hears everyone. Use --listen or --hold-out-talker.")
    corpus = graphphon.open(store)
    tokens = corpus.tokens(probes)
    with graphphon.cluster(scheduler), corpus.store.atomic():
        if memory is not None:
            remembered = corpus.tokens(memory).exemplar_memory(
                label or [],
                preset=preset,
                parameters=None if parameters is None else expressions_in(parameters),
                rates=[number_from(rate, "a rate") for rate in rates.split(",")],
            )
        elif name:
            remembered = corpus.memory(name)
        else:
            raise AnalysisError(
                "say which tokens to remember with --memory, or --name a saved one."
            )
        if listen:
            percepts = remembered.listen(tokens, k=k)
        else:
            percepts = remembered.perceive(tokens, k=k, hold_out_talker=hold_out_talker)
        if name and (memory is not None or listen):
            remembered.save(name)
    for path, share in percepts.accuracy().dropna().items():
        log.info("Heard as labelled, for %s: %.1f%%.", path, 100 * share)
    emit(percepts.trace() if trace else percepts.table(), output, overwrite)
