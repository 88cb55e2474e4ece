"""Spots rows of a CSV file or a sheet that are not data: totals and repeated headers."""

import re
from collections.abc import Iterable

import numpy as np
import polars as pl

from ..errors import Id3genError
from .columns import Column
from .table import Place, Table, shown

_TOTAL = re.compile(
    r"((grand|sub)[ -]?)?(totals?|sum)|summe|gesamt|totale|totaal|итого|合计|总计|合計|總計", re.I
)
#: In columns that repeat less than this, a word that occurs once is nothing unusual.
_ROWS_PER_CATEGORY = 4


def may_have_extra_rows(table: Table) -> bool:
    return table.header_row is not None and not table.reading.keep_rows and table.n_rows > 2


def labelled_totals(table: Table) -> tuple[int, str] | None:
    """Find a last row that calls itself a total, with a sentence about it."""
    filled = (_last_filled(cells) for cells in table.columns.values())
    row = max(filled, default=0)
    for name, cells in table.columns.items():
        if text := (cells[row] or "").strip():
            if _TOTAL.fullmatch(text.rstrip(":： ")) and (cells == cells[row]).sum() == 1:
                return row, f"{Place(table, name).at(row)}: {shown(text)} marks a totals row."
            break
    return None


def refuse_repeated_header(table: Table) -> None:
    (first, cells), *others = table.columns.items()
    repeats = cells == first
    for name, cells in others:
        if not repeats.any():
            return
        repeats &= cells.str.strip_chars() == name
    if repeats.any():
        row = repeats.arg_true()[0]
        raise not_data(table, row, f"{Place(table, first).at(row)} starts a second header row.")


def refuse_second_header(table: Table, columns: Iterable[Column]) -> None:
    """Stop where the first row has no number, and its words occur nowhere below it."""
    lone = []
    for column in columns:
        first, categories = column.values[0], column.feature.categories
        if not column.feature.categorical:
            if not np.isnan(first):
                return
        elif first < len(categories) <= table.n_rows / _ROWS_PER_CATEGORY:
            if (column.values[1:] == first).any():
                return
            lone.append((column.feature.name, categories[first]))
    if len(lone) > 1:
        name, word = lone[0]
        problem = (
            f"{shown(word)} and the words beside it occur only here, as in a second header row."
        )
        raise not_data(table, 0, f"{Place(table, name).at(0)}: {problem}")


def refuse_unlabelled_totals(table: Table, columns: Iterable[Column]) -> None:
    """Stop where the last row holds the sums of most columns of numbers."""
    numeric = [
        column
        for column in columns
        if column.feature.type in ("number", "integer")
        and not column.feature.categorical
        and np.isfinite(column.values[-1])
    ]
    sums = [column.feature.name for column in numeric if _ends_in_its_sum(column)]
    # In a short table, one column may add up by chance.
    if 2 * len(sums) > len(numeric) and (len(sums) > 1 or table.n_rows > 8):
        row = table.n_rows - 1
        where = Place(table, sums[0]).at(row)
        raise not_data(table, row, f"{where} is the sum of the cells above it, as in a totals row.")


def not_data(table: Table, row: int, problem: str) -> Id3genError:
    return Id3genError(
        f"{problem} Leave it out with --skip-row {table.row_number(row)}, "
        "or learn from it with --keep-rows."
    )


def _last_filled(cells: pl.Series) -> int:
    if cells[-1]:
        return len(cells) - 1
    filled = (cells != "").arg_true()
    return int(filled[-1]) if len(filled) else 0


def _ends_in_its_sum(column: Column) -> bool:
    above, last = column.values[:-1], column.values[-1]
    total = np.sum(above, where=np.isfinite(above))
    if not last or abs(total - last) > 1e-6 * abs(last):
        return False
    # Signed values, such as -1, 0 and 1, often add up to one of their own.
    return bool(np.count_nonzero(above) > 2 and not (above == last).any())
