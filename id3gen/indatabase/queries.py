"""Builds queries step by step, and runs them into Polars columns."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import polars as pl

from ..database import Connection
from ..errors import Id3genError
from ..sql import literal, row_list

_ROWS_PER_BATCH = 10_000
_ALIAS = re.compile(r"\b[a-z][0-9]+\b")
_ARM, _FEW_ARMS = " WHEN ", 50
NULL = "NULL"
#: The columns that `Rows.spread` makes.
SLOT, NUMBER, TEXT = "item_slot", "item_number", "item_text"


class Output(NamedTuple):
    sql: str
    type: type[pl.DataType]


class Item(NamedTuple):
    """One of the rows that each row is spread into. The slot is a whole number."""

    slot: str
    number: str = NULL
    text: str = NULL


class Engine:
    """An open connection, with its dialect's ways of counting."""

    def __init__(self, connection: Connection) -> None:
        self.connection, self.dialect = connection, connection.dialect
        if self.dialect.counting is None:
            raise Id3genError(
                f"id3gen cannot read rows to learn from in {self.dialect.description}. "
                "Export them to a Parquet file."
            )
        self.counting = self.dialect.counting
        with connection.plain_errors():
            self._most_arms = self.counting.most_arms(connection.raw)

    def literal(self, value: float | str) -> str:
        """Write a text or a double."""
        if isinstance(value, str):
            return literal(self.dialect, value, "text")
        written = literal(self.dialect, float(value), "number")
        # After a minus sign, a second one would start a comment.
        return f"({written})" if value < 0 else written

    def among(self, sql: str, values: Iterable[float | str]) -> str:
        return f"{sql} IN ({', '.join(map(self.literal, values))})"

    def wrapped(self, sql: str) -> str:
        return self.counting.long_case.format(sql) if sql.count(_ARM) > _FEW_ARMS else sql

    def run(self, query: str, types: Sequence[type[pl.DataType]]) -> list[pl.Series]:
        if query.count(_ARM) > self._most_arms:
            raise Id3genError(
                f"The tree is too large for {self.dialect.description}: a query would need over "
                f"{self._most_arms:,.0f} WHEN arms. Limit it with --max-depth or "
                "--min-samples-leaf, or set --count-in memory."
            )
        schema = {f"o{number}": each for number, each in enumerate(types)}
        arrow, rows, raw = self.counting.arrow, self.counting.rows, self.connection.raw
        with self.connection.plain_errors():
            if arrow:
                pairs = zip(pl.DataFrame(arrow(raw, query)).get_columns(), types, strict=True)
                return [column.cast(each) for column, each in pairs]
            records = iter((rows or self.connection.driver.fetch)(raw, query))
            parts = [pl.DataFrame(schema=schema)]
            try:
                while batch := list(islice(records, _ROWS_PER_BATCH)):
                    parts.append(pl.DataFrame(batch, schema=schema, orient="row"))
            finally:
                # An unfinished result would hold the connection, as after Ctrl-C.
                getattr(records, "close", int)()
            return pl.concat(parts, rechunk=True).get_columns()


@dataclass(frozen=True)
class Rows:
    """A table under aliases such as v3, and the steps that filter it and add to it."""

    engine: Engine
    #: What follows FROM.
    relation: str
    #: The SQL for each alias. A query reads only those that it mentions.
    columns: Mapping[str, str]
    #: For each step, what comes before and after `FROM the step before`.
    steps: tuple[tuple[str, str], ...] = ()

    def where(self, condition: str) -> "Rows":
        return self._then("*", f"WHERE {condition}")

    def distinct(self) -> "Rows":
        return self._then("DISTINCT *", "")

    def adding(self, **columns: str) -> "Rows":
        """Add columns, which are worked out once for each row however often they are used."""
        added = ", ".join(f"{self.engine.wrapped(sql)} AS {name}" for name, sql in columns.items())
        return self._then(f"*, {added}", self.engine.counting.fence)

    def keyed(self, name: str, sql: str) -> "Rows":
        """Add a column that depends on many others, and keep the rows in which it is not NULL."""
        counting = self.engine.counting
        added = counting.opaque.format(self.engine.wrapped(sql))
        return self._then(f"*, {added} AS {name}", counting.fence).where(f"{name} IS NOT NULL")

    def spread(self, items: Sequence[Item], carried: Iterable[str] = ()) -> "Rows":
        """Give a row for each row and item, so that one scan can group by many columns in turn."""
        counting, dialect = self.engine.counting, self.engine.dialect
        slots, numbers, texts = zip(*items, strict=True)
        lists: dict[str, Sequence[str]] = {SLOT: [counting.as_integer.format(s) for s in slots]}
        lists |= {n: each for n, each in ((NUMBER, numbers), (TEXT, texts)) if set(each) != {NULL}}
        lists = {name: list(map(self.engine.wrapped, each)) for name, each in lists.items()}
        if counting.spread:
            return self._then(", ".join([*carried, counting.spread(lists)]), "")
        cases = []
        for name, each in lists.items():
            arms = (f"WHEN {at} THEN {sql}" for at, sql in enumerate(each) if sql != NULL)
            cases.append(f"CASE item {' '.join(arms)} END AS {name}")
        positions = (dialect.row.format(at) for at in range(len(items)))
        join = f"CROSS JOIN {row_list(dialect, positions, {'item': 'integer'}, 'id3gen_items')}"
        return self._then(", ".join([*carried, *cases]), join)

    def select(
        self, outputs: Sequence[Output], by: Sequence[Output] = (), limit: int | None = None
    ) -> list[pl.Series]:
        """Give the columns of `by` and of `outputs`, grouped by the former if any."""
        types = [each.type for each in (*by, *outputs)]
        return self.engine.run(self.query(outputs, by, limit), types)

    def query(
        self, outputs: Sequence[Output], by: Sequence[Output] = (), limit: int | None = None
    ) -> str:
        every = [*by, *outputs]
        ending = [f"GROUP BY {', '.join(each.sql for each in by)}"] if by else []
        ending += [f"LIMIT {limit}"] if limit else []
        named = ", ".join(f"{each.sql} AS o{number}" for number, each in enumerate(every))
        return self._then(named, " ".join(ending))._text()

    def count(self) -> int:
        return int(self.select([ROWS])[0].item())

    def _then(self, before: str, after: str) -> "Rows":
        return replace(self, steps=(*self.steps, (before, after)))

    def _text(self) -> str:
        # Named steps, since nested subqueries would use up SQLite's small parser stack.
        mentioned = {name for step in self.steps for name in _ALIAS.findall(" ".join(step))}
        read = [f"{sql} AS {name}" for name, sql in self.columns.items() if name in mentioned]
        selects = [f"SELECT {', '.join(read) or '1 AS one'} FROM {self.relation}"]
        for number, (before, after) in enumerate(self.steps):
            selects.append(f"SELECT {before} FROM id3gen_{number} {after}")
        named = (f"id3gen_{number} AS ({sql})" for number, sql in enumerate(selects[:-1]))
        return "WITH " + ",\n".join(named) + "\n" + selects[-1]


ROWS = Output("count(*)", pl.Int64)


def channels(items: Sequence[Item]) -> list[Output]:
    """The values to group spread rows by, beside their slot."""
    numbers = [Output(NUMBER, pl.Float64)] if any(i.number != NULL for i in items) else []
    return numbers + ([Output(TEXT, pl.String)] if any(i.text != NULL for i in items) else [])


def rows_changed() -> Id3genError:
    return Id3genError(
        "The rows changed from one scan to the next. Use a query that always gives the same rows "
        "or a copy that no one writes to, or fetch them once with --count-in memory."
    )
