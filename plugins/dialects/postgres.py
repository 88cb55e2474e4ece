"""PostgreSQL, from 14 on. https://www.postgresql.org/docs/current/sql-syntax-lexical.html"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from id3gen.sql import Address, Dialect, Driver, Limits, Record, Statement, backslashed, quoted

from . import counting


def _text(text: str) -> str:
    # Only E'' reads a backslash the same way whatever standard_conforming_strings says.
    if text.isprintable() and "\\" not in text:
        return quoted(text)
    return "E" + backslashed(text)


def _open(address: Address) -> Any:
    import psycopg

    given: dict[str, Any] = {
        "host": address.host,
        "port": address.port,
        "user": address.user,
        "password": address.password,
        "dbname": address.database,
        "connect_timeout": 10,
        "client_encoding": "utf8",
        **address.options,
    }
    # What is left out comes from PGHOST, PGPASSWORD, ~/.pgpass and the like.
    raw = psycopg.connect(autocommit=True, **{key: value for key, value in given.items() if value})
    # Said with each BEGIN. Behind a pooler, a session setting would reach other clients.
    raw.read_only = True
    raw.execute("SET extra_float_digits = 1")
    return raw


def _cursor(raw: Any) -> Any:
    from psycopg.rows import tuple_row

    return raw.cursor(row_factory=tuple_row)


def _fetch(raw: Any, query: str) -> list[Record]:
    # In the caller's own transaction this is a savepoint, so a failed query spoils nothing.
    with raw.transaction(), _cursor(raw) as cursor:
        return list(cursor.execute(query, prepare=False).fetchall())


def _stream(raw: Any, query: str) -> Iterator[Record]:
    with raw.transaction(), _cursor(raw) as cursor:
        cursor.execute(f"DECLARE id3gen_rows NO SCROLL CURSOR FOR {query}")
        while batch := cursor.execute("FETCH 10000 FROM id3gen_rows", prepare=False).fetchall():
            yield from batch
        cursor.execute("CLOSE id3gen_rows")


def _describe(raw: Any, relation: str) -> Iterable[Record]:
    with raw.transaction(), _cursor(raw) as cursor:
        for column in cursor.execute(f"SELECT * FROM {relation} LIMIT 0").description:
            named = (
                "SELECT CASE typtype WHEN 'e' THEN 'enum' ELSE format_type(oid, NULL) END"
                f" FROM pg_type WHERE oid = {column.type_code}"
            )
            yield column.name, cursor.execute(named).fetchone()[0]


def _begin(raw: Any) -> Callable[[], object] | None:
    if raw.info.transaction_status.name != "IDLE":
        return None
    verb = "BEGIN" if raw.autocommit else "SET TRANSACTION"
    raw.execute(f"{verb} ISOLATION LEVEL REPEATABLE READ READ ONLY")
    return partial(raw.rollback)


POSTGRES = Dialect(
    "postgres",
    "PostgreSQL",
    # Names without quotes fold to lower case, and all are cut to 63 bytes.
    bare_names=r"[a-z][a-z0-9_]*",
    unquoted_case="lower",
    name_key=lambda name: name.encode()[:63].decode(errors="ignore"),
    text=_text,
    # Even with an exponent a literal is a NUMERIC, which compares as no double does.
    double=lambda value: repr(value).removesuffix(".0") + "::float8",
    non_finite="'{0}'::float8".format,
    holds=lambda value: not (isinstance(value, str) and "\0" in value),
    types={"number": "DOUBLE PRECISION"},
    # The cast undoes citext, CHAR(n) and enums, and is free on text:
    # https://www.postgresql.org/docs/current/collation.html#COLLATION-NONDETERMINISTIC
    equality_keys={"text": '{0}::text COLLATE "C"'},
    # https://www.postgresql.org/docs/current/datatype-numeric.html#DATATYPE-FLOAT
    nan="largest",
    is_nan="{0} = 'NaN'::float8",
    is_not_nan="{0} <> 'NaN'::float8",
    as_double="{0}::float8",
    # A RETURN body needs no $$ quotes, which a value could end.
    function=Statement(
        "CREATE OR REPLACE FUNCTION {name}({parameters})"
        " RETURNS {type} LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN"
    ),
    column=Statement(
        "ALTER TABLE {table} ADD COLUMN {name} {type} GENERATED ALWAYS AS (", ") STORED"
    ),
    lateral="CROSS JOIN LATERAL",
    # https://www.postgresql.org/docs/current/limits.html
    limits=Limits(parameters=100),
    counting=counting.POSTGRES,
    driver=Driver(
        ("postgresql", "postgres"),
        _open,
        lambda raw: any(base.__module__ == "psycopg" for base in type(raw).__mro__),
        _describe,
        extra="postgres",
        fetch=_fetch,
        stream=_stream,
        begin=_begin,
        version_query="SHOW server_version",
        readers={"text": "{0}::text"},
    ),
)
