"""Opens whatever holds a table. A file's format is told from its content."""

import gzip
import re
import signal
import sys
import zlib
from dataclasses import replace
from os import PathLike, fsdecode
from pathlib import Path
from typing import Any

import polars as pl

from ..errors import Id3genError
from ..files import read_bytes
from .decoding import as_utf8
from .frames import frame_table, from_column
from .reading import Reading, reading_from
from .table import Table, named

_JSON_START = re.compile(rb'\s*(\[\s*)?\{\s*["}]')
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_FILE_OPTIONS = {
    "encoding": ("CSV", "JSON"),
    "sheet": ("xlsx",),
    "separator": ("CSV",),
    "decimal": ("CSV", "xlsx", "JSON"),
    "date_order": ("CSV", "xlsx", "JSON"),
    "first_year": ("CSV", "xlsx", "JSON"),
    "header_row": ("CSV", "xlsx"),
    "skip_rows": ("CSV", "xlsx"),
    "columns": ("in-memory",),
}


def read_table(data: object, **reading: Any) -> Table:
    """Open a path ("-" is standard input), an open file, or a table in memory.

    The result can stand for `data` in the other functions, so that a file is read only once.
    """
    if isinstance(data, Table):
        return replace(data, reading=reading_from(reading, data.reading)) if reading else data
    options = reading_from(reading)
    if isinstance(data, str | PathLike):
        if fsdecode(data) != "-":
            return _file_table(read_bytes(Path(data)), fsdecode(data), options)
        return _file_table(_standard_input(), "standard input", options)
    if hasattr(type(data), "read"):
        content = data.read()  # type: ignore[attr-defined]
        raw = content.encode() if isinstance(content, str) else content
        return _file_table(raw, str(getattr(data, "name", "the file")), options)
    if reading:
        check_options("in-memory", options)
    return frame_table(data, options)


def _standard_input() -> bytes:
    if sys.platform != "win32":
        # Polars' own handler for Ctrl-C would resume the wait for input.
        signal.siginterrupt(signal.SIGINT, True)
    return sys.stdin.buffer.read()


def _file_table(raw: bytes, source: str, reading: Reading) -> Table:
    if raw.startswith(b"\x1f\x8b"):
        try:
            raw = gzip.decompress(raw)
        except (OSError, EOFError, zlib.error) as error:
            raise Id3genError(f"{source} is a damaged gzip file: {error}.") from None
    if raw.startswith(b"PAR1") and (raw.endswith(b"PAR1") or source.endswith(".parquet")):
        check_options("Parquet", reading)
        return _parquet_table(raw, source, reading)
    if raw.startswith(_WORKBOOK_STARTS):
        from .workbooks import workbook_table

        check_options("xlsx", reading)
        return workbook_table(raw, source, reading)
    text, remarks = as_utf8(raw, source, reading.encoding)
    if not text or text.isspace():
        raise Id3genError(f"{source} is empty. A table needs a header and at least one row.")
    if _JSON_START.match(text) or re.search(r"\.(nd)?jsonl?(\.gz)?$", source.lower()):
        from .records import json_table

        check_options("JSON", reading)
        table = json_table(text, source, reading)
    else:
        from .delimited import delimited_table

        check_options("CSV", reading)
        table = delimited_table(text, source, reading)
    return replace(table, remarks=(*remarks, *table.remarks))


def _parquet_table(raw: bytes, source: str, reading: Reading) -> Table:
    try:
        frame = pl.read_parquet(raw)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        reason = str(error).partition("\n")[0]
        raise Id3genError(f"{source} is not a readable Parquet file: {reason}.") from None
    features = frame.select(pl.exclude(r"^__index_level_\d+__$"))
    columns = named(features.columns, features.get_columns())
    return Table(columns, frame.height, from_column, reading, source, written=frame.get_columns)


def check_options(kind: str, reading: Reading) -> None:
    for name, kinds in _FILE_OPTIONS.items():
        if getattr(reading, name) and kind not in kinds:
            option = name if "in-memory" in (kind, *kinds) else f"--{name.replace('_', '-')}"
            raise Id3genError(
                f"The option {option} is for {' and '.join(kinds)} tables, "
                f"and this one is {kind}. Leave it out."
            )
