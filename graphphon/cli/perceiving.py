"""The command that perceives with an exemplar memory."""

import logging
from typing import Annotated, Literal

import graphphon
from graphphon.cli.options import (
    Output,
    Overwrite,
    Scheduler,
    StorePath,
    flag,
    number_from,
    option,
)
from graphphon.cli.output import check_output, emit
from graphphon.errors import AnalysisError

log = logging.getLogger(__name__)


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
