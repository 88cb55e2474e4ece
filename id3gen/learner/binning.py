"""Chooses each feature's bins from the values alone, so every source gets the same ones."""

from itertools import groupby

import numpy as np

from ..errors import Id3genError
from ..limits import MAX_COUNTS
from .native import offsets
from .source import CELLS, Bins, Cells, Extent, Floats, Grid, Source

# Within both of these every distinct value has its own bin.
SMALL_TABLE_ROWS = 30_000
_SMALL_TABLE_COUNTS = 1 << 24
_MOST_BINS = 255
# Outliers can crowd the other values into a few cells, which then get finer grids of their own.
_GRID_ROUNDS = 3
_CROWDED_SHARE = 1 / 32


def choose_bins(source: Source) -> Bins:
    features = source.features
    ordered = [i for i, feature in enumerate(features) if not feature.categorical]
    rows, classes = source.overview.rows, len(source.overview.target.categories) or 3
    if rows <= SMALL_TABLE_ROWS and rows * len(ordered) * classes <= _SMALL_TABLE_COUNTS:
        found = zip(ordered, source.distinct(ordered), strict=True)
        bounds = {i: (values, values) for i, values in found}
    else:
        bounds = {i: _merge(cells) for i, cells in _survey(source, ordered).items()}
    for i, feature in enumerate(features):
        if feature.categorical:
            codes = np.arange(len(feature.categories), dtype=np.float64)
            bounds[i] = codes, codes
    first = offsets(np.array([len(bounds[i][0]) + 1 for i in range(len(features))], np.int64))
    if first[-1] * classes > MAX_COUNTS:
        widest = features[int(np.diff(first).argmax())].name
        raise Id3genError(
            f"{first[-1]:,} values of the columns times {classes:,} classes is past the limit of "
            f"{MAX_COUNTS:,}. Group the classes, or --ignore a column such as {widest!r}."
        )
    low, high = np.full((2, first[-1]), np.nan)
    for i, (lows, highs) in bounds.items():
        span = slice(first[i], first[i + 1] - 1)
        low[span], high[span] = lows, highs
    return Bins(first, low, high, np.array([not f.categorical for f in features], np.bool_))


def grid_over(feature: int, extent: Extent, least: float = -np.inf, most: float = np.inf) -> Grid:
    # Halving keeps the width finite, and the floor keeps the density finite.
    half_width = max(extent.high / 2 - extent.low / 2, 1e-300)
    density = (CELLS - 1) / 2 / half_width if extent.high > extent.low else 1.0
    return Grid(feature, least, most, extent.low, density)


def _survey(source: Source, features: list[int]) -> dict[int, Cells]:
    extents = source.extents()
    grids = [grid_over(i, extents.get(i, Extent(0.0, 0.0))) for i in features]
    found = dict(zip(features, source.cells(grids), strict=True))
    for _ in range(_GRID_ROUNDS - 1):
        grids = [grid for i, cells in found.items() for grid in _finer(i, cells, extents.get(i))]
        if not grids:
            break
        for grid, finer in zip(grids, source.cells(grids), strict=True):
            cells = found[grid.feature]
            start = cells.low.searchsorted(grid.least)
            stop = cells.high.searchsorted(grid.most, "right")
            pairs = zip(cells, finer, strict=True)
            spliced = [np.concatenate((old[:start], new, old[stop:])) for old, new in pairs]
            found[grid.feature] = Cells(*spliced)
    return found


def _finer(feature: int, cells: Cells, extent: Extent | None) -> list[Grid]:
    """Give a grid for each run of crowded cells."""
    crowded = np.flatnonzero(
        (cells.rows > cells.rows.sum() * _CROWDED_SHARE) & (cells.low < cells.high)
    )
    if extent is None:
        return []
    grids = []
    for _, run in groupby(enumerate(crowded.tolist()), lambda pair: pair[1] - pair[0]):
        members = [cell for _, cell in run]
        least, most = float(cells.low[members[0]]), float(cells.high[members[-1]])
        finite = Extent(max(least, extent.low), min(most, extent.high))
        grids.append(grid_over(feature, finite, least, most))
    return grids


def _merge(cells: Cells) -> tuple[Floats, Floats]:
    """Join neighbouring cells into bins of about equal rows. A crowded cell counts as one bin."""
    if len(cells.rows) <= _MOST_BINS:
        return cells.low, cells.high
    rows = cells.rows
    for _ in range(3):
        rows = np.minimum(rows, max(rows.sum() // _MOST_BINS, 1))
    middles = 2 * rows.cumsum() - rows
    firsts = np.flatnonzero(np.diff(middles * _MOST_BINS // (2 * rows.sum()), prepend=-1))
    return cells.low[firsts], cells.high[np.append(firsts[1:], len(rows)) - 1]
