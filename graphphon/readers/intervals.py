"""The tiers of many files as one table."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import pandas as pd

from graphphon.readers.transcripts import Transcripts


def take_intervals(found: Transcripts) -> pd.DataFrame:
    """Return every interval as a row, and let go of the tiers."""
    files, channels, tiers = zip(*found.tiers, strict=True) if found.tiers else ((), (), ())
    found.tiers = []
    sizes = np.array([len(tier.labels) for tier in tiers], np.intp)
    labels = np.fromiter(chain.from_iterable(t.labels for t in tiers), object, sizes.sum())

    def repeated(values: Sequence[str | None]) -> pd.Categorical:
        return _categorical(np.array(values, object)).repeat(sizes)

    columns = {
        "file": np.array(files, np.int32).repeat(sizes),
        "channel": np.array(channels, np.int16).repeat(sizes),
        "talker": repeated([tier.talker for tier in tiers]),
        "role": repeated([tier.role or "annotation" for tier in tiers]),
        "tier": repeated([tier.name for tier in tiers]),
        "is_point": np.array([tier.is_points for tier in tiers], bool).repeat(sizes),
        "label": _categorical(labels),
        "start_time": np.concatenate([[], *(tier.starts for tier in tiers)]),
        "end_time": np.concatenate([[], *(tier.ends for tier in tiers)]),
    }
    return pd.DataFrame(columns, copy=False)


def _categorical(values: np.ndarray) -> pd.Categorical:
    codes, names = pd.factorize(values)
    return pd.Categorical.from_codes(codes, pd.Index(names, dtype="str"), validate=False)
