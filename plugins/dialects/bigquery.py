"""BigQuery, from its documentation. The tests parse this dialect and do not run it."""

from functools import partial

from id3gen.sql import Dialect, Limits, Statement, backslashed

BIGQUERY = Dialect(
    "bigquery",
    "BigQuery",
    # https://cloud.google.com/bigquery/docs/reference/standard-sql/lexical
    quote_name=partial(backslashed, quote="`"),
    bare_names="",
    name_key=str.lower,
    refused_names={"(?s).{301}": "is over 300 characters long"},
    text=backslashed,
    backslash_in="'\"`",
    double=repr,
    non_finite="CAST('{0}' AS FLOAT64)".format,
    moments={"timestamp": "DATETIME '{0}'", "instant": "TIMESTAMP '{0}+00'"},
    types={
        "number": "FLOAT64",
        "integer": "INT64",
        "text": "STRING",
        "boolean": "BOOL",
        "timestamp": "DATETIME",
        "instant": "TIMESTAMP",
    },
    # The empty specification removes a column's collation:
    # https://cloud.google.com/bigquery/docs/reference/standard-sql/string_functions#collate
    equality_keys={"text": "COLLATE({0}, '')"},
    # https://cloud.google.com/bigquery/docs/reference/standard-sql/data-types
    nan="unordered",
    is_nan="IS_NAN({0})",
    is_not_nan="NOT IS_NAN({0})",
    as_double="CAST({0} AS FLOAT64)",
    function=Statement("CREATE OR REPLACE FUNCTION {name}({parameters}) RETURNS {type} AS (", ")"),
    row_list="(SELECT * FROM UNNEST(ARRAY<STRUCT<{typed}>>[{rows}])) AS {alias}",
    # https://cloud.google.com/bigquery/quotas
    limits=Limits(size=1_000_000, size_by_form={"view": 256_000}, parameters=256),
)
