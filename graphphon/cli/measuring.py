"""The command that measures audio."""

import re
from typing import Annotated, Any

import typer

import graphphon
from graphphon.cli.options import (
    Output,
    Overwrite,
    SampleRate,
    Scheduler,
    StorePath,
    Where,
    WindowText,
    number_from,
    option,
    window_from,
)
from graphphon.cli.output import check_output, emit
from graphphon.measures.registry import MEASURES

_NAMES = f"One of {', '.join(MEASURES)}."


def measure(
    store: StorePath,
    name: Annotated[str, typer.Argument(metavar="MEASURE", help=_NAMES)],
    where: Where = None,
    nodes: Annotated[
        str | None, option("For pitch and intensity: Syllable, WordToken or Utterance.", "NODE")
    ] = None,
    at: Annotated[str | None, option("Shares such as 1/3, or a time: 'A + 0.01'.", "WHEN")] = None,
    points: Annotated[int | None, option("A track of so many points.", "N")] = None,
    step: Annotated[float | None, option("A track with this time step.", "SECONDS")] = None,
    dct: Annotated[int | None, option("So many DCT coefficients of the track.", "N")] = None,
    window: WindowText = None,
    prefix: Annotated[str | None, option("Name the values like NAME.F1.", "NAME")] = None,
    normalize: Annotated[str | None, option("By talker: z, nearey or semitones.", "HOW")] = None,
    floor: Annotated[float | None, option("For pitch. Default: the talker's.", "HZ")] = None,
    ceiling: Annotated[
        float | None, option("For formants and pitch. Default: fitted.", "HZ")
    ] = None,
    of: Annotated[str | None, option("The paths for outliers or normalized.", "LIST")] = None,
    sample_rate: SampleRate = None,
    scheduler: Scheduler = None,
    select: Annotated[str | None, option("More columns for the table.", "LIST")] = None,
    output: Output = None,
    overwrite: Overwrite = False,
) -> None:
    """Measure tokens and store the values. A track, or a table with --select, is also printed."""
    from graphphon.corpus.unwrapping import node_set
    from graphphon.measures.tracks import value_table
    from graphphon.query.syntax import expressions_in

    check_output(output, overwrite)
    options: dict[str, Any] = {
        "at": at and _times_from(at),
        "points": points,
        "step": step,
        "dct": dct,
        "window": window and window_from(window),
        "prefix": prefix,
        "floor": floor,
        "ceiling": ceiling,
        "of": of and expressions_in(of),
        "sample_rate": sample_rate,
    }
    given = {key: value for key, value in options.items() if value is not None}
    has_several_times = points is not None or step is not None or isinstance(options["at"], list)
    columns = expressions_in(select) if select else []
    selection = graphphon.open(store).nodes(nodes or "Token", where)
    table = None
    with graphphon.cluster(scheduler), selection.corpus.store.atomic():
        if has_several_times and dct is None:
            table = selection.track(name, *columns, normalize=normalize, **given)
        else:
            report = selection.measure(name, **given)
            paths = report.paths
            if normalize:
                paths = paths + selection.normalize(*paths, method=normalize).paths
            if output or select:
                table = value_table(node_set(selection), report.measure, columns, paths)
    if table is not None:
        emit(table, output, overwrite)


def _times_from(text: str) -> str | float | list[float]:
    if not re.fullmatch(r"[-\d\s./,%]+", text):
        return text
    shares = [number_from(part, "--at") for part in text.split(",")]
    return shares if len(shares) > 1 else shares[0]
