"""Reads a sheet of an Excel workbook as a grid of text, so that it is typed as a CSV file is."""

from dataclasses import replace

import fastexcel
import numpy as np
import polars as pl

from ..errors import Id3genError, listed, unknown_name
from .layout import TOP_ROWS, grid_table, header_position, skipped_rows, without_rows
from .reading import Reading
from .table import Table

#: fastexcel gives a column one type, so it takes three views to tell what each cell holds.
_VIEWS: tuple[fastexcel.DType, ...] = ("string", "float", "boolean")
_MIDNIGHT = " 00:00:00"


def workbook_table(raw: bytes, source: str, reading: Reading) -> Table:
    try:
        workbook = fastexcel.read_excel(raw)
        sheet = _chosen_sheet(workbook, reading.sheet)
        texts, floats, booleans = (_load(workbook, sheet, kind) for kind in _VIEWS)
    except fastexcel.FastExcelError as error:
        reason = str(error).partition("\n")[0]
        raise Id3genError(f"{source} is not a readable xlsx workbook: {reason}.") from None
    if texts.is_empty():
        raise Id3genError(f"Sheet {sheet!r} of {source} is empty.")
    grid = pl.DataFrame(list(map(_exact, texts, floats)))
    rows = grid.head(TOP_ROWS + (reading.header_row or 0)).rows()
    top = [[cell or "" for cell in row] for row in rows]
    header = header_position(top, source, reading)
    numbers = np.arange(1, grid.height + 1)
    filled = grid.select(pl.any_horizontal(pl.all().str.strip_chars() != "").fill_null(False))
    used = filled.to_series().to_numpy()
    unwanted = {*range(header + 2), *skipped_rows(reading, int(numbers[used][-1]), source)}
    if grid.width > 1:
        unwanted.update(numbers[~used].tolist())
    grid, numbers = without_rows(grid, numbers, unwanted)
    table = grid_table(top, header, list(map(_short_dates, grid)), numbers, source, reading)
    below = zip(top[header], texts[header + 1 :], booleans[header + 1 :], strict=True)
    native = frozenset(name.strip() for name, *cells in below if _only_number_cells(*cells))
    table = replace(table, number_cells=native)
    if reading.sheet is None and (others := [n for n in workbook.sheet_names if n != sheet]):
        choice = f"Read sheet {sheet!r}. --sheet chooses another: {listed(others)}."
        return replace(table, remarks=(choice, *table.remarks))
    return table


def _chosen_sheet(workbook: fastexcel.ExcelReader, wanted: str | None) -> str:
    """Give the sheet that was named, or else the first visible one that looks like a table."""
    if wanted is not None:
        names = [name for name in workbook.sheet_names if name.casefold() == str(wanted).casefold()]
        if not names:
            raise unknown_name("sheet", str(wanted), workbook.sheet_names)
        return names[0]
    filled = []
    for name in workbook.sheet_names:
        sheet = workbook.load_sheet(name, header_row=None, dtypes="string")
        if sheet.width and sheet.visible == "visible":
            if sheet.width > 1 and sheet.height > 1:
                return name
            filled.append(name)
    return (filled or workbook.sheet_names)[0]


def _load(workbook: fastexcel.ExcelReader, sheet: str, kind: fastexcel.DType) -> pl.DataFrame:
    return workbook.load_sheet(sheet, header_row=None, skip_rows=0, dtypes=kind).to_polars()


def _only_number_cells(texts: pl.Series, as_booleans: pl.Series) -> bool:
    """Tell whether no text cell below the header spells a number. Only text has no truth value."""
    return not texts.filter(as_booleans.is_null()).str.contains(r"[0-9][.,][0-9]").any()


def _exact(texts: pl.Series, numbers: pl.Series) -> pl.Series:
    """Restore the digits of number cells, which fastexcel cuts to nine decimals as text."""
    rounded = (texts.cast(pl.Float64, strict=False) != numbers).fill_null(False)
    return numbers.cast(pl.String).zip_with(rounded, texts).alias(texts.name)


def _short_dates(cells: pl.Series) -> pl.Series:
    """Drop the time from a column of dates, which Excel holds as midnights."""
    timed = cells.filter(cells.str.contains(r"^\d{4}-\d\d-\d\d \d\d:"))
    return cells.str.strip_suffix(_MIDNIGHT) if timed.str.ends_with(_MIDNIGHT).all() else cells
