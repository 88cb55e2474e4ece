"""The scans that find out what columns hold: their extremes, and their distinct values."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from ..limits import MAX_CATEGORIES
from ..tables.frames import from_column
from ..tables.reading import Reading
from ..tables.table import Place, Table
from ..tables.values import EXACT_INTEGERS
from .fields import Field
from .queries import ROWS, SLOT, Output, Rows, channels

# Each takes four of the 1,664 columns that PostgreSQL allows in a result.
_FIELDS_PER_SCAN = 400
# A first scan fetches this many distinct values at most, in case a column is an identifier.
USUAL_LEVELS = 100_000


@dataclass(frozen=True)
class Profile:
    """What a field of doubles holds. The values are None where there is none."""

    gaps: bool
    low: float | None
    high: float | None
    #: A value that is not a whole number.
    fraction: float | None


@dataclass(frozen=True)
class Levels:
    """Values that stand for a whole column, as the engine gave them, and the rows of each."""

    field: Field
    keys: pl.Series
    repeats: pl.Series

    def place(self, reading: Reading) -> Place:
        """Present them to the code that types a table in memory."""
        name, repeats = self.field.name, self.repeats.to_numpy()
        column = {name: self.field.values(self.keys)}
        table = Table(column, len(self.keys), from_column, reading, repeats=repeats)
        return Place(table, name, reading.missing)


class Census:
    """The questions that type a table, answered in SQL."""

    def __init__(self, rows: Rows) -> None:
        self.rows = rows

    def profiles(self, fields: Sequence[Field]) -> tuple[int, dict[Field, Profile]]:
        return profiles(self.rows, fields)

    def levels(self, fields: Sequence[Field]) -> dict[Field, Levels | int]:
        return distinct_levels(self.rows, fields)


def profiles(rows: Rows, fields: Sequence[Field]) -> tuple[int, dict[Field, Profile]]:
    """Count the rows, and describe those of the fields that are not text."""
    fields = [field for field in fields if not field.textual]
    found = {}
    for start in range(0, len(fields) or 1, _FIELDS_PER_SCAN):
        part = fields[start : start + _FIELDS_PER_SCAN]
        outputs = [output for field in part for output in _profile_outputs(rows, field)]
        n_rows, *values = (column.item() for column in rows.select([ROWS, *outputs]))
        for number, field in enumerate(part):
            present, low, high, fraction = values[4 * number : 4 * number + 4]
            found[field] = Profile(present < n_rows, low, high, fraction)
    return n_rows, found


def _profile_outputs(rows: Rows, field: Field) -> list[Output]:
    x, engine = field.sql, rows.engine
    fraction = engine.dialect.as_double.format("NULL")
    if field.kind == "number":
        broken = f"CASE WHEN {x} <> {engine.counting.floor.format(x)} THEN {x} END"
        fraction = f"max(CASE WHEN abs({x}) < {EXACT_INTEGERS} THEN {broken} END)"
    doubles = (Output(sql, pl.Float64) for sql in (f"min({x})", f"max({x})", fraction))
    return [Output(f"count({x})", pl.Int64), *doubles]


def witnesses(rows: Rows, field: Field, profile: Profile | None) -> Levels:
    """Give a few values from which a column gets the same type as from all of them."""
    values: list[Any] = ["text"]
    if profile and field.loses_digits((profile.low, profile.high)):
        exact = field.exact
        fraction = f"max(CASE WHEN {exact} <> floor({exact}) THEN {exact} END)"
        wanted = [f"min({exact})", f"max({exact})", *[fraction] * (field.kind == "number")]
        outputs = [Output(rows.engine.counting.as_text.format(sql), pl.String) for sql in wanted]
        values = [each.item() for each in rows.where(f"{field.sql} IS NOT NULL").select(outputs)]
        field = field.in_digits(rows.engine)
    elif profile:
        values = [profile.low, profile.high, profile.fraction]
    values = [value for value in values if value is not None]
    values += [None] * bool(profile and profile.gaps)
    return Levels(field, pl.Series(values, dtype=field.output.type), pl.Series([1] * len(values)))


def distinct_levels(
    rows: Rows, fields: Sequence[Field], most: int = MAX_CATEGORIES
) -> dict[Field, Levels | int]:
    """List each field's values, NULL among them. Where there are too many, only count them."""
    if (found := _levels(rows, fields, USUAL_LEVELS)) is not None:
        return {**found}
    sizes = dict(zip(fields, count_distinct(rows, fields), strict=True))
    return {**sizes, **(_levels(rows, [f for f in fields if sizes[f] <= most], None) or {})}


def count_distinct(rows: Rows, fields: Sequence[Field]) -> list[int]:
    """Count each field's different values, leaving out NULL."""
    if not fields:
        return []
    items = [field.item(number) for number, field in enumerate(fields)]
    present = " OR ".join(f"{channel.sql} IS NOT NULL" for channel in channels(items))
    distinct = rows.spread(items).where(present).distinct()
    slots, counts = distinct.select([ROWS], by=[Output(SLOT, pl.Int64)])
    found = dict(zip(slots, counts, strict=True))
    return [found.get(number, 0) for number in range(len(fields))]


def _levels(rows: Rows, fields: Sequence[Field], limit: int | None) -> dict[Field, Levels] | None:
    if not fields:
        return {}
    items = [field.item(number) for number, field in enumerate(fields)]
    by = [Output(SLOT, pl.Int64), *channels(items)]
    columns = rows.spread(items).select([ROWS], by, limit)
    if len(columns[0]) == limit:
        return None
    # Sorted, so that no message or query depends on the order in which the engine answered.
    frame = pl.DataFrame(columns).sort(pl.all())
    bounds = frame.to_series().search_sorted(pl.int_range(len(fields) + 1, eager=True))
    found = {}
    for number, field in enumerate(fields):
        _, *values, repeats = frame[bounds[number] : bounds[number + 1]].get_columns()
        found[field] = Levels(field, values[-1 if field.textual else 0], repeats)
    return found
