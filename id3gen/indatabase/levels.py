"""Hands a level's counts to the learner, after checking that each scan saw the same rows."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..errors import Id3genError
from ..learner.source import Bins, Counts, Flags, Floats, Ints, Tests, Values, Windows
from .queries import rows_changed

MOST_STATISTICS = 1 << 28


class Histogram(NamedTuple):
    """Statistics for the occupied bins, by ascending `node * bins + bin`."""

    keys: Ints
    stats: Ints


class ScannedGrowth(ABC):
    """A growing tree whose rows are elsewhere, and are scanned for each question."""

    def __init__(self, bins: Bins) -> None:
        self._bins, self._n_bins = bins, len(bins.low)
        #: The last level that was counted, by position among its open nodes.
        self._level = Histogram(np.zeros(0, np.int64), np.zeros((0, 0), np.int64))
        self._last_split: tuple[Tests, Flags] | None = None

    def counts(self) -> Iterator[Counts]:
        keys, stats = self._level = self._count_level()
        expected = self._last_split[0].totals[self._last_split[1]] if self._last_split else None
        bins, n_nodes = self._bins, 1 if expected is None else len(expected)
        n_features = len(bins.ordered)
        nodes, features = np.divmod(np.arange(n_nodes * n_features), n_features)
        starts = keys.searchsorted(nodes * self._n_bins + bins.first[features])
        stops = np.append(starts[1:], len(keys))
        if (starts == stops).any():
            raise rows_changed()
        totals = np.add.reduceat(stats, starts).reshape(n_nodes, n_features, -1)
        if (totals != (totals[:, 0] if expected is None else expected)[:, None]).any():
            raise rows_changed()
        entries = (keys % self._n_bins).astype(np.int32)
        yield Counts(nodes, features, starts, stops, entries, stats, bins.low, bins.high)

    def values(self, windows: Windows) -> Values:
        values = self._count_values(windows)
        keys, stats = self._level
        first, last = (windows.nodes * self._n_bins + each for each in windows[2:])
        in_bins = _sums(stats, keys.searchsorted(first), keys.searchsorted(last, "right"))
        if (in_bins != _sums(values.stats, values.starts, values.stops)).any():
            raise rows_changed()
        return values

    def split(self, tests: Tests, opened: Flags) -> None:
        self._last_split = tests, opened

    @abstractmethod
    def _count_level(self) -> Histogram: ...

    @abstractmethod
    def _count_values(self, windows: Windows) -> Values: ...


def summed(keys: Ints, stats: Ints) -> Histogram:
    """Add up the rows of `stats` that have the same key."""
    order = keys.argsort(kind="stable")
    keys = keys[order]
    (firsts,) = np.diff(keys, prepend=-1).nonzero()
    return Histogram(keys[firsts], np.add.reduceat(stats.take(order, axis=0), firsts))


def value_entries(windows: Ints, values: Floats) -> tuple[Ints, Flags]:
    """Give the order by window and value, and in that order, where a new pair starts."""
    # Complex numbers sort by both parts at once, so runs that are already in order only merge.
    pairs = np.empty(len(values), np.complex128)
    pairs.real, pairs.imag = windows, values
    order = pairs.argsort(kind="stable")
    pairs, new = pairs[order], np.ones(len(order), np.bool_)
    new[1:] = pairs[1:] != pairs[:-1]
    return order, new


def check_size(n_entries: int, width: int) -> None:
    if n_entries * width > MOST_STATISTICS:
        raise Id3genError(
            f"One level of the tree needs over {MOST_STATISTICS:,} counts. "
            "Limit the tree with --max-depth or --min-samples-leaf."
        )


def _sums(stats: Ints, starts: Ints, stops: Ints) -> Ints:
    # The running totals may wrap around, which their differences undo.
    running = np.concatenate(
        (np.zeros_like(stats, shape=(1, stats.shape[1])), stats.cumsum(axis=0))
    )
    sums: Ints = running[stops] - running[starts]
    return sums
