"""Reads JSON Lines and JSON arrays of objects."""

import json
import re
from collections.abc import Iterator
from typing import Any

import polars as pl

from ..errors import Id3genError
from .frames import columns_of
from .objects import from_objects
from .reading import Reading
from .table import Place, Table
from .values import Spelled, Values

_SPACE = re.compile(r"\s*")


def json_table(text: bytes, source: str, reading: Reading) -> Table:
    # Polars would refuse the NaN that Python programs write, and turn mixed columns into text.
    try:
        records = list(_documents(text.decode()))
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, character {error.colno}"
        raise Id3genError(f"{source} is not valid JSON in {where}: {error.msg}.") from None
    except (RecursionError, ValueError):
        raise Id3genError(f"{source} holds JSON that is too deeply nested or too long.") from None
    if len(records) == 1 and isinstance(records[0], list):
        records = records[0]
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict):
            raise Id3genError(f"Row {number} of {source} is not a JSON object of names and values.")
    columns = columns_of(records)

    def written() -> list[pl.Series]:
        return [_series(cells).alias(name) for name, cells in columns.items()]

    return Table(columns, len(records), _from_json, reading, source, written=written, typed=False)


def _documents(text: str) -> Iterator[Any]:
    decoder = json.JSONDecoder()
    position = 0
    while (space := _SPACE.match(text, position)) and space.end() < len(text):
        document, position = decoder.raw_decode(text, space.end())
        yield document


def _from_json(cells: list[Any], place: Place) -> Values:
    kinds = {type(cell) for cell in cells if cell is not None and cell == cell}
    if str not in kinds or kinds & {list, dict}:
        return from_objects(cells, place)
    return Spelled(_texts(cells), quoted=kinds == {str})


def _series(cells: list[Any]) -> pl.Series:
    kinds = set(map(type, cells)) - {type(None)}
    if kinds == {bool} or (kinds <= {int, float} and all(abs(n or 0) < 2**53 for n in cells)):
        return pl.Series(cells, dtype=pl.Float64 if float in kinds else None)
    return _texts(cells)


def _texts(cells: list[Any]) -> pl.Series:
    def text(cell: Any) -> str | None:
        if cell is None or cell != cell:
            return None
        return cell if isinstance(cell, str) else json.dumps(cell, ensure_ascii=False)

    try:
        return pl.Series(list(map(text, cells)), dtype=pl.String)
    except UnicodeEncodeError as error:
        raise Id3genError(f"The JSON string {error.object[:40]!r} is not valid Unicode.") from None
