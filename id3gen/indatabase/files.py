"""Opens a Parquet or CSV file that is too large for memory, through DuckDB."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Literal

import polars as pl

from ..database import DriverMissing
from ..errors import Id3genError
from ..registry import Registry
from ..tables.reading import Reading
from ..tables.sources import check_options
from .filesql import is_gzip, opened, parquet_sql
from .largecsv import LargeCsv
from .opened import EngineRows
from .relation import Relation, open_engine
from .sizes import SAMPLE_ROWS, bytes_per_row, fits_in_memory, memory_size

Format = Literal["Parquet", "CSV"]
#: Reading CSV takes about as much memory as reading a frame this many times its size.
_CSV_RATIO = 2.5
_GZIP_RATIO = 4
_NOT_CSV = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{", b"[")
_ENGINE_BYTES_PER_CORE = 256 << 20


@contextmanager
def open_large_file(
    path: Path, registry: Registry, reading: Reading, count_in: str
) -> Iterator[EngineRows | None]:
    """Give None for a file that the in-memory reader should take."""
    kind = _format(path)
    if kind is None or (count_in == "auto" and _fits(path, kind)):
        yield None
        return
    check_options(kind, reading)
    with ExitStack() as stack:
        try:
            engine, folder = stack.enter_context(open_engine("duckdb://", registry))
        except DriverMissing as error:
            raise Id3genError(
                f"DuckDB counts the rows of {path}, unless you set --count-in memory. {error}"
            ) from None
        # It would otherwise fill most of the machine's memory with a cache of the file.
        limit = min(max(os.cpu_count() or 1, 4) * _ENGINE_BYTES_PER_CORE, memory_size() // 2)
        engine.connection.rows(f"SET memory_limit = '{max(limit, _ENGINE_BYTES_PER_CORE)}B'")
        if kind == "CSV":
            yield LargeCsv(engine, folder, path, reading, count_in)
        else:
            yield Relation(engine, parquet_sql(engine, path), reading, count_in, str(path))


def _format(path: Path) -> Format | None:
    """Tell which of the two formats a file has, if either."""
    with suppress(OSError, EOFError), opened(path) as file:
        start = file.read(4)
        if start == b"PAR1":
            return None if is_gzip(path) else "Parquet"
        return None if start.startswith(_NOT_CSV) else "CSV"
    return None


def _fits(path: Path, kind: Format) -> bool:
    if kind == "CSV":
        size = path.stat().st_size * (_GZIP_RATIO if is_gzip(path) else 1)
        return fits_in_memory(size * _CSV_RATIO)
    try:
        table = pl.scan_parquet(path, glob=False)
        sample = table.head(SAMPLE_ROWS).collect().get_columns()
        return fits_in_memory(table.select(pl.len()).collect().item() * bytes_per_row(sample))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        # The reader will say what is wrong with it.
        return True
