"""Typed columns as NumPy arrays: what the reader hands to the learner and to prediction."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..tree import Feature, Value

EPOCH = datetime(1970, 1, 1)
MICROSECOND = timedelta(microseconds=1)


@dataclass(frozen=True)
class Column:
    """One feature's values, contiguous and possibly read-only.

    A categorical column holds positions in `feature.categories`, in the smallest unsigned type
    that fits, with `len(categories)` for missing and one more for unseen. Any other column holds
    float64 with NaN for missing: dates as days and timestamps as microseconds since 1970, rounded
    up where float64 cannot hold them, which keeps `<=` exact.
    """

    feature: Feature
    values: NDArray[Any]
    #: Where spellings were merged, all those that each category stands for.
    spellings: Mapping[Value, list[Value]] | None = None


@dataclass(frozen=True)
class TrainingTable:
    """The rows that have a target, ready to learn from."""

    columns: tuple[Column, ...]
    #: Categorical in classification, and never missing.
    target: Column
    #: Finite and not negative. None where every row counts once.
    weights: NDArray[np.float64] | None = None
    missing_markers: tuple[str, ...] = ()
    #: The columns that the user typed by name, which are never left out as identifiers.
    declared: frozenset[str] = frozenset()
    #: What the user should know about how the table was read, a sentence each.
    remarks: tuple[str, ...] = ()


@dataclass(frozen=True)
class ScoringTable:
    """Every input row in order, with each wanted feature read as the model typed it."""

    columns: dict[str, Column]
    n_rows: int
    #: By column, how often each category that training never saw occurs.
    unseen: dict[str, dict[Value, int]]
    remarks: tuple[str, ...] = ()


def on_scale(value: float | date) -> float:
    """Put one number, date or timestamp on the scale of `Column.values`, with no rounding."""
    if isinstance(value, datetime):
        return (value - EPOCH) // MICROSECOND
    return (value - EPOCH.date()).days if isinstance(value, date) else value


def look_up(table: NDArray[Any], codes: NDArray[Any]) -> NDArray[Any]:
    """Give `table[codes]`, where a code of -1 means the last entry."""
    if codes.itemsize > 1 or table.itemsize > 1 or len(codes) < 4096:
        return table.take(codes)
    # `take` would first widen every code to eight bytes.
    by_byte = table[:255].tobytes().ljust(255) + table[-1:].tobytes()
    return np.frombuffer(codes.tobytes().translate(by_byte), table.dtype)
