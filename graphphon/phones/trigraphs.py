r"""Praat's backslash trigraphs, such as \sw for ə."""

from functools import lru_cache


@lru_cache(maxsize=1 << 14)
def without_trigraphs(text: str) -> str:
    """Return text as Praat shows it. Praat itself has the table."""
    if "\\" not in text:
        return text
    from parselmouth.praat import call

    grid = call("Create TextGrid", 0, 1, "text", "")
    call(grid, "Set interval text", 1, 1, text)
    call(grid, "Convert to Unicode")
    return call(grid, "Get label of interval", 1, 1)
