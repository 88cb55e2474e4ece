"""Snowflake, from its documentation. The tests parse this dialect and do not run it."""

from functools import partial

from id3gen.sql import Dialect, Limits, Statement, backslashed, quoted

SNOWFLAKE = Dialect(
    "snowflake",
    "Snowflake",
    # A plain name stays bare, and so finds a column that was created without quotes:
    # https://docs.snowflake.com/en/sql-reference/identifiers-syntax
    quote_name=lambda name: quoted(
        name.upper() if name.isascii() and name.isidentifier() else name, '"'
    ),
    refused_names={"(?s).{256}": "is over 255 characters long", r"\$\$": "holds $$"},
    # Escaping "$" keeps a value from ending a function's $$ body.
    # https://docs.snowflake.com/en/sql-reference/data-types-text
    text=partial(backslashed, also="$"),
    backslash_in="'",
    # Even with an exponent a literal can be a NUMBER.
    double=lambda value: f"'{value!r}'::FLOAT",
    non_finite="'{0}'::FLOAT".format,
    moments={"timestamp": "'{0}'::TIMESTAMP_NTZ", "instant": "'{0} +00:00'::TIMESTAMP_TZ"},
    types={"timestamp": "TIMESTAMP_NTZ", "instant": "TIMESTAMP_TZ"},
    # https://docs.snowflake.com/en/sql-reference/functions/collate
    equality_keys={"text": "COLLATE({0}, 'utf8')"},
    # https://docs.snowflake.com/en/sql-reference/data-types-numeric
    nan="largest",
    is_nan="{0}::FLOAT = 'NaN'::FLOAT",
    is_not_nan="{0}::FLOAT <> 'NaN'::FLOAT",
    function=Statement(
        "CREATE OR REPLACE FUNCTION {name}({parameters}) RETURNS {type} AS $$", "$$"
    ),
    # https://docs.snowflake.com/sql-reference/virtual-columns
    column=Statement("ALTER TABLE {table} ADD COLUMN {name} AS (", ")"),
    # https://docs.snowflake.com/en/user-guide/query-size-limits
    # Longer lists have failed: https://github.com/snowflakedb/snowflake-connector-python/issues/37
    limits=Limits(size=1_000_000, in_list=16_384),
)
