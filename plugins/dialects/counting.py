"""How each engine counts rows for the learner."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from math import inf
from typing import Any, Self

from id3gen.sql import Counting, Record, quoted

from .spark_workers import spark_workers

Lists = Mapping[str, Sequence[str]]


def _unnested(lists: Lists) -> str:
    # Several calls in one select list advance together.
    return ", ".join(f"unnest(ARRAY[{', '.join(each)}]) AS {name}" for name, each in lists.items())


class _RelationConnection:
    """A DuckDB relation hides its connection, but runs any statement on it."""

    def __init__(self, relation: Any, name: str) -> None:
        self._relation, self._name = relation, name
        self._rows: list[Record] = []

    def sql(self, query: str) -> Any:
        return self._relation.query(self._name, query)

    def execute(self, query: str) -> Self:
        result = self.sql(query)
        self._rows = [] if result is None else result.fetchall()
        return self

    def fetchall(self) -> list[Record]:
        rows, self._rows = self._rows, []
        return rows

    def fetchmany(self, size: int) -> list[Record]:
        return self.fetchall()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with suppress(Exception):
            self.execute(f"DROP VIEW IF EXISTS {self._name}")


def _lend_duckdb(frame: Any, name: str) -> AbstractContextManager[Any] | None:
    return _RelationConnection(frame, name) if type(frame).__name__ == "DuckDBPyRelation" else None


def _settle_duckdb(raw: Any, folder: str) -> None:
    # By default it spills beside the database file, or into the working directory.
    raw.execute(f"SET temp_directory = {quoted(folder)}; SET enable_progress_bar = false")


DUCKDB = Counting(
    {
        # Before 2.0, a cast of more digits than a double holds rounds twice.
        r"^number decimal\((1[6-9]|[23]\d)": "CAST({0} AS VARCHAR)::DOUBLE",
        "^date": "({0} - DATE '1970-01-01')",
        "timestamp_ns": "(epoch_ns({0}) // 1000 + (epoch_ns({0}) % 1000 > 0)::INT)",
        # An infinite timestamp has no epoch, and must not pass for a gap.
        "^(timestamp|instant)": "CASE WHEN isinf({0}) THEN 1::BIGINT << 62 ELSE epoch_us({0}) END",
    },
    row_hash="CAST(hash({0}) >> 1 AS BIGINT)",
    most_fetched=lambda raw: inf,
    without_nan="nullif({0}, 'nan'::DOUBLE)",
    spread=_unnested,
    element="('[{list}]'::INT[])[{0} + 1]",
    position="list_position([{list}], {0})",
    arrow=lambda raw, query: raw.sql(query).pl(),
    settle=_settle_duckdb,
    lend=_lend_duckdb,
)


def _postgres_rows(raw: Any, query: str) -> Iterator[Record]:
    from psycopg import Cursor, capabilities
    from psycopg.rows import tuple_row

    # A declared cursor would rule out parallel workers. The rollback undoes the setting.
    with raw.transaction(force_rollback=True), Cursor(raw, row_factory=tuple_row) as cursor:
        # Compiling a long CASE takes longer than running it.
        cursor.execute("SET LOCAL jit = off", prepare=False)
        size = 10_000 if capabilities.has_stream_chunked() else 1
        yield from cursor.stream(query, binary=True, size=size)


POSTGRES = Counting(
    {
        "^date": "(date_part('epoch', {0}) / 86400)",
        "^(timestamp|instant)": "(extract(epoch FROM {0}) * 1000000)",
    },
    row_hash="hash_record_extended(ROW({0}), 0)",
    as_text="{0}::text",
    without_nan="nullif({0}, 'NaN'::float8)",
    fence="OFFSET 0",
    spread=_unnested,
    element="('{{{list}}}'::int[])[{0} + 1]",
    position="array_position(ARRAY[{list}], {0})",
    rows=_postgres_rows,
)

# Dates and times are text: https://sqlite.org/lang_datefunc.html
# Its functions keep only milliseconds, so the fraction goes around them.
_SQLITE_SECONDS = "strftime('%s', substr({0}, 1, 19) || ltrim(substr({0}, 20), '.0123456789'))"
_SQLITE_FRACTION = "CAST(round(CAST('0' || substr({0}, 20, 7) AS REAL) * 1000000) AS INTEGER)"
_SQLITE_KINDS = """group_concat(DISTINCT CASE
    WHEN typeof({0}) <> 'text' THEN nullif(replace(typeof({0}), 'real', 'number'), 'null')
    WHEN {0} NOT GLOB '[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]*' THEN 'text'
    WHEN date(substr({0}, 1, 10), '+0 days') IS NOT substr({0}, 1, 10) THEN 'text'
    WHEN length({0}) = 10 THEN 'date'
    WHEN SECONDS IS NULL THEN 'text'
    WHEN substr({0}, 12) GLOB '*[-+Zz]*' THEN 'instant'
    ELSE 'timestamp' END)""".replace("SECONDS", _SQLITE_SECONDS)

SQLITE = Counting(
    {
        "^date": "(strftime('%s', {0}) / 86400)",
        "^(timestamp|instant)": f"({_SQLITE_SECONDS} * 1000000 + {_SQLITE_FRACTION})",
    },
    # There is no hash function, so this scatters the ranks of the rows.
    row_hash="(row_number() OVER (ORDER BY {0}) * 2654435761 % 4294967291)",
    kinds_in=_SQLITE_KINDS,
    most_fetched=lambda raw: inf,
    as_text="CAST({0} AS TEXT)",
    # floor() is an option of the build.
    floor="(CAST({0} AS INTEGER) - ({0} < CAST({0} AS INTEGER)))",
    # https://sqlite.org/optoverview.html#subquery_flattening
    fence="LIMIT -1 OFFSET 0",
    # Ctrl-C is only noticed while Python code runs.
    settle=lambda raw, folder: raw.set_progress_handler(lambda: None, 1_000_000),
)


def _exploded(lists: Lists) -> str:
    names = ", ".join(lists)
    rows = [", ".join(row) for row in zip(*lists.values(), strict=True)]
    if len(lists) == 1:
        return f"explode(array({', '.join(rows)})) AS {names}"
    return f"stack({len(rows)}, {', '.join(rows)}) AS ({names})"


@contextmanager
def _spark_view(frame: Any, name: str) -> Iterator[Any]:
    # Dropping a view uncaches whatever has the same plan, so the view's must differ.
    frame.where("1 = 1").createTempView(name)
    try:
        yield frame.sparkSession
    finally:
        with suppress(Exception):
            frame.sparkSession.catalog.dropTempView(name)


def _lend_spark(frame: Any, name: str) -> AbstractContextManager[Any] | None:
    ours = type(frame).__module__.startswith("pyspark.sql") and hasattr(frame, "sparkSession")
    return _spark_view(frame, name) if ours else None


def _spark_bytes(raw: Any, setting: str, unit: str) -> float:
    """Read a size whose default is 1 GiB, and in which 0 means no limit."""
    found = re.fullmatch(r"(\d+) ?([kmgtp]?)(b?)", raw.conf.get(setting, "1g").strip().lower())
    if not found:
        return 1 << 30
    return int(found[1]) << 10 * "bkmgtp".index(found[2] or found[3] or unit) or inf


def _spark_heap(raw: Any) -> float:
    return _spark_bytes(raw, "spark.driver.memory", "m")


def _spark_room(raw: Any) -> float:
    """Fetched rows pass through the driver's heap, and must stay well inside both its limits."""
    return min(_spark_heap(raw) / 8, _spark_bytes(raw, "spark.driver.maxResultSize", "b") * 0.8)


SPARK = Counting(
    {
        "^date": "unix_date({0})",
        "^timestamp": "timestampdiff(MICROSECOND, TIMESTAMP_NTZ '1970-01-01 00:00:00', {0})",
        "^instant": "unix_micros({0})",
    },
    row_hash="xxhash64({0})",
    most_fetched=_spark_room,
    as_text="CAST({0} AS STRING)",
    floor="floor({0})",
    without_nan="nanvl({0}, NULL)",
    # Inferring constraints from such a filter takes twice as long for each column in it.
    opaque="explode(array({0}))",
    # A lambda's body is interpreted. As generated Java, a long CASE exhausts the driver's heap.
    long_case="transform(array(0), unused -> {0})[0]",
    most_arms=lambda raw: 3000 * _spark_heap(raw) / 2**30,
    spread=_exploded,
    # One string is parsed far faster than thousands of literals, and is folded into a constant.
    element="CAST(split('{list}', ',') AS ARRAY<INT>)[int({0})]",
    position="array_position(array({list}), {0})",
    arrow=lambda raw, query: raw.sql(query).toArrow(),
    workers=spark_workers,
    lend=_lend_spark,
)

MYSQL = Counting(
    {
        "^date": "datediff({0}, '1970-01-01')",
        "^timestamp": "timestampdiff(MICROSECOND, '1970-01-01', {0})",
        "^instant": "CAST(unix_timestamp({0}) * 1000000 AS SIGNED)",
    },
    row_hash="CAST(conv(left(md5(json_array({0})), 15), 16, 10) AS SIGNED)",
    as_integer="CAST({0} AS SIGNED)",
    as_text="CAST({0} AS CHAR)",
    floor="CAST(floor({0}) AS SIGNED)",
)
