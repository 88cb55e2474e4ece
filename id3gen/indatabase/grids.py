"""Puts an ordered feature's values in the cells of grids, and from there in bins."""

from collections.abc import Sequence
from math import ulp
from typing import NamedTuple

import numpy as np
import polars as pl

from ..learner.source import CELLS, Cells, Floats, Grid, Ints
from .queries import NUMBER, ROWS, SLOT, Engine, Item, Output, Rows, rows_changed
from .routes import search

# Fewer bins than this are found sooner by comparing than through a list.
_BINS_WORTH_A_LIST = 9
_BITS_OF_INFINITY = 0x7FF << 52


class Axis(NamedTuple):
    """A feature's SQL, and its smallest and largest value, which may be infinite."""

    sql: str
    low: float
    high: float


def count_cells(rows: Rows, grids: Sequence[tuple[Grid, Axis]]) -> list[Cells]:
    """Count any number of grids in one scan."""
    engine = rows.engine
    # A feature's grids share an item where they do not overlap.
    runs: list[list[tuple[Grid, str]]] = []
    values = []
    for number, (grid, axis) in enumerate(grids):
        last = runs[-1][-1][0] if runs else None
        if last is None or last.feature != grid.feature or last.most >= grid.least:
            runs.append([])
            values.append(axis.sql)
        runs[-1].append((grid, f"{number * CELLS} + {_cell(engine, grid, axis)}"))
    items = [Item(_by_grid(engine, x, run), x) for x, run in zip(values, runs, strict=True)]
    extremes = [Output(f"{name}({NUMBER})", pl.Float64) for name in ("min", "max")]
    columns = rows.spread(items).select([*extremes, ROWS], by=[Output(SLOT, pl.Int64)])
    frame = pl.DataFrame(columns).drop_nulls()
    slots, low, high, counts = (each.to_numpy() for each in frame.sort(frame.columns[0]))
    if (high[:-1] >= low[1:])[slots[:-1] // CELLS == slots[1:] // CELLS].any():
        raise rows_changed()
    bounds = slots.searchsorted(np.arange(len(grids) + 1) * CELLS)
    spans = map(slice, bounds, bounds[1:])
    return [Cells(low[span] + 0.0, high[span] + 0.0, counts[span].copy()) for span in spans]


def bin_sql(
    engine: Engine, axis: Axis, highs: Floats, counted: Sequence[tuple[Grid, Cells]]
) -> str:
    """Give the position of a value's bin, from the grids that the bins were made of.

    Each bin is a run of cells, so a list by cell takes the place of a search.
    """

    def searched(first: int, last: int) -> str:
        tops = [engine.literal(high) for high in highs[first : last + 1].tolist()]
        return search(axis.sql, tops, range(first, last + 1))

    if not engine.counting.element:
        return searched(0, len(highs) - 1)
    choices = []
    for grid, cells in reversed(counted):
        bins = highs.searchsorted(cells.low)
        if bins[-1] - bins[0] + 1 < _BINS_WORTH_A_LIST:
            choices.append((grid, searched(bins[0], highs.searchsorted(cells.high[-1]))))
            continue
        by_cell = np.zeros(CELLS, np.int64)
        by_cell[cells_of(grid, cells.low)] = bins
        listed = ",".join(map(str, by_cell.tolist()))
        choices.append(
            (grid, engine.counting.element.format(_cell(engine, grid, axis), list=listed))
        )
    return _by_grid(engine, axis.sql, choices)


def _by_grid(engine: Engine, x: str, choices: Sequence[tuple[Grid, str]]) -> str:
    """Give the SQL that goes with the first grid to cover a value."""
    arms: list[str] = []
    for grid, sql in choices:
        bounds = [f"{x} >= {engine.literal(grid.least)}"] if grid.least > -np.inf else []
        bounds += [f"{x} <= {engine.literal(grid.most)}"] if grid.most < np.inf else []
        if not bounds:
            return f"CASE {' '.join(arms)} ELSE {sql} END" if arms else sql
        arms.append(f"WHEN {' AND '.join(bounds)} THEN {sql}")
    return f"CASE {' '.join(arms)} END"


def _cell(engine: Engine, grid: Grid, axis: Axis) -> str:
    """Clip by comparing the value itself, since some engines refuse to overflow or underflow."""
    x = axis.sql
    arms: list[str] = []
    first, last = _scaled(grid, np.array([max(grid.least, axis.low), min(grid.most, axis.high)]))
    if first < 0 or ulp(grid.origin) * grid.density == 0:
        arms.append(f"WHEN {x} < {engine.literal(_least_in(grid, 1))} THEN 0")
    if last >= CELLS:
        arms.append(f"WHEN {x} >= {engine.literal(_least_in(grid, CELLS - 1))} THEN {CELLS - 1}")
    scaled = f"(({x} - {engine.literal(grid.origin)}) * {engine.literal(grid.density)})"
    cell = engine.counting.floor.format(scaled)
    return f"CASE {' '.join(arms)} ELSE {cell} END" if arms else cell


def _least_in(grid: Grid, cell: int) -> float:
    """Find the least double that is in a cell or above it, by halving the range of their bits."""

    def double(rank: int) -> Floats:
        return np.copysign(np.array([abs(rank)]).view(np.float64), rank)

    below, within = -_BITS_OF_INFINITY, _BITS_OF_INFINITY
    while within - below > 1:
        middle = (below + within) // 2
        below, within = (
            (below, middle) if _scaled(grid, double(middle)) >= cell else (middle, within)
        )
    return float(double(within)[0])


def _scaled(grid: Grid, values: Floats) -> Floats:
    with np.errstate(over="ignore"):
        return (values - grid.origin) * grid.density


def cells_of(grid: Grid, values: Floats) -> Ints:
    return _scaled(grid, values).clip(0, CELLS - 1).astype(np.int64)
