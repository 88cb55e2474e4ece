"""Compiled loops over one whole column."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..native import kernel
from ..source import CELLS, Floats, Ints


@kernel
def fill_cells(
    values: Floats,
    least: float,
    most: float,
    origin: float,
    density: float,
    bounds: Floats,
    rows: Ints,
) -> None:
    """Count a grid's cells, and widen each one's (low, high) in `bounds` to hold its values."""
    for value in values:
        if least <= value <= most:
            cell = np.uint64(min(max((value - origin) * density, 0.0), CELLS - 1.0))
            rows[cell] += 1
            if value < bounds[cell, 0]:
                bounds[cell, 0] = value
            if value > bounds[cell, 1]:
                bounds[cell, 1] = value


@kernel
def assign_bins(
    values: Floats, high: Floats, origin: float, density: float, guide: Ints, codes: NDArray[Any]
) -> None:
    """Give each value the first bin whose `high` is not below it, and NaN the missing bin."""
    # A grid's cells narrow the search, usually to one bin. `guide` holds each cell's first bin.
    last_cell = len(guide) - 2
    cell = 0
    for position in range(len(high)):
        top = int(min(max((high[position] - origin) * density, 0.0), float(last_cell)))
        while cell <= top:
            guide[cell] = position
            cell += 1
    for rest in range(cell, last_cell + 2):
        guide[rest] = len(high) - 1
    for row in range(len(values)):
        value = values[row]
        if value != value:
            codes[row] = len(high)
            continue
        cell = int(min(max((value - origin) * density, 0.0), float(last_cell)))
        first, last = np.uint64(guide[np.uint64(cell)]), np.uint64(guide[np.uint64(cell + 1)])
        while last - first > np.uint64(1):
            middle = (first + last) >> np.uint64(1)
            below = high[middle] < value
            first, last = (middle, last) if below else (first, middle)
        codes[row] = first + np.uint64(high[first] < value)
