"""The version of each measure's method. Raise it whenever the same input would give other values.

It is kept here so that a query can name an earlier algorithm's values without loading a measure.
"""

_RAISED: dict[str, int] = {
    "formants": 2,
    "pitch": 2,
    "voice sample": 2,
    "release": 2,
}


def current_algorithm(measure: str) -> int:
    return _RAISED.get(measure, 1)
