"""DuckDB. https://duckdb.org/docs/stable/sql/expressions/case"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from id3gen.sql import Address, Dialect, Driver, Record, Statement, concatenated

from . import counting


def _open(address: Address) -> Any:
    import duckdb

    if address.host:
        raise ValueError("write duckdb:///relative/path or duckdb:////absolute/path")
    path = address.database or ":memory:"
    return duckdb.connect(path, path != ":memory:", {"autoinstall_known_extensions": False})


def _fetch(raw: Any, query: str) -> Iterator[Record]:
    # A cursor would be a second connection, blind to temporary tables and registered frames.
    raw.execute(query)
    while batch := raw.fetchmany(10_000):
        yield from batch


def _begin(raw: Any) -> Callable[[], object] | None:
    # A BEGIN inside a transaction would abort it. Outside one, each query gets a new id.
    first, second = (raw.execute("SELECT txid_current()").fetchall() for _ in range(2))
    if first == second:
        return None
    raw.execute("BEGIN")
    return partial(raw.execute, "ROLLBACK")


DUCKDB = Dialect(
    "duckdb",
    "DuckDB",
    text=partial(concatenated, character="chr({})"),
    non_finite="'{0}'::DOUBLE".format,
    # The cast is free on text, and lets an ENUM take a collation:
    # https://duckdb.org/docs/stable/sql/expressions/collations
    equality_keys={"text": "{0}::TEXT COLLATE C"},
    # https://duckdb.org/docs/stable/sql/data_types/numeric#floating-point-types
    nan="largest",
    function=Statement("CREATE OR REPLACE MACRO {name}({parameters}) AS"),
    parameter="{name}",
    # Only CREATE TABLE can add one, so this is a column definition to put there:
    # https://duckdb.org/docs/stable/sql/statements/create_table#generated-columns
    column=Statement("{name} {type} GENERATED ALWAYS AS (", ") VIRTUAL"),
    counting=counting.DUCKDB,
    driver=Driver(
        ("duckdb",),
        _open,
        lambda raw: type(raw).__name__ == "DuckDBPyConnection",
        lambda raw, relation: (row[:2] for row in _fetch(raw, f"DESCRIBE FROM {relation}")),
        suffixes=(".duckdb", ".ddb"),
        extra="duckdb",
        embedded=True,
        fetch=_fetch,
        begin=_begin,
        readers={"instant": "epoch_us({0})"},
    ),
)
