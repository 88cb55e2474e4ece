"""Opens whatever holds a table. A file's format is told from its content."""

import codecs
import gzip
import re
import signal
import sys
import zlib
from dataclasses import replace
from math import inf
from os import PathLike, fsdecode
from pathlib import Path
from typing import Any

import polars as pl

from ..errors import Id3genError
from ..files import read_bytes
from .frames import frame_table, from_column
from .reading import Reading, reading_from
from .table import Table, named

_USUAL_NAMES = {
    "utf_16": "UTF-16",
    "utf_32": "UTF-32",
    "gb18030": "GBK (GB18030)",
    "big5": "Big5",
    "cp932": "Shift-JIS (CP932)",
    "cp1252": "Windows-1252",
}
_NO_TABLE = "does not look like CSV, xlsx, Parquet or JSON"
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
    text, remarks = _as_utf8(raw, source, reading.encoding)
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


def _as_utf8(raw: bytes, source: str, encoding: str | None) -> tuple[bytes, list[str]]:
    name = encoding or _detected_encoding(raw)
    try:
        known_ascii = name == "ascii" and not encoding
        text = raw if known_ascii else raw.decode(name or "utf-8").removeprefix("\ufeff").encode()
    except UnicodeError as error:
        line = raw.count(b"\n", 0, getattr(error, "start", 0)) + 1
        problem = f"is not valid {name} in line {line}" if name else _NO_TABLE
        raise Id3genError(f"{source} {problem}. Name its encoding with --encoding.") from None
    if b"\0" in text[:4]:
        raise Id3genError(f"{source} {_NO_TABLE}. Name its encoding with --encoding.")
    if not name or codecs.lookup(name).name.startswith(("ascii", "utf-8")):
        return text, []
    advice = "" if encoding else " If its text looks wrong, set --encoding."
    return text, [f"Read {source} as {_USUAL_NAMES.get(name, name)}.{advice}"]


def _detected_encoding(raw: bytes) -> str | None:
    from charset_normalizer import from_bytes

    # A table is not prose: no reading is too messy, and valid UTF-8 beats a likelier one.
    matches = from_bytes(
        raw,
        cp_isolation=["ascii", "utf_8", *_USUAL_NAMES],
        threshold=inf,
        preemptive_behaviour=False,
    )
    names = [name for match in matches for name in match.could_be_from_charset]
    return min(names, key=lambda name: name in _USUAL_NAMES, default=None)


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
