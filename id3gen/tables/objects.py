"""Types columns of Python objects, as they are: nothing is trimmed or parsed."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from datetime import UTC, date, datetime
from decimal import Decimal
from itertools import count
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..tree import ColumnType
from .columns import MICROSECOND
from .table import Place, shown
from .values import EXACT_INTEGERS, Coded, Typed, as_ordered, from_floats

_PLAIN_NUMBERS = {int, float, type(None)}
_FAMILIES = {"integer": "number", "date": "timestamp"}


def from_objects(cells: Sequence[Any], place: Place) -> Typed:
    """Type a column from its cells, which must all be of one kind."""
    if len(cells) and not isinstance(cells[0], str):
        numbers = _plain_numbers(cells)
        if numbers is not None:
            return from_floats(numbers)
    positions: dict[Any, int] = defaultdict(count().__next__)
    try:
        codes = np.fromiter(map(positions.__getitem__, cells), np.int32, len(cells))
    except TypeError:
        row = next((row for row, cell in enumerate(cells) if not isinstance(cell, Hashable)), 0)
        raise _unusable(cells[row], row, place) from None
    if 0 in positions or 1 in positions:
        _refuse_booleans_among_numbers(cells, place)
    coded = from_levels(list(positions), codes, place)
    if coded.type in ("text", "boolean") or _beyond_floats(coded):
        return coded
    return as_ordered(coded)


def from_levels(levels: list[Any], codes: NDArray[Any], place: Place) -> Coded:
    """Type a column from its distinct objects."""
    coded = Coded("text", levels, codes)
    if set(map(type, levels)) <= {str}:
        return _encodable(coded, place)
    present = {
        position: level
        for position, level in enumerate(levels)
        if not _is_missing(level) and not (isinstance(level, str) and level in place.markers)
    }
    kinds: dict[ColumnType, int] = {}
    for cls, position in {type(present[at]): at for at in reversed(present)}.items():
        kind = _kind(cls)
        if kind is None:
            raise _unusable(levels[position], coded.first_row(position), place)
        kinds.setdefault(kind, position)
    if len({_FAMILIES.get(kind, kind) for kind in kinds}) > 1:
        raise _mixed(coded, list(kinds.values()), place)
    coded.type = "number" if "number" in kinds else max(kinds, default="number")
    if coded.type == "number" and present and all(map(_is_whole, present.values())):
        coded.type = "integer"
    if coded.type == "timestamp":
        zones = {getattr(each, "tzinfo", None) is not None: at for at, each in present.items()}
        if len(zones) > 1:
            raise _mixed(coded, list(zones.values()), place)
        coded.utc = True in zones
    convert = _CONVERTERS[coded.type]
    try:
        converted = {position: convert(level) for position, level in present.items()}
    except (OverflowError, ValueError):
        raise place.error(0, f"one of its {coded.type}s is out of range.") from None
    coded = coded.renamed([converted.get(position) for position in range(len(levels))])
    return _encodable(coded, place) if coded.type == "text" else coded


def _plain_numbers(cells: Sequence[Any]) -> NDArray[np.float64] | None:
    if not set(map(type, cells)) <= _PLAIN_NUMBERS:
        return None
    try:
        numbers = np.array(cells, np.float64)
    except OverflowError:
        return None
    return None if (np.abs(numbers) >= EXACT_INTEGERS).any() else numbers


def _beyond_floats(coded: Coded) -> bool:
    return coded.type == "integer" and max(map(abs, coded.levels), default=0) > EXACT_INTEGERS


def _kind(cls: type) -> ColumnType | None:
    kinds: list[tuple[Any, ColumnType | None]] = [
        (str, "text"),
        ((bool, np.bool_), "boolean"),
        (np.timedelta64, None),
        (Integral, "integer"),
        ((Real, Decimal), "number"),
        ((datetime, np.datetime64), "timestamp"),
        (date, "date"),
    ]
    # The bins of pandas.cut are categories with no type of their own.
    other: ColumnType | None = "text" if cls.__name__ in ("Interval", "Period", "UUID") else None
    return next((kind for classes, kind in kinds if issubclass(cls, classes)), other)


def _is_missing(cell: Any) -> bool:
    return cell is None or type(cell).__name__ == "NAType" or bool(cell != cell)


def _is_whole(number: Any) -> bool:
    if isinstance(number, Integral):
        return True
    exact = isinstance(number, Decimal) and number.is_finite() and number.adjusted() < 40
    return bool((exact or abs(number) <= EXACT_INTEGERS) and number == int(number))


def _timestamp(moment: Any) -> str:
    if isinstance(moment, np.datetime64):
        rounded = moment.astype("M8[us]")
        moment = rounded.item() + int(rounded < moment) * MICROSECOND
    if not isinstance(moment, datetime):
        return datetime(moment.year, moment.month, moment.day).isoformat()
    plain = datetime.combine(moment.date(), moment.timetz())
    if plain.tzinfo:
        plain = plain.astimezone(UTC).replace(tzinfo=None)
    return (plain + bool(getattr(moment, "nanosecond", 0)) * MICROSECOND).isoformat()


_CONVERTERS: dict[ColumnType, Any] = {
    "text": lambda text: str.__str__(text) if isinstance(text, str) else str(text),
    "boolean": bool,
    "integer": lambda number: int(number) if float(number) else 0,
    "number": lambda number: float(number) + 0.0,
    "date": date.isoformat,
    "timestamp": _timestamp,
}


def _encodable(coded: Coded, place: Place) -> Coded:
    try:
        "".join(coded.levels).encode()
    except UnicodeEncodeError as error:
        at = next(at for at, text in enumerate(coded.levels) if error.object[error.start] in text)
        problem = f"{shown(coded.levels[at])} is not valid Unicode. Decode its source again."
        raise place.error(coded.first_row(at), problem) from None
    return coded


def _refuse_booleans_among_numbers(cells: Sequence[Any], place: Place) -> None:
    # True equals 1, so the two would have merged unnoticed.
    kinds = {cls: _kind(cls) for cls in set(map(type, cells))}
    numeric = {cls for cls, kind in kinds.items() if kind in ("integer", "number")}
    if numeric and "boolean" in kinds.values():
        for row, cell in enumerate(cells):
            if type(cell) in numeric and not _is_missing(cell):
                raise place.error(row, f"{shown(cell)} is mixed with booleans. Use one type.")


def _mixed(coded: Coded, positions: list[int], place: Place) -> Exception:
    first, *_, last = sorted(positions, key=coded.first_row)
    return place.error(
        coded.first_row(last),
        f"{shown(coded.levels[last])} is of another type than {shown(coded.levels[first])} above "
        "it. Give the column one type, or name a text that stands for a gap with missing=.",
    )


def _unusable(cell: object, row: int, place: Place) -> Exception:
    return place.error(
        row,
        f"a tree cannot test a value of type {type(cell).__name__}. Convert the column to "
        "numbers, text, booleans or dates, or leave it out with --ignore.",
    )
