"""SQL Server, from its documentation. The tests parse this dialect and do not run it."""

import sys

from id3gen.sql import Dialect, Limits, Statement, concatenated


def _text(text: str) -> str:
    # NCHAR takes only UTF-16 code units under most collations.
    units = "".join(each if each.isprintable() else _code_units(each) for each in text)
    return concatenated(units, "NCHAR({})", " + ", prefix="N")


def _code_units(character: str) -> str:
    high, low = divmod(ord(character) - 0x10000, 0x400)
    return character if high < 0 else chr(0xD800 + high) + chr(0xDC00 + low)


SQLSERVER = Dialect(
    "sqlserver",
    "SQL Server",
    # https://learn.microsoft.com/sql/relational-databases/databases/database-identifiers
    quote_name=lambda name: f"[{name.replace(']', ']]')}]",
    bare_names="",
    name_key=lambda name: name.lower().rstrip(" "),
    refused_names={"(?s).{129}": "is over 128 characters long"},
    # https://learn.microsoft.com/sql/t-sql/data-types/constants-transact-sql
    text=_text,
    booleans=("0", "1"),
    moments={
        "date": "CAST('{0}' AS DATE)",
        "timestamp": "CAST('{0}' AS DATETIME2)",
        "instant": "CAST('{0} +00:00' AS DATETIMEOFFSET)",
    },
    # https://learn.microsoft.com/sql/t-sql/data-types/float-and-real-transact-sql
    holds=lambda value: not (isinstance(value, float) and 0 < abs(value) < sys.float_info.min),
    types={
        "number": "FLOAT",
        "text": "NVARCHAR(MAX)",
        "boolean": "BIT",
        "timestamp": "DATETIME2",
        "instant": "DATETIMEOFFSET",
    },
    # The default collation ignores case, and "=" ignores trailing spaces under every collation:
    # https://learn.microsoft.com/sql/t-sql/language-elements/string-comparison-assignment
    equality_keys={"text": "({0} + N'|') COLLATE Latin1_General_BIN2"},
    text_terminator="|",
    as_double="CAST({0} AS FLOAT)",
    view=Statement("CREATE OR ALTER VIEW {name} AS"),
    function=Statement(
        "CREATE OR ALTER FUNCTION {name}({parameters}) RETURNS {type} AS BEGIN RETURN", "END"
    ),
    parameter_prefix="@",
    column=Statement("ALTER TABLE {table} ADD {name} AS (", ")"),
    lateral="CROSS APPLY",
    # CASE nests ten levels at most. One is left for the query around it.
    # https://learn.microsoft.com/sql/t-sql/language-elements/case-transact-sql
    limits=Limits(nesting=9, parameters=2100),
)
