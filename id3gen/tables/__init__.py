"""Reads tables and types their columns. docs/input.md describes the rules.

The functions load on first use, because they bring in NumPy and Polars.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .reading import READING_OPTIONS

if TYPE_CHECKING:
    from .scoring import python_rows, scoring_table
    from .sources import read_table
    from .training import training_table

__all__ = ["READING_OPTIONS", "python_rows", "read_table", "scoring_table", "training_table"]

_HOMES = {
    "python_rows": "scoring",
    "read_table": "sources",
    "scoring_table": "scoring",
    "training_table": "training",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f".{_HOMES[name]}", __name__), name)
    return globals()[name]
