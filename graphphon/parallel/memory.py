"""Refusing work that cannot fit in memory, before it starts."""

from graphphon.errors import QueryError

_ALWAYS_FITS = 1 << 28


def total_memory() -> int:
    import psutil

    return psutil.virtual_memory().total


def memory_budget() -> int:
    """Return the bytes that one result may take: a third, as a copy is often made of it."""
    return total_memory() // 3


def fits(n_bytes: float) -> bool:
    return n_bytes < _ALWAYS_FITS or n_bytes < memory_budget()


def check_fits(n_bytes: float, what: str, way_out: str) -> None:
    if not fits(n_bytes):
        raise QueryError(f"{what} would take about {n_bytes / 1e9:,.1f} GB of memory. {way_out}")
