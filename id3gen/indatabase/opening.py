"""Opens whatever holds the rows, and picks between counting them in memory and in an engine."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

from ..errors import Id3genError
from ..tables import READING_OPTIONS

if TYPE_CHECKING:
    from ..learner.source import Source

DATABASE_OPTIONS = ("db", "table", "query", "count_in")
PLACES = ("auto", "memory", "database")


class OpenTable(NamedTuple):
    source: Source
    missing_markers: tuple[str, ...]
    #: The columns that the user typed by name.
    declared: frozenset[str]
    remarks: tuple[str, ...]


@contextmanager
def open_rows(data: object, *, registry: object = None, **options: Any) -> Iterator[object]:
    """Open a table once. The result can stand for `data` until the block ends."""
    from ..tables import read_table

    if any(name in options for name in DATABASE_OPTIONS):
        raise Id3genError("Databases are not supported.")
    yield read_table(data, **options)


@contextmanager
def open_table(data: object, target: str, **options: Any) -> Iterator[OpenTable]:
    """Open a table for learning, with the options of `training_table` and `DATABASE_OPTIONS`."""
    from ..learner.memory import MemorySource
    from ..tables import training_table

    names = ("registry", *DATABASE_OPTIONS, *READING_OPTIONS)
    opening = {name: options.pop(name) for name in names if name in options}
    with open_rows(data, **opening) as rows:
        table = training_table(rows, target, **options)
        yield OpenTable(MemorySource(table), table.missing_markers, table.declared, table.remarks)
