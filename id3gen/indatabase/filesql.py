"""Names and opens local files, for Python and for DuckDB."""

import glob
import gzip
from io import BufferedIOBase
from pathlib import Path

import polars as pl

from ..errors import Id3genError
from .queries import Engine

_GZIP_START = b"\x1f\x8b"


def is_gzip(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == _GZIP_START


def opened(path: Path) -> BufferedIOBase:
    return gzip.GzipFile(path) if is_gzip(path) else path.open("rb")


def path_sql(engine: Engine, path: Path) -> str:
    """Name one file, which no pattern or `key=value` folder adds to."""
    return f"{engine.literal(glob.escape(str(path.absolute())))}, hive_partitioning = false"


def parquet_sql(engine: Engine, path: Path) -> str:
    sql = f"read_parquet({path_sql(engine, path)})"
    names = [column.name for column in engine.connection.columns(sql)]
    for name, read in zip(pl.scan_parquet(path, glob=False).collect_schema(), names, strict=True):
        if name != read:
            raise Id3genError(
                f"DuckDB cannot read column {name!r} of {path} by that name. "
                "Rename it, or set --count-in memory."
            )
    # pandas keeps a nameless index in such columns.
    return rf"(SELECT COLUMNS(lambda c: NOT c SIMILAR TO '__index_level_\d+__') FROM {sql})"
