"""Decides whether a table fits in memory."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import polars as pl

SAMPLE_ROWS = 1000
#: At its peak, reading and learning hold about this many times the size of the values.
_PEAK_RATIO = 3
_SHARE_OF_MEMORY = 0.5
_ASSUMED_MEMORY = 8 << 30
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def fits_in_memory(size: float) -> bool:
    """Judge a table by the bytes of its values, as `bytes_per_row` counts them."""
    return size * _PEAK_RATIO <= memory_size() * _SHARE_OF_MEMORY


def bytes_per_row(sample: Sequence[pl.Series]) -> float:
    """Estimate from some rows' columns: eight bytes for each value, and the length of any text."""
    texts = (column.str.len_bytes() for column in sample if column.dtype == pl.String)
    return 8 * len(sample) + sum(int(sizes.sum()) / max(len(sizes), 1) for sizes in texts)


def memory_size() -> int:
    """The bytes that this machine, or this container, has."""
    if not hasattr(os, "sysconf"):
        return _ASSUMED_MEMORY
    sizes = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    for limit in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            sizes.append(int(Path(limit).read_text()))
    return min(sizes)
