"""Lexical alignment as tables: the words that talkers agree on, and who departs from the rest."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from graphphon.eigenmap.agreement import departures, precision_of, word_agreement
from graphphon.eigenmap.blocks import Codes
from graphphon.eigenmap.embedding import Coordinates
from graphphon.errors import AnalysisError, suggestion
from graphphon.models.fitted_space import FittedSpace
from graphphon.models.outliers import by_sound_alone, nearest_phones
from graphphon.phones.labels import word_text


def agreement_by_word(space: FittedSpace, members: pd.DataFrame) -> pd.DataFrame:
    members, positions, talkers, words = _coded(space, members)
    table = word_agreement(positions, talkers, words)
    labels = _labels(members, words).loc[table.pop("word")].reset_index(drop=True)
    return labels.join(table).sort_values("agreement", kind="stable", ignore_index=True)


def unusual_words(space: FittedSpace, members: pd.DataFrame) -> pd.DataFrame:
    members, positions, talkers, words = _coded(space, members)
    table, means = departures(positions, talkers, words)
    n_talkers = talkers.max() + 1
    cells = np.where(words >= 0, words * n_talkers + talkers, -1)
    labels = _labels(members, cells).loc[table.pop("word") * n_talkers + table["talker"]]
    labels.insert(0, "talker", members["talker"].unique()[table.pop("talker")])

    medians = pd.DataFrame(positions).groupby(members["phone"].fillna("?")).transform("median")
    precision = precision_of(positions - medians.to_numpy())
    table = labels.reset_index(drop=True).join(table)
    table["rank"] = table.groupby("talker")["score"].rank("first", ascending=False).astype(int)
    table["sounds_like"] = nearest_phones(means, members, positions, precision)
    return table.sort_values("score", ascending=False, kind="stable", ignore_index=True)


def unusual_talkers(
    ranked: pd.DataFrame, words: str | Iterable[str] | None, phone: str | None
) -> pd.DataFrame:
    """Sum up some rows of `unusual_words` by talker."""
    wanted = {"phone": None if phone is None else [phone], "word": None}
    if words is not None:
        wanted["word"] = [
            word_text(word) for word in ([words] if isinstance(words, str) else words)
        ]
    for column, values in wanted.items():
        if values is None:
            continue
        if not (is_wanted := ranked[column].isin(values)).any():
            first, known = next(iter(values), ""), ranked[column].dropna().unique()
            raise AnalysisError(
                f"no two talkers here share the {column} {first!r}. {suggestion(first, known)}"
            )
        ranked = ranked[is_wanted]
    table = ranked.groupby("talker").agg(
        words=("word", "size"), tokens=("tokens", "sum"), score=("score", "sum")
    )
    # One ordinary word is counted in, so that a single odd token does not outrank a habit.
    table["score"] = (table["score"] + 1) / (table["words"] + 1)
    table["sounds_like"] = _commonest(ranked["sounds_like"], ranked["talker"].to_numpy())
    return table.sort_values("score", ascending=False, kind="stable").reset_index()


def _coded(
    space: FittedSpace, members: pd.DataFrame
) -> tuple[pd.DataFrame, Coordinates, Codes, Codes]:
    """Return the tokens with their slots, their positions, and codes for talkers and words."""
    members, positions = by_sound_alone(space, members, may_measure=True)
    if not (members.groupby("alignment")["talker"].nunique() > 1).any():
        raise AnalysisError("no two talkers here share a word, so there is nothing to compare.")
    slots = space.nodes.with_ids(members["id"]).rows("id, slot").set_index("id")["slot"]
    members = members.assign(slot=slots.reindex(members["id"]).array)
    talkers, words = (pd.factorize(members[name])[0] for name in ("talker", "alignment"))
    return members, positions, talkers, words


def _labels(members: pd.DataFrame, groups: Codes) -> pd.DataFrame:
    """Return the commonest word, slot and phone in each group."""
    found = {name: _commonest(members[name], groups) for name in ("word", "slot", "phone")}
    return pd.DataFrame(found, index=np.unique(groups))


def _commonest(values: pd.Series, groups: np.ndarray) -> pd.Series:
    counts = pd.DataFrame({"group": groups, "value": values.array}).value_counts().reset_index()
    return counts.drop_duplicates("group").set_index("group")["value"]
