"""A table or query in an engine, held open inside one snapshot."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from tempfile import TemporaryDirectory

import polars as pl

from ..database import Connection, TableColumn, connect
from ..errors import Id3genError, counted
from ..registry import Registry
from ..sql import Kind, qualified_name
from ..tables.frames import from_column
from ..tables.reading import Reading
from ..tables.sources import check_options
from ..tables.table import Table, named
from .fields import SOURCE, Field, read_fields
from .opened import EngineRows, Reader
from .queries import Engine, Rows
from .sizes import SAMPLE_ROWS, bytes_per_row, fits_in_memory

_WHICH_ROWS = "Name the rows in the database with either --table NAME or --query SQL."


@dataclass
class Relation(EngineRows):
    engine: Engine
    #: A table's name, a subquery in parentheses or a function call.
    sql: str
    reading: Reading
    #: One of `PLACES`.
    count_in: str
    #: What messages call it.
    label: str
    remarks: tuple[str, ...] = ()
    #: The name of the dialect, where the engine is the user's own.
    dialect: str | None = None
    #: Whether `sql` is a table's name, for which an engine knows more than for a query.
    is_named: bool = False
    #: By column, the kind that a model expects, for which the engine may use another.
    expected: Mapping[str, Kind] = field(default_factory=dict)
    _fields: dict[tuple[str, ...], tuple[Rows, dict[str, Field]]] = field(
        default_factory=dict, init=False
    )
    _fetched: dict[tuple[str, ...], Table] = field(default_factory=dict, init=False)

    @cached_property
    def header(self) -> Table:
        """The columns with no rows, to look names up in."""
        described = self.engine.connection.columns(self.sql if self.is_named else self._aliased)
        columns = named((column.name for column in described), described)
        return Table(columns, 0, from_column, self.reading, self.label)

    @cached_property
    def n_rows(self) -> int:
        return Rows(self.engine, self._aliased, {}).count()

    def typed(
        self, readers: Mapping[str, Reader], target: str | None = None, weight: str | None = None
    ) -> "Relation":
        return self

    def fields(self, names: Iterable[str]) -> tuple[Rows, dict[str, Field]]:
        """Give some columns in the table's order. Some engines scan to find their types."""
        wanted = set(names)
        key = tuple(name for name in self.header.columns if name in wanted)
        if key not in self._fields:
            columns = [self._column(name) for name in key]
            self._fields[key] = read_fields(
                self.engine, self._aliased, columns, self.reading.missing
            )
        return self._fields[key]

    def placed(self, names: Sequence[str]) -> tuple[bool, str]:
        """Decide whether to fetch some columns, and say so with the way to overrule it."""
        fetched = self.count_in == "memory" or (self.count_in == "auto" and self._fits(names))
        rows, engine = counted(self.n_rows, "row"), self.engine.connection.engine
        done = f"Fetched {rows} from {engine}" if fetched else f"Counted {rows} in {engine}"
        if self.count_in != "auto":
            return fetched, f"{done}."
        why, other = (
            ("fit in memory", "database") if fetched else ("are too many to fetch", "memory")
        )
        return fetched, f"{done}, since they {why}. --count-in {other} overrules that."

    def fetch(self, names: Iterable[str]) -> Table:
        """Bring some columns into memory, in the table's order and with the values counted here."""
        rows, by_name = self.fields(names)
        if (key := tuple(by_name)) not in self._fetched:
            fields = list(by_name.values())
            read = rows.select([each.output for each in fields])
            exact = [
                each.in_digits(self.engine) if _loses_digits(each, column) else each
                for each, column in zip(fields, read, strict=True)
            ]
            if exact != fields:
                read = rows.select([each.output for each in exact])
            columns = {f.name: f.values(column) for f, column in zip(exact, read, strict=True)}
            n_rows = len(read[0])
            self._fetched = {
                key: replace(self.header, columns=columns, n_rows=n_rows, remarks=self.remarks)
            }
        return self._fetched[key]

    def _fits(self, names: Sequence[str]) -> bool:
        if self.n_rows <= SAMPLE_ROWS:
            return True
        rows, fields = self.fields(names)
        sample = rows.select([each.output for each in fields.values()], limit=SAMPLE_ROWS)
        size = self.n_rows * bytes_per_row(sample)
        with self.engine.connection.plain_errors():
            most = self.engine.counting.most_fetched(self.engine.connection.raw)
        return size <= most and fits_in_memory(size)

    def _column(self, name: str) -> TableColumn:
        column: TableColumn = self.header.columns[name]
        kind = self.expected.get(name)
        stand_ins = self.engine.connection.driver.stand_ins
        if kind and (not column.type or column.kind in stand_ins.get(kind, ())):
            return replace(column, kind=kind)
        return column

    @property
    def _aliased(self) -> str:
        return f"{self.sql} AS {SOURCE}"


def _loses_digits(field: Field, column: pl.Series) -> bool:
    return not field.textual and field.loses_digits((column.min(), column.max()))


@contextmanager
def open_engine(database: object, registry: Registry) -> Iterator[tuple[Engine, str]]:
    """Connect, and give a folder for scratch files that is removed afterwards."""
    with TemporaryDirectory(prefix="id3gen-") as folder, connect(database, registry) as connection:
        engine = Engine(connection)
        if isinstance(database, str | os.PathLike):
            with connection.plain_errors():
                engine.counting.settle(connection.raw, folder)
        yield engine, folder


@contextmanager
def open_relation(
    database: object,
    registry: Registry,
    reading: Reading,
    count_in: str,
    table: object,
    query: object,
) -> Iterator[Relation]:
    if (table is None) == (query is None):
        raise Id3genError(_WHICH_ROWS)
    check_options("in a database", reading)
    with open_engine(database, registry) as (engine, _), engine.connection.snapshot():
        if table is not None:
            sql, label = qualified_name(engine.dialect, str(table)), f"Table {str(table)!r}"
        else:
            # On a line of its own, a last comment cannot swallow the parenthesis.
            sql, label = "(" + str(query).rstrip("; \t\r\n") + "\n)", "The query's result"
        yield Relation(
            engine, sql, reading, count_in, label, (), engine.dialect.name, query is None
        )


@contextmanager
def open_frame(
    frame: object, registry: Registry, reading: Reading, count_in: str
) -> Iterator[Relation | None]:
    """Open an engine's own kind of data frame, such as Spark's. Give None for other objects."""
    name = f"id3gen_{os.urandom(6).hex()}"
    for dialect in registry.dialects().values():
        if dialect.driver and dialect.counting and (loan := dialect.counting.lend(frame, name)):
            with ExitStack() as stack:
                connection = Connection(dialect, dialect.driver, stack.enter_context(loan))
                stack.enter_context(connection.snapshot())
                yield Relation(
                    Engine(connection), name, reading, count_in, "The table", dialect=dialect.name
                )
            return
        if dialect.driver and dialect.driver.recognises(frame):
            raise Id3genError(_WHICH_ROWS)
    yield None
