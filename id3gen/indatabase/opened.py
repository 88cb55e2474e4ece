"""What opening a table gives."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from ..learner.source import Source
    from ..tables.columns import Column
    from ..tables.table import Place, Table
    from ..tree_edits import Spellings
    from .relation import Relation

#: Types a column from its cells.
Reader = Callable[["Place"], "Column"]


class OpenTable(NamedTuple):
    source: Source
    missing_markers: tuple[str, ...]
    #: The columns that the user typed by name.
    declared: frozenset[str]
    remarks: tuple[str, ...]
    spellings: Spellings
    #: The SQL dialect of the user's database, where the rows are in one.
    dialect: str | None = None


class EngineRows(ABC):
    """Rows that are open in an engine, whether they are to be fetched or counted there."""

    @property
    @abstractmethod
    def header(self) -> Table:
        """A table with the same names and reading options, and few rows or none."""

    @abstractmethod
    def typed(
        self, readers: Mapping[str, Reader], target: str | None = None, weight: str | None = None
    ) -> Relation:
        """Give the rows with types, which `readers` decide for columns that have none."""
