"""Writes a table in the format that a file's name asks for. Text never becomes a formula."""

import gzip
import io
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from ..errors import Id3genError
from .numbers import LEADING_ZERO

_FORMULA = r"^\s*[-+=@＝＋－＠]|^[\t\r]"
#: Signed numbers in any spelling, and labels made of signs alone, of which no formula can come.
_HARMLESS = (
    r"^\s*(?:[-+][0-9.,'\s]*[0-9][.,]?(?:[eE][-+]?[0-9]+)?%?|[-+](?i:inf|infinity)|[-+/]+|[=@])\s*$"
)
_SHEET_ROWS, _SHEET_COLUMNS, _CELL_LENGTH = 1_048_576, 16_384, 32_767


def table_bytes(columns: Sequence[pl.Series], path: Path | None) -> bytes:
    """Give CSV, unless `path` ends in .tsv, .xlsx, .parquet, .json or .jsonl, or then in .gz."""
    if path and path.suffix.lower() == ".gz":
        return gzip.compress(table_bytes(columns, path.with_suffix("")), compresslevel=6, mtime=0)
    suffix = path.suffix.lower() if path else ""
    if suffix == ".xlsx":
        return _workbook(columns)
    buffer = io.BytesIO()
    if suffix == ".parquet":
        _named_frame(columns).write_parquet(buffer)
    elif suffix in (".json", ".jsonl", ".ndjson"):
        frame = _named_frame([_unbinary(column) for column in columns])
        (frame.write_json if suffix == ".json" else frame.write_ndjson)(buffer)
    else:
        separator = "\t" if suffix == ".tsv" else ","
        names = [pl.Series([column.name or None], dtype=pl.String) for column in columns]
        for part in (names, columns):
            frame = pl.DataFrame({str(at): _defused(_flat(cells)) for at, cells in enumerate(part)})
            frame.write_csv(buffer, include_header=False, separator=separator)
    return buffer.getvalue()


def _named_frame(columns: Sequence[pl.Series]) -> pl.DataFrame:
    return pl.DataFrame(
        [cells.alias(cells.name or f"Unnamed: {at}") for at, cells in enumerate(columns)]
    )


def _unbinary(cells: pl.Series) -> pl.Series:
    return cells.bin.encode("hex") if cells.dtype == pl.Binary else cells


def _flat(cells: pl.Series) -> pl.Series:
    """Turn into text whatever a cell of a sheet cannot hold."""
    if cells.dtype.is_nested() or cells.dtype == pl.Duration:
        return pl.Series(
            [None if cell is None else str(cell) for cell in cells.to_list()], dtype=pl.String
        )
    is_text = cells.dtype in (pl.Categorical, pl.Enum, pl.Null)
    return cells.cast(pl.String) if is_text else _unbinary(cells)


def _defused(cells: pl.Series) -> pl.Series:
    """Put an apostrophe before text that a spreadsheet would run."""
    if cells.dtype != pl.String or not (starts := cells.str.contains(_FORMULA)).any():
        return cells
    return ("'" + cells).zip_with((starts & ~cells.str.contains(_HARMLESS)).fill_null(False), cells)


def _workbook(columns: Sequence[pl.Series]) -> bytes:
    import xlsxwriter

    if len(columns[0]) >= _SHEET_ROWS or len(columns) > _SHEET_COLUMNS:
        raise Id3genError("The table is too large for an xlsx sheet. Write .csv or .parquet.")
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet()
        for column, cells in enumerate(columns):
            for row, cell in enumerate((cells.name, *_sheet_cells(_flat(cells)))):
                if isinstance(cell, str) and len(cell) > _CELL_LENGTH:
                    raise Id3genError(
                        f"Column {cells.name!r} has text too long for xlsx. Write .csv or .parquet."
                    )
                if cell is not None:
                    # `write` would take some texts for formulas or links.
                    (sheet.write_string if isinstance(cell, str) else sheet.write)(
                        row, column, cell
                    )
    return buffer.getvalue()


def _sheet_cells(cells: pl.Series) -> list[object]:
    """Give numbers where a sheet holds the whole column exactly, and otherwise text."""
    if cells.dtype == pl.Boolean:
        return cells.to_list()
    texts = cells.cast(pl.String)
    numbers = texts.cast(pl.Float64, strict=False)
    exact = numbers.null_count() == texts.null_count() and (numbers.abs() < 1e15).all()
    return (numbers if exact and not texts.str.contains(LEADING_ZERO).any() else texts).to_list()
