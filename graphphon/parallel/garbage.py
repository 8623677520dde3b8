"""Keeping Python's cycle collector out of work that makes many lasting objects and no cycles."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_ALLOCATIONS_BETWEEN_COLLECTIONS = 500_000


@contextmanager
def seldom_collecting() -> Iterator[None]:
    """Collect seldom inside. Each collection walks all that was read, a sixth of an import."""
    before = gc.get_threshold()
    if not 0 < before[0] < _ALLOCATIONS_BETWEEN_COLLECTIONS:
        yield
        return
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*before)
