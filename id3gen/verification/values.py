"""The values of one feature that are worth trying."""

import sys
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta
from math import floor, inf, isfinite, nextafter
from typing import Any

from ..tree import Feature

_CATEGORIES_MISSPELT = 60
_SOME_VALUE: dict[str, Any] = {
    "number": 1.0,
    "integer": 1,
    "date": date(2000, 1, 1),
    "timestamp": datetime(2000, 1, 1),
}


def typed(feature: Feature, value: Any) -> Any:
    """Turn a threshold or category into a value that a row could hold."""
    match feature.type:
        case "number":
            return float(value)
        case "integer":
            return floor(value)
        case "date":
            return date.fromisoformat(value)
        case "timestamp":
            return datetime.fromisoformat(value)
    return value


def with_neighbours(value: Any) -> list[Any]:
    """Give a number, date or timestamp with the values next to it."""
    if isinstance(value, float):
        return [*filter(isfinite, (nextafter(value, -inf), value, nextafter(value, inf)))]
    if isinstance(value, datetime):
        return _around(value, timedelta(microseconds=1))
    return _around(value, timedelta(days=1) if isinstance(value, date) else 1)


def ordered_values(feature: Feature, thresholds: Iterable[object]) -> list[Any]:
    """Give each threshold and its neighbours, and values well beyond them all, ascending."""
    cuts = {typed(feature, threshold) for threshold in thresholds} or {_SOME_VALUE[feature.type]}
    values = {near for cut in cuts for near in with_neighbours(cut)}
    for end in (min(cuts), max(cuts)):
        values.update(_around(end, timedelta(400) if isinstance(end, date) else abs(end) + 2))
    return sorted(values | {-inf, inf} if feature.type == "number" else values)


def near_misses(feature: Feature) -> list[Any]:
    """Give values that training never saw, which careless code would take for ones that it did."""
    seen = [typed(feature, category) for category in feature.categories]
    chosen = seen[:: len(seen) // _CATEGORIES_MISSPELT + 1]
    misses: list[Any]
    if feature.type == "boolean":
        misses = [False, True]
    elif feature.type == "text":
        misses = ["never seen", "", *(miss for text in chosen for miss in _misspellings(text))]
    else:
        chosen = chosen or [_SOME_VALUE[feature.type]]
        misses = [near for value in chosen for near in with_neighbours(value)]
    known = set(seen)
    return [miss for miss in dict.fromkeys(misses) if miss not in known]


def is_ordinary(value: object) -> bool:
    """Say whether every engine can hold a value. Some have no infinities or subnormal numbers."""
    return not isinstance(value, float) or value == 0 or sys.float_info.min <= abs(value) < inf


def _around(value: Any, step: Any) -> list[Any]:
    values = [value]
    for sign in (-1, 1):
        with suppress(OverflowError):
            values.append(value + sign * step)
    return [each for each in values if not isinstance(each, int) or -(2**63) <= each < 2**63]


def _misspellings(text: str) -> Iterator[str]:
    decomposed = unicodedata.normalize("NFD", text)
    yield from (text.lower(), text.upper(), f"{text} ", f" {text}", text.strip(), text[:-1])
    yield from (decomposed, unicodedata.normalize("NFC", text))
    yield "".join(letter for letter in decomposed if not unicodedata.combining(letter))
