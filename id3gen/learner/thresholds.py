"""Picks a threshold that people can read and that every engine agrees on."""

from collections.abc import Iterable
from datetime import timedelta
from math import floor, inf, log10, nextafter

from ..tables.columns import EPOCH
from ..tree import Feature

_MICROSECONDS = (86_400_000_000, 3_600_000_000, 60_000_000, *(10**n for n in range(6, -1, -1)))


def threshold_between(feature: Feature, below: float, above: float) -> int | float | str:
    """Give the shortest value well inside the gap, with `below <= threshold < above`."""
    match feature.type:
        case "integer":
            return _roundest(int(below), int(above), (10**n for n in range(15, -1, -1)))
        case "date":
            return (EPOCH + timedelta(_roundest(int(below), int(above), [1]))).date().isoformat()
        case "timestamp":
            # The units are coarse enough for float64 wherever the gap is wide enough to matter.
            instant = _roundest(int(below), int(above), _MICROSECONDS)
            return (EPOCH + timedelta(microseconds=instant)).isoformat()
    number = _shortest_decimal(below, above)
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def _roundest(below: int, above: int, units: Iterable[int]) -> int:
    """Round the middle of the gap to the largest unit that keeps it in the gap's middle half."""
    for unit in units:
        if unit < 4 * max(above, -below):
            rounded = (below + above + unit - 1) // (2 * unit) * unit
            if 3 * below + above <= 4 * rounded <= below + 3 * above:
                return rounded
    return (below + above) // 2


def _shortest_decimal(below: float, above: float) -> float:
    if below == -inf or above == inf:
        # There is no middle, so the gap is taken to be as wide as the finite value is large.
        if below == -inf and above == inf:
            return 0.0
        if above == inf:
            above = min(below + 2 * max(abs(below), 1), nextafter(inf, 0))
        else:
            below = max(above - 2 * max(abs(above), 1), nextafter(-inf, 0))
    middle, leeway = below / 2 + above / 2, above / 4 - below / 4
    if leeway > 0:
        # Steps much wider than the gap fit only by luck, and rounding to a finer one finds them.
        coarsest = -floor(log10(leeway)) - 2
        for places in range(max(coarsest, -307), coarsest + 4):
            rounded = round(middle, places) + 0.0
            if abs(rounded - middle) <= leeway and below < rounded < above:
                return rounded
    return below
