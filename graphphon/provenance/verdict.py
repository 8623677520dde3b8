"""What a check of one stored result finds."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from graphphon.store.ids import Ids

NONE = np.empty(0, np.int64)


@dataclass(frozen=True)
class Verdict:
    paths: list[str] = field(default_factory=list)
    checked: str = ""
    is_outdated: bool = False
    """Of a model."""
    rows: Ids = field(default_factory=lambda: NONE)
    """Of a side table: the ids whose values no longer hold."""
