"""Threads for work that NumPy, BLAS and libsndfile do outside the interpreter's lock."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

T = TypeVar("T")
R = TypeVar("R")


def core_count() -> int:
    """Return how many cores this process may use, which a cluster's scheduler can limit."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@cache
def blas() -> ThreadpoolController:
    """Return the switch for BLAS's own threads. Finding it takes milliseconds, so it is kept."""
    return ThreadpoolController().select(user_api="blas")


def thread_map(function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Yield `function(item)` in order, working only a little ahead so that memory stays flat."""
    workers = core_count()
    running: deque[Future[R]] = deque()
    with blas().limit(limits=1), ThreadPoolExecutor(workers) as pool:
        for item in items:
            running.append(pool.submit(function, item))
            if len(running) > 2 * workers:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
