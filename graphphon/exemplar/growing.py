"""An array that rows can be added to without copying it each time."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


class Growing:
    def __init__(self) -> None:
        self._room: NDArray[Any] = np.empty(0)
        self._count = 0

    def __len__(self) -> int:
        return self._count

    @property
    def rows(self) -> NDArray[Any]:
        return self._room[: self._count]

    def extend(self, rows: NDArray[Any]) -> None:
        """Add rows. The first array given is kept, not copied."""
        needed = self._count + len(rows)
        if not self._count:
            self._room = np.ascontiguousarray(rows)
        elif needed > len(self._room):
            self._room = np.concatenate([self.rows, rows, np.empty_like(self.rows[::4])])
        else:
            self._room[self._count : needed] = rows
        self._count = needed
