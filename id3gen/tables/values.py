"""The three forms that a column takes between its source and its encoding."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..tree import ColumnType, Value
from .columns import EPOCH, MICROSECOND

#: Up to here, float64 holds every whole number.
EXACT_INTEGERS = 2**53
DAY = 86_400_000_000
_NEGATIVE_ZERO = np.iinfo(np.int64).min
_NARROW_RANGE = 1 << 16

Rows = NDArray[np.intp]


@dataclass(slots=True)
class Ordered:
    """Numbers, dates or timestamps, on the scale of `Column.values`."""

    type: ColumnType
    numbers: NDArray[np.float64]
    gaps: bool
    utc: bool = False
    #: Timestamps as they were, where `numbers` had to round some.
    exact: NDArray[np.int64] | None = None

    def take(self, rows: Rows) -> "Ordered":
        if self.type in ("number", "integer"):
            return from_floats(self.numbers.take(rows))
        numbers = self.numbers.take(rows)
        exact = None if self.exact is None else self.exact.take(rows)
        return Ordered(self.type, numbers, bool(np.isnan(numbers).any()), self.utc, exact)

    def absent(self) -> NDArray[np.bool_]:
        return np.isnan(self.numbers)


@dataclass(slots=True)
class Coded:
    """Categories: each row holds a position in `levels`, or -1 where it has no value."""

    type: ColumnType
    #: Distinct, in any order. Some may occur in no row.
    levels: Sequence[Any]
    codes: NDArray[np.signedinteger[Any]]
    utc: bool = False

    def take(self, rows: Rows) -> "Coded":
        return replace(self, codes=self.codes.take(rows))

    def absent(self) -> NDArray[np.bool_]:
        return self.codes < 0

    def counts(self, repeats: NDArray[np.int64] | None = None) -> NDArray[np.intp]:
        """How many rows hold each level."""
        slots = np.add(self.codes, 1, dtype=np.intp)
        return np.bincount(slots, repeats, len(self.levels) + 1)[1:].astype(np.intp)

    def first_row(self, levels: Any) -> int:
        """The first row that holds any of the levels at these positions."""
        return int(np.isin(self.codes, levels).argmax())

    def renamed(self, levels: Sequence[Any]) -> "Coded":
        """Give each level a new value. Equal ones merge, and None makes a gap."""
        positions: dict[Any, int] = {}
        new = [
            -1 if each is None else positions.setdefault(each, len(positions)) for each in levels
        ]
        if len(positions) == len(levels):
            return replace(self, levels=levels)
        codes = np.array([*new, -1], np.int32).take(self.codes)
        return replace(self, levels=list(positions), codes=codes)


@dataclass(slots=True)
class Spelled:
    """Cells of a file, whose type is still to be worked out from their text."""

    texts: pl.Series
    #: Whether the file says that these are strings, as JSON does. They may still spell dates.
    quoted: bool = False

    def take(self, rows: Rows) -> "Spelled":
        return Spelled(self.texts.gather(rows), self.quoted)


Typed = Ordered | Coded
Values = Typed | Spelled


def from_floats(numbers: NDArray[np.float64]) -> Ordered:
    """Type numbers as integers where all are whole. The array is shared where it can be."""
    if not len(numbers):
        return Ordered("number", numbers, False)
    if np.minimum.reduce(numbers.view(np.int64)) == _NEGATIVE_ZERO:
        numbers = numbers + 0.0
    lowest = np.minimum.reduce(numbers)
    whole = numbers.item(0) % 1 == 0 or numbers.item(0) != numbers.item(0)
    whole = whole and _all_whole(numbers[:256]) and _all_whole(numbers)
    whole = whole and largest_size(numbers) <= EXACT_INTEGERS
    return Ordered("integer" if whole else "number", numbers, bool(lowest != lowest))


def largest_size(numbers: NDArray[np.float64]) -> float:
    """Give the largest absolute value, with no copy. It is NaN if there are only gaps."""
    lowest = np.fmin.reduce(numbers, initial=np.nan)
    return float(max(-lowest, np.fmax.reduce(numbers, initial=np.nan)))


def from_integers(integers: NDArray[Any], absent: NDArray[np.bool_] | None = None) -> Typed:
    """Type whole numbers, as categories where float64 could not tell them apart."""
    numbers = integers.astype(np.float64)
    if len(integers) and max(np.maximum.reduce(numbers), -np.minimum.reduce(numbers)) >= 2.0**53:
        levels, codes = np.unique(integers, return_inverse=True)
        if max(int(levels[-1]), -int(levels[0])) > EXACT_INTEGERS:
            codes = codes if absent is None else np.where(absent, -1, codes)
            return Coded("integer", levels.tolist(), codes)
    if absent is not None:
        numbers[absent] = np.nan
    return Ordered("integer", numbers, absent is not None and bool(absent.any()))


def from_moments(moments: NDArray[np.datetime64], utc: bool = False) -> Ordered:
    """Type NumPy dates or timestamps, rounding up wherever digits are lost."""
    absent = np.isnat(moments)
    gaps = bool(absent.any())
    if np.datetime_data(moments.dtype)[0] in ("Y", "M", "W", "D"):
        days = moments.astype("M8[D]").view(np.int64)
        return Ordered("date", np.where(absent, np.nan, days), gaps)
    rounded = moments.astype("M8[us]")
    exact = np.where(absent, 0, rounded.view(np.int64) + (rounded < moments))
    numbers = exact.astype(np.float64)
    errors = exact - numbers.astype(np.int64)
    numbers[errors > 0] = np.nextafter(numbers[errors > 0], np.inf)
    numbers[absent] = np.nan
    return Ordered("timestamp", numbers, gaps, utc, exact if errors.any() else None)


def from_texts(texts: pl.Series) -> Coded:
    """Number the distinct values of a Polars text column."""
    categories = pl.Categories.random()
    coded = texts.cast(pl.Categorical(categories))
    return Coded("text", categories.to_series().to_list(), physical_codes(coded))


def physical_codes(series: pl.Series) -> NDArray[np.int32]:
    codes = series.to_physical().cast(pl.Int32)
    return (codes.fill_null(-1) if codes.has_nulls() else codes).to_numpy()


def as_coded(values: Typed) -> Coded:
    """See any column as categories, spelled as a tree holds them."""
    if isinstance(values, Coded):
        return values
    numbers = values.numbers
    if values.type == "integer" and not values.gaps and len(numbers):
        lowest, highest = int(numbers.min()), int(numbers.max())
        if highest - lowest < min(_NARROW_RANGE, len(numbers)):
            return Coded("integer", range(lowest, highest + 1), (numbers - lowest).astype(np.int32))
    present = ~values.absent()
    keys = numbers if values.exact is None else values.exact
    distinct, positions = np.unique(keys[present], return_inverse=True)
    codes = np.full(len(numbers), -1, np.int32)
    codes[present] = positions
    levels = [_level(values.type, number) for number in distinct.tolist()]
    return Coded(values.type, levels, codes, values.utc)


def as_ordered(values: Typed) -> Ordered:
    """See a column of numbers, dates or timestamps as ordered."""
    if isinstance(values, Ordered):
        return values
    if values.type in ("date", "timestamp"):
        moments = np.array([*values.levels, "NaT"], "M8[D]" if values.type == "date" else "M8[us]")
        return from_moments(moments.take(values.codes), values.utc)
    return from_floats(np.array([*values.levels, np.nan], np.float64).take(values.codes))


def python_value(kind: ColumnType, level: Any) -> object:
    """Turn a value as a tree holds it into the one that a program would pass."""
    if kind == "date":
        return date.fromisoformat(level)
    return datetime.fromisoformat(level) if kind == "timestamp" else level


def _all_whole(numbers: NDArray[np.float64]) -> bool:
    return not (np.floor(numbers) < numbers).any()


def _level(kind: ColumnType, number: float) -> Value:
    if kind == "date":
        return (EPOCH + timedelta(days=number)).date().isoformat()
    if kind == "timestamp":
        return (EPOCH + int(number) * MICROSECOND).isoformat()
    return int(number) if kind == "integer" else number
