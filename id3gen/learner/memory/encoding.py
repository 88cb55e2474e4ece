"""Turns typed columns into the small integers that the counting loops read."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...tables.columns import Column, TrainingTable
from ..binning import SMALL_TABLE_ROWS, grid_over
from ..native import each_in_shares
from ..source import CELLS, Bins, Extent, Floats, Ints, Scale
from .column_kernels import assign_bins


def bin_codes(columns: Sequence[Column], bins: Bins, most_bins: int) -> NDArray[Any]:
    """Give each row's bin by (feature, row), counted from the feature's first."""
    rows = len(columns[0].values)
    # Each type is compiled for anew, so small tables all share one.
    largest = most_bins - 1 if rows > SMALL_TABLE_ROWS else max(most_bins - 1, 256)
    codes = np.empty((len(columns), rows), np.min_scalar_type(largest))
    first = bins.first.tolist()
    cells = min(CELLS, rows)

    def encode(feature: int) -> None:
        column = columns[feature]
        high = bins.high[first[feature] : first[feature + 1] - 1]
        if column.feature.categorical or not len(high):
            codes[feature] = column.values if len(high) else 0
            return
        # Leaving out the last bin keeps an outlier from stretching the guide.
        low, top = float(high[0]), float(high[max(len(high) - 2, 0)])
        grid = grid_over(feature, Extent(low, top) if -np.inf < low < top else Extent(0.0, 0.0))
        density, guide = grid.density * (cells / CELLS), np.empty(cells + 1, np.int64)
        assign_bins(read_only(column.values), high, grid.origin, density, guide, codes[feature])

    # Interleaving gives each thread its share of the ordered columns, which cost the most.
    by_cost = sorted(range(len(columns)), key=lambda feature: columns[feature].feature.categorical)
    each_in_shares(encode, by_cost[::2] + by_cost[1::2], rows)
    return codes


def row_amounts(table: TrainingTable, scale: Scale) -> Ints:
    """Give what each row adds to the statistics, as `Scale` defines it."""
    target, weights = table.target, table.weights
    rows = len(target.values)
    width = int(weights is not None) if target.feature.categorical else 3
    amounts = np.empty((rows, width), np.int64)
    if amounts.shape[1]:
        scaled = scale.weight if weights is None else weights * scale.weight
        amounts[:, 0] = np.maximum(np.floor(scaled + 0.5), 1)
    if not target.feature.categorical:
        offsets = target.values - scale.origin
        weighted = offsets if weights is None else weights * offsets
        amounts[:, 1] = np.floor(weighted * scale.sum + 0.5)
        amounts[:, 2] = np.floor(weighted * offsets * scale.square + 0.5)
    return amounts


def read_only(values: Floats) -> Floats:
    """Numba compiles anew for writable arrays, so columns are always passed as read-only."""
    view = values.view()
    view.flags.writeable = False
    return view
