"""Aligning what was said with a dictionary form."""

from collections.abc import Collection, Sequence

Phones = tuple[str, ...]

# In halves. A vowel and a consonant stand for each other only if nothing else explains them.
_GAP, _SUBSTITUTION, _ACROSS_CLASSES = 2, 2, 5


def closest_form(
    said: Phones, forms: Sequence[Phones], nuclei: Collection[str]
) -> tuple[int, list[int | None]]:
    """Return the nearest form, the first on a tie, and each said phone's place in it, if any."""
    if said in forms:
        return forms.index(said), list(range(len(said)))
    alignments = [_align(said, form, nuclei) for form in forms]
    best = min(range(len(forms)), key=lambda index: alignments[index][0])
    return best, alignments[best][1]


def _align(said: Phones, form: Phones, nuclei: Collection[str]) -> tuple[int, list[int | None]]:
    """Return the edit distance and its alignment, with gaps as late in the word as can be."""

    def swap(i: int, j: int) -> int:
        if said[i] == form[j]:
            return 0
        return _SUBSTITUTION if (said[i] in nuclei) == (form[j] in nuclei) else _ACROSS_CLASSES

    n, m = len(said), len(form)
    rest = [[_GAP * (n - i + m - j) for j in range(m + 1)] for i in range(n + 1)]
    for i in reversed(range(n)):
        for j in reversed(range(m)):
            rest[i][j] = min(
                rest[i + 1][j + 1] + swap(i, j), rest[i + 1][j] + _GAP, rest[i][j + 1] + _GAP
            )
    places: list[int | None] = []
    j = 0
    while (i := len(places)) < n:
        if j < m and rest[i][j] == rest[i + 1][j + 1] + swap(i, j):
            places.append(j)
            j += 1
        elif j < m and rest[i][j] == rest[i][j + 1] + _GAP:
            j += 1
        else:
            places.append(None)
    return rest[0][0], places
