"""The tokens that a talker's long-term spectrum is taken from, whatever else is selected.

A result that takes voices off depends on these tokens too, so they are part of what it reads.
"""

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import ArrayLike

from graphphon.provenance.digests import row_digests
from graphphon.query.nodes import NodeSet

MOST_TOKENS = 120

_IS_VOWEL = "coalesce(phone.is_vowel, false)"
_MARGIN = f"if({_IS_VOWEL}, 0, 0.1)"  # seconds, in which to find the voice around a consonant
STRETCH = [
    f"coalesce(start_time - {_MARGIN}, AC)::DOUBLE AS start",
    f"coalesce(end_time + {_MARGIN}, AC + 0.15)::DOUBLE AS stop",
]


def voice_sample(nodes: NodeSet, talker_ids: ArrayLike) -> tuple[pa.Table, set[str]]:
    """Return some of each talker's vowels, or other tokens if they have none, and the paths read.

    They are picked by a hash of their times, so a new recording changes few of them.
    The columns are `id`, `talker`, `recording`, `channel`, and those of `STRETCH`.
    """
    own = nodes.others("Token", "talker.id IN $ids", ids=np.unique(talker_ids))
    query = own.lenient_query(
        "id, talker.id AS talker, recording.id AS recording, channel",
        *STRETCH,
        f"{_IS_VOWEL} AS is_vowel",
    )
    rows = nodes.database.table(query)
    tokens = rows.select(["talker", "start", "stop", "is_vowel"]).to_pandas()
    tokens = tokens.assign(order=row_digests(rows.select(["start", "stop"]))).dropna()
    tokens = tokens[tokens["is_vowel"] == tokens.groupby("talker")["is_vowel"].transform("max")]
    picked = tokens.sort_values("order", kind="stable").groupby("talker").head(MOST_TOKENS)
    return rows.take(np.sort(picked.index)).drop_columns("is_vowel"), set(query.paths)


def voice_digests(sample: pa.Table, talker_ids: ArrayLike) -> pa.Array:
    """Return, for each of the ids, a hash of all that talker's rows of a sample."""
    digests = pd.Series(row_digests(sample.drop_columns("id")) >> 8)  # so that sums stay exact
    sums = digests.groupby(sample["talker"].to_numpy()).sum()
    return pa.array(sums.reindex(np.asarray(talker_ids), fill_value=0).to_numpy(np.int64))
