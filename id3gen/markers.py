"""What the texts given with --missing mean in a column that holds typed values."""

import struct
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time
from math import isnan
from typing import Any


def marked_values(markers: Iterable[str], kind: str) -> list[Any]:
    """Give the values that are gaps in a column of a type, or of an SQL kind. Instants are UTC."""
    if kind == "text":
        return list(markers)
    values: list[Any] = []
    for marker in markers:
        with suppress(ValueError, OverflowError):
            if kind in ("number", "integer"):
                values += _numbers(marker)
            elif kind != "boolean":
                values += _moments(marker, kind)
    return values


def _numbers(marker: str) -> list[float]:
    if isnan(number := float(marker)):
        return []
    try:
        (narrowed,) = struct.unpack("<f", struct.pack("<f", number))
    except OverflowError:
        return [number]
    # A float32 column holds -99.9 as -99.90000153. But 99999999 must not take 100000000 along.
    if narrowed != number and (narrowed % 1 or abs(narrowed) > 2**53):
        return [number, narrowed]
    return [number]


def _moments(marker: str, kind: str) -> list[date]:
    moment = datetime.fromisoformat(marker)
    if moment.tzinfo:
        moment = moment.astimezone(UTC).replace(tzinfo=None)
    if kind != "date":
        return [moment]
    return [moment.date()] if moment.time() == time() else []
