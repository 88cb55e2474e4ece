"""Decides whether a table fits in memory."""

import os
from contextlib import suppress
from pathlib import Path

#: At its peak, reading and learning hold about this much for each value.
_BYTES_PER_VALUE = 24
#: Past this, sending the rows to the client costs more than it saves.
_MOST_REMOTE_VALUES = 10_000_000
_SHARE_OF_MEMORY = 0.5
_ASSUMED_MEMORY = 8 << 30
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def worth_fetching(values: float, *, remote: bool = False) -> bool:
    if remote and values > _MOST_REMOTE_VALUES:
        return False
    return values * _BYTES_PER_VALUE <= memory_size() * _SHARE_OF_MEMORY


def memory_size() -> int:
    """The bytes that this machine, or this container, has."""
    if not hasattr(os, "sysconf"):
        return _ASSUMED_MEMORY
    sizes = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    for limit in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            sizes.append(int(Path(limit).read_text()))
    return min(sizes)
