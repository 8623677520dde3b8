"""The path `annotation.<tier>`: the label that a stretch of speech lies in."""

from graphphon.errors import QueryError, suggestion
from graphphon.query.context import Context
from graphphon.query.database import Query, literal


def containing_annotation(context: Context, node: str, tier: str) -> str:
    """Return SQL for `(id, label)`: the interval around each node's midpoint, or a point in it.

    A tier that is a talker's own applies to that talker alone. Of two that fit, the later counts.
    """
    annotations, nodes, database = (
        context.table("Annotation"),
        context.table(node),
        context.database,
    )
    tiers = [name for (name,) in database.rows(Query(f"SELECT DISTINCT tier FROM {annotations}"))]
    if not (named := [name for name in tiers if name.casefold() == tier.casefold()]):
        raise QueryError(f"there is no annotation tier {tier!r}. {suggestion(tier, sorted(tiers))}")
    return f"""(
        WITH spoken AS (
            SELECT id, recording_id, talker_id, start_time, end_time,
                (start_time + end_time) / 2 AS middle
            FROM {nodes}
        ), marked AS (
            SELECT a.recording_id, s.talker_id, a.label, a.start_time, a.end_time
            FROM {annotations} a JOIN (SELECT DISTINCT recording_id, talker_id FROM spoken) s
            ON a.recording_id = s.recording_id AND s.talker_id = coalesce(a.talker_id, s.talker_id)
            WHERE a.tier IN ({", ".join(map(literal, named))})
        )
        SELECT s.id, CASE
            WHEN s.middle < i.end_time THEN i.label WHEN p.start_time >= s.start_time THEN p.label
        END AS label
        FROM spoken s
        ASOF LEFT JOIN (FROM marked WHERE end_time > start_time) i ON s.middle >= i.start_time
            AND s.recording_id = i.recording_id AND s.talker_id = i.talker_id
        ASOF LEFT JOIN (FROM marked WHERE end_time = start_time) p ON s.end_time > p.start_time
            AND s.recording_id = p.recording_id AND s.talker_id = p.talker_id
    )"""
