"""ClickHouse, run in process through chdb. https://clickhouse.com/docs/sql-reference/syntax"""

import json
import re
from collections.abc import Iterator, Sequence
from datetime import date
from functools import partial
from pathlib import Path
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
    backslashed,
)

# Room for probe rows beside the largest rules.
_RAISED_LIMITS = ("max_query_size", "max_ast_elements", "max_expanded_ast_elements")


def _open(address: Address) -> Any:
    from chdb import session

    if address.host:
        raise ValueError("only chdb folders can be opened. For a server, use verify --emit-sql")
    folder = str(Path(address.database).resolve(True)) if address.database else None
    raw = session.Session(folder)
    raw.query("SET " + ", ".join(f"{limit} = 10000000" for limit in _RAISED_LIMITS))
    raw.query("SET readonly = 2")
    return raw


def _fetch(raw: Any, query: str) -> Iterator[Record]:
    query += "\nSETTINGS output_format_json_quote_denormals = 1"
    result = json.loads(raw.query(query, "JSONCompact").bytes())
    readers = [
        float if "Float" in column["type"] else int if "Int" in column["type"] else None
        for column in result["meta"]
    ]
    for row in result["data"]:
        yield [
            read(value) if read and isinstance(value, str | int) else value
            for read, value in zip(readers, row, strict=True)
        ]


def _hazard(type_name: str, kind: Kind, values: Sequence[Any]) -> Hazard | None:
    # A Decimal becomes a double as its digits over a power of ten, which is exact while both are.
    # Integer features have integer literals, with which a Decimal is compared as it is.
    if kind == "number" and (decimal := re.search(r"Decimal\(\d+, (\d+)\)", type_name)):
        scale = int(decimal[1])
        if scale > 22 or any(abs(value) * 10**scale >= 2**52 for value in values):
            return Hazard(
                "ClickHouse can round to the wrong side of a threshold", "toFloat64(toString({0}))"
            )
    return None


CLICKHOUSE = Dialect(
    "clickhouse",
    "ClickHouse",
    quote_name=partial(backslashed, quote='"', as_bytes=True),
    name_key=str,
    text=partial(backslashed, as_bytes=True),
    backslash_in="'\"`",
    # A large literal is a UInt64, which shares no type with a negative one.
    integer=lambda whole: f"toInt64({whole})" if 2**32 <= whole < 2**63 else str(whole),
    non_finite=str,
    # DATE '...' starts in 1970 and TIMESTAMP '...' drops fractions:
    # https://clickhouse.com/docs/sql-reference/data-types/datetime64
    moments={
        "date": "toDate32('{0}')",
        "timestamp": "toDateTime64('{0}', 6)",
        "instant": "toDateTime64('{0}', 6, 'UTC')",
    },
    holds=lambda value: not isinstance(value, date) or 1900 <= value.year <= 2299,
    types={
        "number": "Float64",
        "integer": "Int64",
        "text": "String",
        "boolean": "Bool",
        "date": "Date32",
        "timestamp": "DateTime64(6)",
        "instant": "DateTime64(6, 'UTC')",
    },
    # IN compares bits, and adding zero turns -0.0 into 0.0.
    equality_keys={"number": "toFloat64({0}) + 0"},
    # https://clickhouse.com/docs/sql-reference/data-types/float#nan-and-inf
    nan="unordered",
    is_nan="isNaN(toFloat64({0}))",
    is_not_nan="NOT isNaN(toFloat64({0}))",
    as_double="toFloat64({0})",
    function=Statement("CREATE OR REPLACE FUNCTION {name} AS ({parameters}) ->"),
    parameter="{name}",
    column=Statement("ALTER TABLE {table} ADD COLUMN {name} {type} ALIAS (", ")"),
    row_list="(SELECT * FROM values({rows})) AS {alias} ({names})",
    # https://clickhouse.com/docs/operations/settings/settings#max_query_size
    limits=Limits(size=262_144),
    driver=Driver(
        ("clickhouse", "chdb"),
        _open,
        lambda raw: type(raw).__module__.startswith("chdb") and hasattr(raw, "query"),
        lambda raw, relation: (
            row[:2] for row in _fetch(raw, f"DESCRIBE (SELECT * FROM {relation})")
        ),
        extra="clickhouse",
        embedded=True,
        fetch=_fetch,
        kinds={r"enum\d+\(": "text", r"datetime.*'": "instant"},
        stand_ins={"boolean": ("integer",), "instant": ("timestamp",)},
        hazard=_hazard,
        readers={
            # A wide Decimal reaches its nearest double only through text.
            "number": "if(toTypeName({0}) LIKE '%Decimal%',"
            " toFloat64OrNull(toString({0})), toFloat64({0}))",
            "text": "toString({0})",
            "instant": "toUnixTimestamp64Micro(toDateTime64({0}, 6))",
        },
    ),
)
