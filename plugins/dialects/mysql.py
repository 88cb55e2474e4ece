"""MySQL, from 8.0.19 on. https://dev.mysql.com/doc/refman/8.4/en/string-literals.html"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from id3gen.sql import (
    Address,
    Dialect,
    Driver,
    Hazard,
    Kind,
    Limits,
    Record,
    Statement,
    cursor_rows,
    quoted,
)

from . import counting


def _text(text: str) -> str:
    # Hexadecimal does not depend on the client's character set, or on NO_BACKSLASH_ESCAPES.
    if text.isascii() and text.isprintable() and "\\" not in text:
        return quoted(text)
    return f"CONVERT(X'{text.encode().hex().upper()}' USING utf8mb4)"


def _open(address: Address) -> Any:
    import pymysql

    options: dict[str, Any] = dict(address.options)
    raw = pymysql.connect(
        host=address.host or None,
        port=address.port or 3306,
        user=address.user or None,
        password=address.password.encode(),
        database=address.database or None,
        autocommit=True,
        **{"charset": "utf8mb4", **options},
    )
    raw.query("SET SESSION TRANSACTION READ ONLY")
    raw.query("SET time_zone = '+00:00'")
    return raw


def _fetch(raw: Any, query: str) -> Iterator[Record]:
    from pymysql.cursors import SSCursor

    return cursor_rows(raw.cursor(SSCursor), query)


def _describe(raw: Any, relation: str) -> list[Record]:
    from pymysql.constants import FIELD_TYPE
    from pymysql.cursors import Cursor

    if not relation.startswith("("):
        return [row[:2] for row in _fetch(raw, f"SHOW COLUMNS FROM {relation}")]
    # A query's columns come with the protocol's type codes alone.
    names = {code: name for name, code in reversed(vars(FIELD_TYPE).items()) if name.isupper()}
    with raw.cursor(Cursor) as cursor:
        cursor.execute(f"SELECT * FROM {relation} LIMIT 0")
        return [(name, f"<{names[code]}>") for name, code, *_ in cursor.description]


def _begin(raw: Any) -> Callable[[], object] | None:
    from pymysql.constants.SERVER_STATUS import SERVER_STATUS_IN_TRANS

    raw.query("DO 0")  # Brings the status up to date.
    if raw.server_status & SERVER_STATUS_IN_TRANS:
        return None
    raw.query("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
    raw.query("START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY")
    return partial(raw.rollback)


def _hazard(type_name: str, kind: Kind, values: Sequence[Any]) -> Hazard | None:
    # SQL cannot tell this type from a DATETIME in UTC, and what mends one would shift the other.
    if type_name.lower().startswith("timestamp"):
        return Hazard(
            "gives other answers in a session whose time zone is not UTC",
            "TIMESTAMP '1970-01-01 00:00:00' + INTERVAL UNIX_TIMESTAMP({0}) SECOND",
        )
    return None


def server_version(raw: Any) -> str:
    """Give the version behind a PyMySQL connection, and nothing for any other object."""
    return raw.get_server_info() if type(raw).__module__.startswith("pymysql") else ""


DRIVER = Driver(
    ("mysql",),
    _open,
    lambda raw: bool(server_version(raw)) and "MariaDB" not in server_version(raw),
    _describe,
    extra="mysql",
    fetch=_fetch,
    begin=_begin,
    kinds={
        r"^tinyint\(1\)": "boolean",
        "^year|<(tiny|short|long|longlong|year)>": "integer",
        "blob>": "text",
        "timestamp": "instant",
    },
    stand_ins={"boolean": ("integer",), "integer": ("boolean",), "instant": ("timestamp",)},
    hazard=_hazard,
)

MYSQL = Dialect(
    "mysql",
    "MySQL",
    # https://dev.mysql.com/doc/refman/8.4/en/identifiers.html
    quote_name=partial(quoted, quote="`"),
    name_key=str.lower,
    refused_names={
        "(?s).{65}": "is over 64 characters long",
        r"[ \t-\r]\Z": "ends in white space",
        "[\U00010000-\U0010ffff]": "holds an emoji or another character above U+FFFF",
    },
    text=_text,
    backslash_in="'",
    moments={"instant": "TIMESTAMP '{0}'"},
    types={
        "text": "TEXT CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_bin",
        "timestamp": "DATETIME(6)",
        "instant": "DATETIME(6)",
    },
    # The default collation ignores case and accents, and utf8mb4_bin ignores trailing spaces:
    # https://dev.mysql.com/doc/refman/8.4/en/charset-binary-collations.html
    equality_keys={"text": "CONVERT({0} USING utf8mb4) COLLATE utf8mb4_0900_bin"},
    function=Statement(
        "CREATE FUNCTION {name}({parameters}) RETURNS {type} DETERMINISTIC NO SQL RETURN"
    ),
    exact_parameters=True,
    column=Statement(
        "ALTER TABLE {table} ADD COLUMN {name} {type} GENERATED ALWAYS AS (", ") VIRTUAL"
    ),
    # https://dev.mysql.com/doc/refman/8.4/en/values.html
    row="ROW({0})",
    # https://dev.mysql.com/doc/refman/8.4/en/time-zone-support.html
    cautions={"instant": "Times are in UTC. On a TIMESTAMP column, SET time_zone = '+00:00'."},
    # https://dev.mysql.com/doc/refman/8.4/en/packet-too-large.html
    limits=Limits(size=16 * 2**20),
    counting=counting.MYSQL,
    driver=DRIVER,
)
