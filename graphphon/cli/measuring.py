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

_NAMES = "formants, pitch, intensity, moments, vot, excitation, dynamic or landmarks."


def measure(
    store: StorePath,
    name: Annotated[str, typer.Argument(metavar="MEASURE", help=_NAMES)],
    where: Where = None,
    at: Annotated[str | None, option("Shares such as 1/3, or a time: 'A + 0.01'.", "WHEN")] = None,
    points: Annotated[int | None, option("A track of so many points.", "N")] = None,
    step: Annotated[float | None, option("A track with this time step.", "SECONDS")] = None,
    window: WindowText = None,
    prefix: Annotated[str | None, option("Name the values like NAME.F1.", "NAME")] = None,
    normalize: Annotated[str | None, option("By talker: z, nearey or semitones.", "HOW")] = None,
    floor: Annotated[float | None, option("For pitch. Default: the talker's.", "HZ")] = None,
    ceiling: Annotated[float | None, option("For formants and pitch. Likewise.", "HZ")] = None,
    sample_rate: SampleRate = None,
    scheduler: Scheduler = None,
    output: Output = None,
    overwrite: Overwrite = False,
) -> None:
    """Measure tokens and store the values. A track is also printed, or saved with -o."""
    from graphphon.query.nodes import WHO

    check_output(output, overwrite)
    options: dict[str, Any] = {"at": at and _times_from(at), "points": points, "step": step}
    is_track = points is not None or step is not None or isinstance(options["at"], list)
    options |= {"window": window and window_from(window), "prefix": prefix}
    options |= {"floor": floor, "ceiling": ceiling, "sample_rate": sample_rate}
    given = {key: value for key, value in options.items() if value is not None}
    tokens = graphphon.open(store).tokens(where)
    with graphphon.cluster(scheduler), tokens.corpus.store.atomic():
        if is_track:
            table = tokens.track(name, normalize=normalize, **given)
        else:
            paths = tokens.measure(name, **given).paths
            paths += tokens.normalize(*paths, method=normalize).paths if normalize else []
            table = tokens.rows(*WHO, *paths) if output else None
    if table is not None:
        emit(table, output, overwrite)


def _times_from(text: str) -> str | float | list[float]:
    if not re.fullmatch(r"[-\d\s./,]+", text):
        return text
    shares = [number_from(part, "--at") for part in text.split(",")]
    return shares if len(shares) > 1 else shares[0]
