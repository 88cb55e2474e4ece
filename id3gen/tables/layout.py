"""Finds the table within a grid of cells: its header, its named columns and its rows."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import polars as pl

from ..errors import Id3genError, counted, listed
from .reading import Reading
from .table import Place, Table, named
from .values import Rows, Spelled

#: How many rows at the top are looked at to find the separator and the header.
TOP_ROWS = 100
_NUMBER = re.compile(r"[-+]?[\d.,]+")
_NO_NAME = re.compile(r"(Unnamed: \d+)?")


def header_position(top: Sequence[Sequence[str]], source: str, reading: Reading) -> int:
    """Find the row of names, below any title, notes or names of groups of columns."""
    if reading.header_row:
        if reading.header_row > len(top) or not "".join(top[reading.header_row - 1]).strip():
            raise Id3genError(f"Row {reading.header_row} of {source} is empty. Check --header-row.")
        return reading.header_row - 1
    width = next((len(row) for row in reversed(top) if row), 0)
    filled = {
        position: columns
        for position, row in enumerate(top)
        if position + 1 not in reading.skip_rows
        and not _is_comment(row, width)
        and (columns := {column for column, cell in enumerate(row) if cell.strip()})
    }
    if not filled:
        raise Id3genError(f"{source} has no header in its first {TOP_ROWS} rows. Is it empty?")
    uses = Counter(column for columns in filled.values() for column in columns)
    used = sorted(column for column, n in uses.items() if n > 1) or sorted(uses)
    wide = [at for at, columns in filled.items() if 2 * len(columns) > len(used)]
    # A header reaches the last column. Its first may be an index, which has no name.
    spanning = [
        at
        for at, columns in filled.items()
        if used[-1] in columns and (at in wide or columns.issuperset(used[1:]))
    ]
    if not spanning:
        return min(wide or filled)
    if _has_number(top[spanning[0]]):
        return min([spanning[0], *wide])
    if spanning[0] > min(filled) and spanning[0] + 1 not in filled and len(spanning) > 2:
        # Under a title, a note such as "Source,ERP" is set off from the table by a blank row.
        following = spanning[1]
        if not _has_number(top[following]) and _has_number(top[following + 1]):
            return following
    return spanning[0]


def _has_number(row: Sequence[str]) -> bool:
    return any(_NUMBER.fullmatch(cell.strip()) for cell in row)


def _is_comment(row: Sequence[str], width: int) -> bool:
    return len(row) != width and "".join(row[:1]).startswith("# ")


def skipped_rows(reading: Reading, last_row: int, source: str) -> set[int]:
    """The numbers of the rows that the user asked to leave out."""
    numbers = {row if row > 0 else last_row + 1 + row for row in reading.skip_rows}
    if any(not 0 < number <= last_row for number in numbers):
        raise Id3genError(f"--skip-row is out of range: {source} has {counted(last_row, 'row')}.")
    return numbers


def grid_table(
    top: Sequence[Sequence[str]],
    header: int,
    body: Sequence[pl.Series],
    row_numbers: Rows,
    source: str,
    reading: Reading,
    separator: str | None = None,
) -> Table:
    """Name the columns of `body` after row `header` of `top`."""
    names = [cell.strip() for cell in top[header]]
    names += [""] * (len(body) - len(names))
    remarks = []
    if above := [" ".join(row).strip() for row in top[:header] if "".join(row).strip()]:
        titles = listed((title[:40] for title in above), 2)
        remarks.append(f"Took the names from row {header + 1}, and left out the title {titles}.")
    written = []
    for number, (name, cells) in enumerate(zip(names, body, strict=False), 1):
        if not _NO_NAME.fullmatch(name):
            written.append(cells.alias(name))
        elif (cells.str.strip_chars() != "").any():
            written.append(cells.alias(name))
            kind = "an index with no name" if number == 1 else "which has no name"
            remarks.append(f"Column {number}, {kind}, is not used.")
    kept = [cells for cells in written if not _NO_NAME.fullmatch(cells.name)]
    advice = f" in row {header + 1}, or name the row that holds the header with --header-row"
    return Table(
        named((cells.name for cells in kept), kept, advice),
        len(row_numbers),
        _spelled,
        reading,
        source,
        row_numbers,
        lambda: written,
        header + 1,
        separator,
        typed=False,
        remarks=tuple(remarks),
    )


def without_rows(
    frame: pl.DataFrame, numbers: Rows, unwanted: set[int]
) -> tuple[pl.DataFrame, Rows]:
    if not unwanted:
        return frame, numbers
    keep = ~np.isin(numbers, list(unwanted))
    return frame.filter(keep), numbers[keep]


def _spelled(cells: pl.Series, place: Place) -> Spelled:
    return Spelled(cells)
