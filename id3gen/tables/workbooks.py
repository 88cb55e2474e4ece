"""Reads a sheet of an Excel workbook as a grid of text, so that it is typed as a CSV file is."""

from dataclasses import replace

import fastexcel
import numpy as np
import polars as pl

from ..errors import Id3genError, listed, unknown_name
from .layout import TOP_ROWS, grid_table, header_position, skipped_rows, without_rows
from .reading import Reading
from .table import Table

_MIDNIGHT = " 00:00:00"


def workbook_table(raw: bytes, source: str, reading: Reading) -> Table:
    try:
        workbook = fastexcel.read_excel(raw)
        sheet, grid = _chosen_sheet(workbook, source, reading.sheet)
    except fastexcel.FastExcelError as error:
        reason = str(error).partition("\n")[0]
        raise Id3genError(f"{source} is not a readable xlsx workbook: {reason}.") from None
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
    if reading.sheet is None and (others := [n for n in workbook.sheet_names if n != sheet]):
        choice = f"Read sheet {sheet!r}. --sheet chooses another: {listed(others)}."
        return replace(table, remarks=(choice, *table.remarks))
    return table


def _chosen_sheet(
    workbook: fastexcel.ExcelReader, source: str, wanted: str | None
) -> tuple[str, pl.DataFrame]:
    """Load the sheet that was named, or else the first visible one that has cells."""
    names = workbook.sheet_names
    if wanted is not None:
        names = [name for name in names if name.casefold() == str(wanted).casefold()]
        if not names:
            raise unknown_name("sheet", str(wanted), workbook.sheet_names)
    for name in names:
        texts = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
        if texts.width and (wanted is not None or texts.visible == "visible"):
            numbers = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="float")
            return name, pl.DataFrame(list(map(_exact, texts.to_polars(), numbers.to_polars())))
    raise Id3genError(f"{source} is empty. A table needs a header and at least one row.")


def _exact(texts: pl.Series, numbers: pl.Series) -> pl.Series:
    """Restore the digits of number cells, which fastexcel cuts to nine decimals as text."""
    rounded = (texts.cast(pl.Float64, strict=False) != numbers).fill_null(False)
    return numbers.cast(pl.String).zip_with(rounded, texts).alias(texts.name)


def _short_dates(cells: pl.Series) -> pl.Series:
    """Drop the time from a column of dates, which Excel holds as midnights."""
    timed = cells.filter(cells.str.contains(r"^\d{4}-\d\d-\d\d \d\d:"))
    return cells.str.strip_suffix(_MIDNIGHT) if timed.str.ends_with(_MIDNIGHT).all() else cells
