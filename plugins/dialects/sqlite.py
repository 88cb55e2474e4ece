"""SQLite, from 3.40 on. https://sqlite.org/lang_expr.html"""

import math
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from id3gen.sql import Address, Dialect, Driver, Limits, Record, Statement, concatenated, quoted

from . import counting

# Dates and times are text, in any of these shapes: https://sqlite.org/lang_datefunc.html
# Its functions keep only milliseconds, so the fraction goes around them.
_FULL_TIMESTAMP = (
    "(datetime(substr({0}, 1, 19) || ltrim(substr({0}, 20), '.0123456789'))"
    " || substr(printf('%.6f', '0' || substr({0}, 20, 7)), 2))"
)
_NOT_A_NUMBER = "typeof({0}) IN ('text', 'blob')"
_NOT_A_DATE = "{0} IS NOT NULL AND ({0} NOT LIKE '____-__-__%' OR date({0}) IS NULL)"


def _double(value: float) -> str:
    """SQLite can round a decimal twice, and so land on the wrong double."""
    from fractions import Fraction

    shortest = repr(value)
    if value == 0 or (1e-4 <= abs(value) < 1e15 and len(shortest) <= 16):
        # Rounding twice is harmless unless the decimal is nearly halfway between two doubles.
        error = abs(Fraction(shortest) - Fraction(value))
        if error <= Fraction(math.ulp(value)) * Fraction(49, 100):
            return shortest
    if 1e-60 <= abs(value) <= 1e60:
        return f"{value:#.17g}"
    fraction, exponent = math.frexp(value)
    steps, rest = divmod(abs(exponent - 53), 62)
    scale = " * " if exponent > 53 else " / "
    factors = [f"CAST({int(fraction * 2**53)} AS REAL)", str(2**rest), *[str(2**62)] * steps]
    return f"({scale.join(factors)})"


def _open(address: Address) -> Any:
    import sqlite3

    if address.host:
        raise ValueError("write sqlite:///relative/path or sqlite:////absolute/path")
    if address.database in ("", ":memory:"):
        return sqlite3.connect(":memory:")
    return sqlite3.connect(Path(address.database).resolve(True).as_uri() + "?mode=ro", uri=True)


def _fetch(raw: Any, query: str) -> Any:
    cursor = raw.cursor()
    cursor.row_factory = None
    return cursor.execute(query)


def _describe(raw: Any, relation: str) -> list[Record]:
    names = [each[0] for each in _fetch(raw, f"SELECT * FROM {relation} LIMIT 0").description]
    declared = {}
    if table := re.fullmatch(r"((?:\w+|(?:`[^`]*`)+)\.)?(\w+|(?:`[^`]*`)+)", relation):
        listed = _fetch(raw, f"PRAGMA {table[1] or ''}table_xinfo({table[2]})")
        declared = {name: type_name for _, name, type_name, *_ in listed}
    return [(name, declared.get(name, "")) for name in names]


def _begin(raw: Any) -> Callable[[], object] | None:
    if raw.in_transaction:
        return None
    raw.execute("BEGIN")
    return partial(raw.execute, "ROLLBACK")


SQLITE = Dialect(
    "sqlite",
    "SQLite",
    # A name in double quotes turns into a string if the column is gone:
    # https://sqlite.org/quirks.html#double_quoted_string_literals_are_accepted
    quote_name=partial(quoted, quote="`"),
    text=partial(concatenated, character="char({})"),
    double=_double,
    non_finite=lambda name: name.replace("inf", "9e999"),
    # A column named `true` would hide the keyword.
    booleans=("0", "1"),
    moments={"date": "'{0}'", "timestamp": "'{full}'", "instant": "'{full}'"},
    types={"number": "REAL", "integer": "INTEGER"},
    # https://sqlite.org/datatype3.html#collating_sequences
    equality_keys={
        "text": "{0} COLLATE BINARY",
        "date": "date({0})",
        "timestamp": _FULL_TIMESTAMP,
        "instant": _FULL_TIMESTAMP,
    },
    order_keys={
        "date": "date({0})",
        "timestamp": "replace({0}, 'T', ' ')",
        "instant": _FULL_TIMESTAMP,
    },
    as_double="CAST({0} AS REAL)",
    view=Statement("CREATE VIEW {name} AS"),
    # https://sqlite.org/gencol.html
    column=Statement(
        "ALTER TABLE {table} ADD COLUMN {name} {type} GENERATED ALWAYS AS (", ") VIRTUAL"
    ),
    row_list="(WITH list ({names}) AS (VALUES {rows}) SELECT * FROM list) AS {alias}",
    cautions={
        **dict.fromkeys(
            ("number", "integer"), "Numbers must be stored as numbers, and gaps as NULL."
        ),
        **dict.fromkeys(("date", "timestamp", "instant"), "Dates and times must be ISO 8601 text."),
    },
    # Before 3.46 the parser's stack overflows at about 13 levels, less what the query around uses.
    limits=Limits(nesting=8),
    counting=counting.SQLITE,
    driver=Driver(
        ("sqlite", "sqlite3"),
        _open,
        lambda raw: any(base.__module__ == "sqlite3" for base in type(raw).__mro__),
        _describe,
        suffixes=(".db", ".sqlite", ".sqlite3"),
        embedded=True,
        fetch=_fetch,
        begin=_begin,
        version_query="SELECT sqlite_version()",
        stand_ins={
            "boolean": ("integer", "number"),
            "date": ("text", "timestamp"),
            "timestamp": ("text", "date"),
            "instant": ("text", "timestamp"),
        },
        misfits={
            "number": _NOT_A_NUMBER,
            "integer": _NOT_A_NUMBER,
            "text": "typeof({0}) NOT IN ('text', 'null')",
            "boolean": "{0} NOT IN (0, 1)",
            "date": _NOT_A_DATE,
            "timestamp": _NOT_A_DATE,
            "instant": _NOT_A_DATE,
        },
    ),
)
