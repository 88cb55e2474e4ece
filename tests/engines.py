"""The seven engines that tests run SQL in, each started once and only when a test asks for it."""

import json
import struct
import tempfile
from contextlib import closing, contextmanager
from datetime import UTC, date, datetime, timedelta
from itertools import count

import pytest
import servers

from id3gen.database import connect
from id3gen.sql import holds, identifier, kind_of

NAMES = ("sqlite", "duckdb", "postgres", "mysql", "mariadb", "clickhouse", "spark")


def engine_params(*names):
    """Parameters for the `engine` fixture that keep each engine on one pytest-xdist worker."""
    return [pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in names or NAMES]


def on(*names):
    """Mark a test to run with only these engines as its `engine` fixture."""
    return pytest.mark.parametrize("engine", engine_params(*names), indirect=True)


class Engine:
    """A running engine, with a connection that can write."""

    def __init__(self, url, raw):
        #: None for DuckDB, whose file a second connection cannot open read-only. Use `db`.
        self.url = url
        self.raw = raw
        #: What to give to `connect`, or to `verify` as `db`.
        self.db = url or raw
        self.connection = connect(raw)
        self.dialect = self.connection.dialect
        self.name = self.dialect.name
        self._numbers = count(1)

    def execute(self, statement):
        if self.name == "spark":
            self.raw.sql(statement)
        elif self.name in ("clickhouse", "mysql", "mariadb"):
            self.raw.query(statement)
        else:
            self.raw.execute(statement)

    def rows(self, query):
        return [tuple(row) for row in self.connection.rows(query)]

    def fresh_name(self, stem="table"):
        return f"{stem}_{next(self._numbers)}"

    def create(self, columns):
        """Create an empty table from column definitions, and give its name."""
        table = self.fresh_name()
        ending = {"clickhouse": " ENGINE = Memory", "spark": " USING parquet"}.get(self.name, "")
        self.execute(f"CREATE TABLE {table} ({columns}){ending}")
        return table

    def can_hold(self, features, row):
        return all(holds(self.dialect, row[f.name], kind_of(f)) for f in features)

    def load(self, features, rows, types=None):
        """Put rows in a new table, numbered from 0 in a first column `id`, and give its name.

        Values travel as the driver's parameters, so nothing here depends on the dialect's literals.
        `types` replaces the default SQL type of a column, by name.
        """
        names = ["id", *(identifier(self.dialect, feature.name) for feature in features)]
        kinds = ["integer", *map(kind_of, features)]
        chosen = [None, *((types or {}).get(feature.name) for feature in features)]
        declared = [own or self._type(kind) for own, kind in zip(chosen, kinds, strict=True)]
        table = self.create(", ".join(map(" ".join, zip(names, declared, strict=True))))
        records = [
            list(map(self._parameter, [number, *(row[f.name] for f in features)], kinds))
            for number, row in enumerate(rows)
        ]
        if records:
            self._insert(table, kinds, records)
        return table

    def _type(self, kind):
        # Plain TEXT keeps MySQL's default collation, which ignores case.
        name = self.dialect.type_name(kind).partition(" CHARACTER SET")[0]
        return f"Nullable({name})" if self.name == "clickhouse" else name

    def _parameter(self, value, kind):
        if value is None:
            return None
        if kind == "instant" and self.name not in ("mysql", "mariadb"):
            value = value.replace(tzinfo=UTC)
        if self.name == "clickhouse" and kind == "number":
            return struct.unpack("<q", struct.pack("<d", value))[0]
        if self.name == "clickhouse" and kind == "instant":
            return (value - datetime(1970, 1, 1, tzinfo=UTC)) // timedelta(microseconds=1)
        if self.name in ("sqlite", "clickhouse") and isinstance(value, date):
            return value.isoformat()
        return float(value) if kind == "number" and not isinstance(value, str) else value

    def _insert(self, table, kinds, records):
        if self.name == "postgres":
            with self.raw.cursor().copy(f"COPY {table} FROM STDIN") as copy:
                for record in records:
                    copy.write_row(record)
        elif self.name == "clickhouse":
            self._insert_json(table, kinds, records)
        elif self.name in ("duckdb", "spark"):
            self._insert_arrow(table, records)
        else:
            marks = ", ".join(["?" if self.name == "sqlite" else "%s"] * len(kinds))
            self.execute("BEGIN")
            self.raw.cursor().executemany(f"INSERT INTO {table} VALUES ({marks})", records)
            self.execute("COMMIT")

    def _insert_arrow(self, table, records):
        import pyarrow
        from pyarrow import parquet

        columns = {f"c{i}": list(values) for i, values in enumerate(zip(*records, strict=True))}
        with tempfile.NamedTemporaryFile(suffix=".parquet") as file:
            parquet.write_table(pyarrow.table(columns), file.name)
            source = f"parquet.`{file.name}`" if self.name == "spark" else f"'{file.name}'"
            # Spark cannot insert a column of nothing but NULLs, which Parquet leaves untyped.
            cells = (n if any(v is not None for v in vs) else "NULL" for n, vs in columns.items())
            self.execute(f"INSERT INTO {table} SELECT {', '.join(cells)} FROM {source}")

    def _insert_json(self, table, kinds, records):
        # ClickHouse does not parse every decimal to the nearest double, so numbers go as bits.
        decoders = {
            "number": "reinterpretAsFloat64(c{})",
            "instant": "fromUnixTimestamp64Micro(c{}, 'UTC')",
        }
        types = {"boolean": "Bool", **dict.fromkeys(("text", "date", "timestamp"), "String")}
        layout = ", ".join(f"c{i} Nullable({types.get(k, 'Int64')})" for i, k in enumerate(kinds))
        cells = ", ".join(decoders.get(kind, "c{}").format(i) for i, kind in enumerate(kinds))
        with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
            file.writelines(json.dumps(record) + "\n" for record in records)
            file.flush()
            source = f"file('{file.name}', JSONCompactEachRow, '{layout}')"
            self.execute(f"INSERT INTO {table} SELECT {cells} FROM {source}")


@contextmanager
def _sqlite():
    import sqlite3

    with tempfile.TemporaryDirectory(prefix="id3gen-") as folder:
        path = f"{folder}/tests.db"
        with closing(sqlite3.connect(path, isolation_level=None)) as raw:
            raw.execute("PRAGMA synchronous = OFF")
            yield f"sqlite:///{path}", raw


@contextmanager
def _duckdb():
    import duckdb

    with duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False}) as raw:
        yield None, raw


@contextmanager
def _clickhouse():
    from chdb import session

    with (
        tempfile.TemporaryDirectory(prefix="id3gen-") as folder,
        closing(session.Session(folder)) as raw,
    ):
        yield f"clickhouse:///{folder}", raw


_STARTERS = {"sqlite": _sqlite, "duckdb": _duckdb, "clickhouse": _clickhouse}


@contextmanager
def running(name):
    """Start an engine, or raise `servers.Unavailable`."""
    try:
        with (_STARTERS.get(name) or getattr(servers, name))() as (url, raw):
            yield Engine(url, raw)
    except ModuleNotFoundError as error:
        remedy = 'pip install ".[test,clickhouse,spark]"'
        raise servers.Unavailable(f"{error.name} is not installed. Run: {remedy}") from None
