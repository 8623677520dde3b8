"""How far talkers agree on each word, and who says which word unlike the others.

These take positions that depend on sound alone: coordinates that lean on a token's word would
hide just what is sought.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from graphphon.eigenmap.blocks import Codes
from graphphon.eigenmap.embedding import Coordinates


def word_agreement(positions: Coordinates, talkers: Codes, words: Codes) -> pd.DataFrame:
    """Return `word`, `talkers`, `tokens` and `agreement` for each word that two talkers say.

    Agreement is 1 less the mean squared distance between two talkers' tokens of the word, over
    that between any two tokens: 1 if all say it alike, and 0 if it says nothing of their sound.
    """
    centred = positions - positions.mean(axis=0)
    squares = np.square(centred).sum(axis=1)
    terms = pd.DataFrame(np.column_stack([np.ones(len(squares)), squares, centred]))[words >= 0]
    by_cell = terms.groupby([words[words >= 0], talkers[words >= 0]]).sum()
    by_word = by_cell.groupby(level=0).sum()

    def over_pairs(sums: pd.DataFrame) -> pd.DataFrame:
        """Count the ordered pairs in each group, and sum half their squared distances."""
        lengths = np.square(sums.iloc[:, 2:]).sum(axis=1)
        return pd.DataFrame({"pairs": sums[0] ** 2, "halves": sums[0] * sums[1] - lengths})

    across = over_pairs(by_word) - over_pairs(by_cell).groupby(level=0).sum()
    table = pd.DataFrame(
        {
            "talkers": by_cell.groupby(level=0).size(),
            "tokens": by_word[0].astype(int),
            "agreement": 1 - across["halves"] / across["pairs"] / squares.mean(),
        }
    )
    return table[table["talkers"] > 1].reset_index(names="word")


def departures(
    positions: Coordinates, talkers: Codes, words: Codes
) -> tuple[pd.DataFrame, Coordinates]:
    """Score each talker's way of saying each word against the other talkers' mean.

    The score is a distance in units of how far talkers usually lie from the others, so about 1
    is ordinary. Few tokens or few other talkers make a distance less sure, and lower its score.

    Returns:
        A table of `word`, `talker`, `tokens`, `others` and `score`, and each row's mean position.
    """
    cells = pd.DataFrame(positions[words >= 0]).groupby([words[words >= 0], talkers[words >= 0]])
    means, counts = cells.mean(), cells.size()
    others = counts.groupby(level=0).transform("size") - 1
    means, counts, others = means[others > 0], counts[others > 0], others[others > 0]

    def among_others(values: pd.DataFrame) -> NDArray[np.float64]:
        return (values.groupby(level=0).transform("sum") - values).div(others, axis=0).to_numpy()

    # Half of a token's scatter is taken to be its talker's habit, which repeating does not lessen.
    variances = ((1 + 1 / counts) / 2).to_frame()
    variances += among_others(variances) / others.to_numpy()[:, None]
    offsets = (means.to_numpy() - among_others(means)) / np.sqrt(variances.to_numpy())
    table = pd.DataFrame({"tokens": counts, "others": others, "score": relative_lengths(offsets)})
    return table.reset_index(names=["word", "talker"]), means.to_numpy()


def relative_lengths(offsets: Coordinates) -> NDArray[np.float64]:
    """Return each row's length over the root mean square of them all."""
    squares = np.square(offsets, dtype=np.float64).sum(axis=1)
    mean_square = squares.sum() / max(len(squares), 1)
    return np.sqrt(squares / max(mean_square, 1e-24))


def precision_of(offsets: Coordinates) -> Coordinates:
    return np.linalg.pinv(offsets.T @ offsets / max(len(offsets), 1)).astype(np.float64)


def lengths(offsets: Coordinates, precision: Coordinates) -> NDArray[np.float64]:
    """Return each row's Mahalanobis length."""
    return np.sqrt(((offsets @ precision) * offsets).sum(axis=1).clip(0))
