"""The built-in SQL dialects. Each states only how it differs from the defaults of `Dialect`."""

import id3gen
from id3gen.sql import Dialect


@id3gen.hookimpl
def id3gen_dialects() -> list[Dialect]:
    from .bigquery import BIGQUERY
    from .clickhouse import CLICKHOUSE
    from .duckdb import DUCKDB
    from .mariadb import MARIADB
    from .mysql import MYSQL
    from .postgres import POSTGRES
    from .snowflake import SNOWFLAKE
    from .spark import SPARK
    from .sqlite import SQLITE
    from .sqlserver import SQLSERVER

    return [
        SQLITE,
        DUCKDB,
        POSTGRES,
        MYSQL,
        MARIADB,
        CLICKHOUSE,
        SPARK,
        SNOWFLAKE,
        BIGQUERY,
        SQLSERVER,
    ]
