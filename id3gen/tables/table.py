"""A table as its source gave it, and the way that messages point into it."""

import os
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Container, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..errors import Id3genError, unknown_name
from ..limits import MAX_COLUMNS
from .reading import Reading
from .values import Rows, Values

Item = TypeVar("Item")
Result = TypeVar("Result")
_ROWS_WORTH_THREADS = 50_000


@dataclass(frozen=True)
class Table:
    """Named columns, each of which is converted only when it is asked for."""

    #: Each column in the source's own form, in order.
    columns: dict[str, Any]
    n_rows: int
    convert: Callable[[Any, "Place"], Values]
    reading: Reading
    #: The file's name, for messages. Empty for data in memory.
    source: str = ""
    #: The number by which the user knows each row, where that is not 1, 2, 3.
    row_numbers: Sequence[int] | Rows | None = None
    #: A file's columns as they were written, with those that have no name.
    written: Callable[[], list[pl.Series]] = list
    #: Set for CSV and xlsx, whose header and last rows may not be what they seem.
    header_row: int | None = None
    separator: str | None = None
    #: The columns of a sheet whose numbers are all number cells, so that we spelled them ourselves.
    number_cells: frozenset[str] = frozenset()
    #: Whether the source states each column's type, so that its values are as someone meant them.
    typed: bool = True
    remarks: tuple[str, ...] = ()
    #: Set for a summary of a larger table: how many rows each one stands for. They have no numbers.
    repeats: NDArray[np.int64] | None = None

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.columns)

    def matches(self, name: str) -> list[str]:
        if name in self.columns:
            return [name]
        return self._by_folded_name.get(name.strip().casefold(), [])

    def find(self, name: object, taken: Container[str] = (), remedy: str = "") -> str:
        """Give the table's spelling of a column's name, which may differ in letter case.

        The error for an absent one suggests none that is `taken`.
        """
        name = str(name)
        matches = self.matches(name)
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise Id3genError(f"{name!r} could mean column {matches[0]!r} or {matches[1]!r}.")
        free = [each for each in self.columns if each not in taken]
        error = unknown_name("column", name, free, remedy if taken else "")
        if self.header_row is None or taken or "Did you mean" in str(error):
            raise error
        other = "--separator" if self.separator else "--sheet"
        raise Id3genError(
            f"{error} These are the names in row {self.header_row} of {self.source}; "
            f"if that is not the header, set --header-row or {other}."
        )

    def values(self, place: "Place") -> Values:
        return self.convert(self.columns[place.name], place)

    def row_number(self, position: int) -> int:
        return position + 1 if self.row_numbers is None else int(self.row_numbers[position])

    def position(self, row_number: int) -> int:
        position = bisect_left(range(self.n_rows), row_number, key=self.row_number)
        if position < self.n_rows and self.row_number(position) == row_number:
            return position
        if not self.n_rows:
            raise Id3genError(f"There is no row {row_number}: the table has no rows.")
        first, last = self.row_number(0), self.row_number(self.n_rows - 1)
        how = ", as a spreadsheet numbers them" if self.header_row else ""
        raise Id3genError(f"Row {row_number} holds no data. The rows are {first} to {last}{how}.")

    def take(self, rows: Rows) -> "Table":
        """Keep some rows, which messages go on calling by their first numbers."""

        def convert(column: Any, place: Place) -> Values:
            return self.convert(column, replace(place, table=self)).take(rows)

        numbers = rows + 1 if self.row_numbers is None else np.asarray(self.row_numbers).take(rows)
        repeats = None if self.repeats is None else self.repeats.take(rows)
        return replace(
            self, n_rows=len(rows), convert=convert, row_numbers=numbers, repeats=repeats
        )

    def each(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """Do one job for each column, on threads where the table is long enough to gain."""
        if self.n_rows < _ROWS_WORTH_THREADS or len(items) < 2:
            return [work(item) for item in items]
        with ThreadPoolExecutor(min(os.cpu_count() or 1, pl.thread_pool_size())) as pool:
            return list(pool.map(work, items))

    @cached_property
    def _by_folded_name(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for name in self.columns:
            names.setdefault(name.strip().casefold(), []).append(name)
        return names


@dataclass(slots=True)
class Place:
    """The column being read, which gathers what there is to say about it."""

    table: Table
    name: str
    markers: tuple[str, ...] = ()
    remarks: list[str] = field(default_factory=list)

    @property
    def decimal(self) -> str | None:
        """The decimal mark, where it is known."""
        return "." if self.name in self.table.number_cells else self.table.reading.decimal

    def at(self, position: int) -> str:
        if self.table.repeats is not None:
            return f"Column {self.name!r}"
        return f"Column {self.name!r}, row {self.table.row_number(position)}"

    def error(self, position: int, text: str) -> Id3genError:
        return Id3genError(f"{self.at(position)}: {text}")


def named(names: Iterable[object], columns: Iterable[Item], advice: str = "") -> dict[str, Item]:
    """Pair columns with their names, which must be distinct and not too many."""
    texts = [str(name) for name in names]
    check_width(len(texts))
    if len(set(texts)) < len(texts):
        name = Counter(texts).most_common(1)[0][0]
        first, second, *_ = (number for number, each in enumerate(texts, 1) if each == name)
        raise Id3genError(
            f"Duplicate column name {name!r}, in columns {first} and {second}. "
            f"Rename one of them{advice}."
        )
    return dict(zip(texts, columns, strict=True))


def check_width(n_columns: int) -> None:
    if n_columns > MAX_COLUMNS:
        raise Id3genError(
            f"The table has {n_columns:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Keep only those that may matter."
        )


def shown(value: object) -> str:
    """Quote a cell for a message, cut short where it is long."""
    text = repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."
