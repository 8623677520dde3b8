"""What each dimension of a fit is made of, and plain words for one that is no use."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from graphphon.eigenmap.blocks import Codes
from graphphon.eigenmap.embedding import Coordinates
from graphphon.errors import counted

_MOSTLY = 0.5
_FEWEST_TOKENS = 10  # among fewer, one is easily most of a dimension
_RARE = 0.05  # of all tokens

Values = NDArray[np.float64]


def dimension_shares(coordinates: Coordinates, labels: pd.DataFrame) -> pd.DataFrame:
    """Return, for each dimension, the share of its variance between each column's classes (η²).

    `farthest` is the share that the 1% of tokens farthest from the mean hold. A column with no
    label at all gets NaN.
    """
    codes = {name: pd.factorize(labels[name])[0] for name in labels}
    rows = []
    for values in _standardised(coordinates):
        shares = {name: _between(values, own) for name, own in codes.items()}
        rows.append(shares | {"farthest": np.square(values[_farthest(values)]).sum()})
    return pd.DataFrame(rows)


def dimension_warnings(coordinates: Coordinates, labels: pd.DataFrame) -> list[str]:
    """Say for each dimension if it is mostly a few tokens, talkers or one word, or else "".

    Args:
        labels: `id`, `talker`, `word` and `phone` for each token.
    """
    if len(coordinates) < _FEWEST_TOKENS:
        return [""] * coordinates.shape[1]
    talkers, words = pd.factorize(labels["talker"]), pd.factorize(labels["word"])
    phones = pd.factorize(labels["phone"])[0]
    warnings = []
    for number, values in enumerate(_standardised(coordinates), start=1):
        fault = (
            _few_tokens(values, labels["id"].to_numpy())
            or _talkers(values, *talkers)
            or _one_word(values, words[0], words[1], phones)
        )
        warnings.append(f"Dimension {number} {fault}." if fault else "")
    return warnings


def _few_tokens(values: Values, ids: NDArray) -> str | None:
    farthest, first = _farthest(values), np.abs(values).argmax()
    if values[first] ** 2 > _MOSTLY:
        return f"is mostly one token: id {ids[first]} holds {values[first] ** 2:.0%} of it"
    if (share := np.square(values[farthest]).sum()) > _MOSTLY:
        return (
            f"is mostly a few stray tokens: the farthest {counted(len(farthest), 'token')} hold "
            f"{share:.0%} of it, led by id {ids[first]}"
        )
    return None


def _talkers(values: Values, codes: Codes, names: pd.Index) -> str | None:
    parts, n = _parts(values, codes), len(values)
    by_chance = (len(names) - 1) / (n - 1)
    if parts.sum() <= by_chance + _MOSTLY * (1 - by_chance) or len(names) == n:
        return None
    if parts.max() > _MOSTLY and len(names) > 2:
        return f"is mostly one talker: {names[parts.argmax()]} holds {parts.max():.0%} of it"
    return f"mostly tells talkers apart, not sounds: talker explains {parts.sum():.0%} of it"


def _one_word(values: Values, codes: Codes, names: pd.Index, phones: Codes) -> str | None:
    parts = _parts(values, codes)
    if not len(parts) or parts.max() <= _MOSTLY:
        return None
    is_word = codes == parts.argmax()
    # A word that stands for its phone, as "heed" does in a list, is a finding and not a fault.
    its_phone = np.bincount(phones[is_word] + 1).argmax() - 1
    elsewhere = values[(phones == its_phone) & ~is_word]
    if len(elsewhere):
        is_fault = elsewhere.mean() / values[is_word].mean() < _MOSTLY and is_word.mean() < 1 / 3
    else:
        is_fault = is_word.mean() < _RARE
    if not is_fault:
        return None
    return f"is mostly one word: “{names[parts.argmax()]}” holds {parts.max():.0%} of it"


def _standardised(coordinates: Coordinates) -> Values:
    """Return each dimension as a row with mean 0, whose squares sum to 1."""
    centred = np.ascontiguousarray((coordinates - coordinates.mean(axis=0)).T)
    return centred / np.linalg.norm(centred, axis=1, keepdims=True)


def _parts(values: Values, codes: Codes) -> Values:
    """Return the share of the variance that each class's mean holds."""
    known = codes >= 0
    return np.bincount(codes[known], values[known]) ** 2 / np.bincount(codes[known])


def _between(values: Values, codes: Codes) -> float:
    return float(_parts(values, codes).sum()) if (codes >= 0).any() else np.nan


def _farthest(values: Values) -> Codes:
    count = -(-len(values) // 100)
    return np.argpartition(np.abs(values), -count)[-count:]
