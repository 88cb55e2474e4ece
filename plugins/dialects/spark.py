"""Spark SQL, from 4.0 on. https://spark.apache.org/docs/latest/sql-ref-literals.html"""

from functools import partial
from typing import Any

from id3gen.sql import Address, Dialect, Driver, Limits, Statement, backslashed, quoted

from . import counting


def _open(address: Address) -> Any:
    from pyspark.sql import SparkSession

    builder = SparkSession.builder.config(map=dict(address.options))
    if address.host:
        builder = builder.master(f"spark://{address.host}:{address.port or 7077}")
    return builder.getOrCreate()


def _describe(raw: Any, relation: str) -> list[tuple[str, str]]:
    return [
        (each.name, each.metadata.get("__CHAR_VARCHAR_TYPE_STRING", each.dataType.simpleString()))
        for each in raw.sql(f"SELECT * FROM {relation}").schema
    ]


SPARK = Dialect(
    "spark",
    "Spark",
    quote_name=partial(quoted, quote="`"),
    name_key=str.lower,
    # Spark replaces ${name} everywhere before parsing; see spark.sql.variable.substitute in
    # https://spark.apache.org/docs/latest/configuration.html
    refused_names={r"\$\{": "holds a variable reference"},
    text=partial(backslashed, also="$"),
    backslash_in="'",
    non_finite="double('{0}')".format,
    moments={"timestamp": "TIMESTAMP_NTZ '{0}'", "instant": "TIMESTAMP '{0}Z'"},
    types={"text": "STRING", "timestamp": "TIMESTAMP_NTZ", "instant": "TIMESTAMP"},
    equality_keys={"text": "{0} COLLATE UTF8_BINARY"},
    # On a CHAR(n) column itself, a collation would make the padding count.
    text_collation=" COLLATE UTF8_BINARY",
    # https://spark.apache.org/docs/latest/sql-ref-datatypes.html#nan-semantics
    nan="largest",
    function=Statement(
        "CREATE OR REPLACE TEMPORARY FUNCTION {name}({parameters}) RETURNS {type} RETURN"
    ),
    # Twice as many exhaust the default heap, which can kill the session.
    limits=Limits(arms=2048),
    counting=counting.SPARK,
    driver=Driver(
        ("spark",),
        _open,
        lambda raw: type(raw).__name__ == "SparkSession",
        _describe,
        extra="spark",
        fetch=lambda raw, query: raw.sql(query).collect(),
        stream=lambda raw, query: raw.sql(query).toLocalIterator(),
        # The session is shared by the whole process, and ends with it.
        close=lambda raw: None,
        kinds={"^timestamp$": "instant"},
        stand_ins={"timestamp": ("instant",)},
        # PySpark would convert a TIMESTAMP to the client's own time zone.
        readers={"timestamp": "CAST({0} AS TIMESTAMP_NTZ)", "instant": "unix_micros({0})"},
    ),
)
