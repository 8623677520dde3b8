"""Tracks in long form: a row for each time in each token."""

from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd

from graphphon.errors import AnalysisError
from graphphon.measures.named import measure_named, run_named
from graphphon.measures.normalized import normalized
from graphphon.measures.run import located_rows
from graphphon.measures.sampled import TRACK, Sampled
from graphphon.provenance.left_out import LeftOut
from graphphon.query.nodes import WHO, NodeSet
from graphphon.query.syntax import parse_columns
from graphphon.store.ids import among

_USUAL_POINTS = 9


def track_table(
    tokens: NodeSet,
    what: str | Callable[..., Any],
    columns: Sequence[str],
    normalize: str | None,
    options: dict[str, Any],
) -> pd.DataFrame:
    timing = {} if options.keys() & {"at", "points", "step"} else {"points": _USUAL_POINTS}
    measure = measure_named(what, timing | options)
    if not (isinstance(measure, Sampled) and measure.is_track):
        raise AnalysisError("a track needs several times: give points, step, or a list for at.")
    named = {column.name for text in columns for column in parse_columns(text, {})}
    about = tokens.rows(*(path for path in WHO if path not in named), *columns).set_index("id")
    report = run_named(tokens, measure)

    snapshot = tokens.store.snapshot()
    stored = snapshot.read(snapshot.side(report.measure.side), where=among("id", about.index))
    stored = stored.take(about.index.get_indexer(stored["id"].to_numpy()).argsort())
    tracks = stored.select(["id", *(n for n in stored.column_names if n.endswith(TRACK))])
    tracks = tracks.drop_null()
    rows = located_rows(tokens, measure, LeftOut())[1].set_index("id").loc[tracks["id"].to_numpy()]
    spots = measure.spots(rows.reset_index())
    values = pd.DataFrame(
        {
            name.removesuffix(TRACK): tracks[name].combine_chunks().flatten().to_pandas()
            for name in tracks.column_names[1:]
        },
        dtype=float,
    )
    table = about.loc[spots["id"]].reset_index()
    table = table.assign(
        point=spots.groupby("id").cumcount() + 1,
        relative_time=spots["share"].round(9),
        time=spots["time"].round(9),
    ).join(values)
    return table.join(normalized(values, table["talker"], normalize)) if normalize else table
