"""Reads each column of an engine as doubles or as exact text, and turns those back into values."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import polars as pl

from ..database import TableColumn
from ..errors import Id3genError
from ..markers import marked_values
from ..sql import Kind, equality_key, holds, identifier
from ..tables.columns import on_scale
from ..tables.values import EXACT_INTEGERS
from .queries import NULL, Engine, Item, Output, Rows

#: The alias of the user's table.
SOURCE = "id3gen_source"
_WIDER: dict[frozenset[str], Kind] = {
    frozenset(): "number",
    frozenset({"integer", "number"}): "number",
    frozenset({"date", "timestamp"}): "timestamp",
}
_WRITTEN = {"text", "date", "timestamp", "instant"}
# Far enough out to be refused as a year, and near enough to fit the type.
_FARTHEST_DAY, _FARTHEST_MICROSECOND = 10**7, 2**62


@dataclass(frozen=True)
class Field:
    """A column as queries see it. Gaps, be they NULL, NaN or named by the user, are NULL."""

    name: str
    kind: Kind
    #: Exact text, or else a double on the scale of `Column.values`.
    sql: str
    textual: bool
    #: The alias of the value before it became a double, where that can lose digits.
    exact: str | None = None

    @property
    def output(self) -> Output:
        return Output(self.sql, pl.String if self.textual else pl.Float64)

    def item(self, slot: object) -> Item:
        return Item(str(slot), *((NULL, self.sql) if self.textual else (self.sql, NULL)))

    def loses_digits(self, extremes: Iterable[Any]) -> bool:
        return bool(self.exact) and any(abs(each or 0) >= EXACT_INTEGERS for each in extremes)

    def in_digits(self, engine: Engine) -> "Field":
        """Read numbers that a double cannot tell apart as text."""
        digits = engine.counting.as_text.format(self.exact)
        return Field(
            self.name, self.kind, f"CASE WHEN {self.sql} IS NOT NULL THEN {digits} END", True
        )

    def values(self, read: pl.Series) -> pl.Series | list[Any]:
        """Turn what the engine gave into the column that a frame would hold."""
        if self.kind == "text":
            return read
        if self.textual:
            numbers = [None if text is None else Decimal(text) for text in read]
            if self.kind in ("integer", "number"):
                return numbers
            far = Decimal(_FARTHEST_MICROSECOND)
            read = pl.Series([None if n is None else int(n.min(far).max(-far)) for n in numbers])
        match self.kind:
            case "number":
                return read
            case "integer":
                return read.cast(pl.Int64)
            case "boolean":
                return read.cast(pl.Boolean)
            case "date":
                return read.clip(-_FARTHEST_DAY, _FARTHEST_DAY).cast(pl.Int32).cast(pl.Date)
        return read.cast(pl.Int64).cast(
            pl.Datetime("us", "UTC" if self.kind == "instant" else None)
        )


def read_fields(
    engine: Engine, relation: str, columns: Sequence[TableColumn], markers: Sequence[str]
) -> tuple[Rows, dict[str, Field]]:
    raw = [f"{SOURCE}.{identifier(engine.dialect, column.name)}" for column in columns]
    kinds = [column.kind for column in columns]
    markers = [marker for marker in markers if holds(engine.dialect, marker, "text")]
    if engine.counting.kinds_in:
        # A marker such as "" can sit among numbers here. The call keeps "0" from matching 0.
        keys = (equality_key(engine.dialect, f"coalesce({sql}, NULL)", "text") for sql in raw)
        raw = [_unless(engine, sql, markers, key) for sql, key in zip(raw, keys, strict=True)]
        kinds = _kinds_found(Rows(engine, relation, {}), raw, columns)
    aliases, fields = {}, {}
    for number, (column, sql, kind) in enumerate(zip(columns, raw, kinds, strict=True)):
        if kind is None:
            raise Id3genError(
                f"Column {column.name!r} has the type {column.type}, which a tree cannot test. "
                "Convert it in a --query, or leave it out with --ignore."
            )
        value, exact = _readers(engine, sql, kind, column.type.lower(), markers)
        aliases[f"v{number}"] = value
        if exact:
            aliases[f"e{number}"] = exact
        fields[column.name] = Field(
            column.name, kind, f"v{number}", kind == "text", exact and f"e{number}"
        )
    return Rows(engine, relation, aliases), fields


def _readers(
    engine: Engine, column: str, kind: Kind, type_name: str, markers: Sequence[str]
) -> tuple[str, str | None]:
    """Give the SQL for a column's value, and for its exact value where that may differ."""
    dialect, counting = engine.dialect, engine.counting
    if kind == "text":
        return _unless(engine, equality_key(dialect, column, kind), markers), None
    if kind == "boolean":
        truth = f"CASE WHEN {column} THEN 1 WHEN NOT {column} THEN 0 END"
        return dialect.as_double.format(truth), None
    found = (sql for key, sql in counting.readers.items() if re.search(key, f"{kind} {type_name}"))
    read = next(found, "{0}").format(column)
    value = dialect.as_double.format(read)
    marked = (float(on_scale(each)) for each in marked_values(markers, kind))
    gaps = [each for each in marked if holds(dialect, each, "number")]
    if kind not in ("integer", "number"):
        return _unless(engine, value, gaps), None if kind == "date" else read
    if kind == "number":
        value = counting.without_nan.format(value)
    exact = kind == "integer" or (not counting.kinds_in and re.search("dec|numeric", type_name))
    return _unless(engine, value, gaps), column if exact else None


def _unless(engine: Engine, value: str, gaps: Sequence[float | str], key: str = "") -> str:
    if not gaps:
        return value
    return f"CASE WHEN NOT {engine.among(key or value, gaps)} THEN {value} END"


def _kinds_found(rows: Rows, raw: list[str], columns: Sequence[TableColumn]) -> list[Kind | None]:
    """Tell each column's kind from its values, in an engine whose declared types bind nothing."""
    aliases = {f"v{number}": sql for number, sql in enumerate(raw)}
    outputs = []
    for alias, column in zip(aliases, columns, strict=True):
        kinds = str(rows.engine.counting.kinds_in).format(alias)
        if column.kind == "boolean":
            truths = f"count({alias}) = sum({alias} IN (0, 1))"
            kinds = f"CASE WHEN {truths} THEN 'boolean' ELSE {kinds} END"
        outputs.append(Output(kinds, pl.String))
    listings = Rows(rows.engine, rows.relation, aliases).select(outputs)
    return [_one_kind(column, each.item()) for column, each in zip(columns, listings, strict=True)]


def _one_kind(column: TableColumn, listing: str | None) -> Kind | None:
    kinds: frozenset[Any] = frozenset(listing.split(",") if listing else ())
    if not kinds and column.kind:
        return column.kind
    if kinds and kinds <= _WRITTEN and (column.kind == "text" or "text" in kinds):
        return "text"
    if column.kind == "instant" and kinds <= _WRITTEN:
        return "instant"
    if kinds in _WIDER:
        return _WIDER[kinds]
    if len(kinds) > 1 or "blob" in kinds:
        raise Id3genError(
            f"Column {column.name!r} holds {' and '.join(sorted(kinds))} values. Name a text that "
            "stands for a gap with --missing, convert the column in a --query, or --ignore it."
        )
    kind: Kind = next(iter(kinds))
    return kind
