"""Follows a growing tree over the blocks.

A task may run on any worker, so none keeps anything: each sends its rows down from the root.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from ...learner.memory import MemoryGrowth, MemorySource
from ...learner.native import offsets
from ...learner.source import Bins, Flags, Floats, Ints, Scale, Tests, Values, Windows
from ..levels import Histogram, ScannedGrowth, check_size, summed, value_entries
from .blocks import Result
from .tables import BlockTables

_Splits = list[tuple[Tests, Flags]]


class _Found(NamedTuple):
    """Statistics by window and value."""

    windows: Ints
    values: Floats
    stats: Ints


class BlockGrowth(ScannedGrowth):
    def __init__(self, tables: BlockTables, bins: Bins, scale: Scale) -> None:
        super().__init__(bins)
        self._tables, self._scale = tables, scale
        self._splits: _Splits = []

    def split(self, tests: Tests, opened: Flags) -> None:
        super().split(tests, opened)
        # A lost block is read again. If it then has new gaps, they must still have a branch.
        self._splits.append((tests._replace(missing=tests.missing.clip(min=0)), opened))

    def leaf_summaries(self) -> Floats:
        return self._scan(MemoryGrowth.leaf_summaries, np.add)

    def _count_level(self) -> Histogram:
        return self._scan(_histogram, _merged_histograms)

    def _count_values(self, windows: Windows) -> Values:
        found = self._scan(partial(_values, windows), _merged_values)
        bounds = found.windows.searchsorted(np.arange(len(windows.nodes) + 1))
        return Values(bounds[:-1].copy(), bounds[1:].copy(), found.values, found.stats)

    def _scan(
        self, work: Callable[[MemoryGrowth], Result], merge: Callable[[Result, Result], Result]
    ) -> Result:
        at_level = partial(_at_level, work, self._bins, self._scale, self._splits)
        return self._tables.total(at_level, merge)


def _at_level(
    work: Callable[[MemoryGrowth], Result],
    bins: Bins,
    scale: Scale,
    splits: _Splits,
    source: MemorySource,
) -> Result:
    growth = source.growth(bins, scale)
    for tests, opened in splits:
        growth.skip()
        growth.split(tests, opened)
    return work(growth)


def _histogram(growth: MemoryGrowth) -> Histogram:
    keys, stats = [], []
    for counts in growth.counts():
        segments, entries = _entries(counts.starts, counts.stops)
        keys.append(counts.nodes[segments] * len(counts.low) + counts.bins[entries])
        stats.append(counts.stats.take(entries, axis=0))
    return Histogram(np.concatenate(keys), np.concatenate(stats))


def _merged_histograms(first: Histogram, second: Histogram) -> Histogram:
    merged = summed(*map(np.concatenate, zip(first, second, strict=True)))
    check_size(*merged.stats.shape)
    return merged


def _values(windows: Windows, growth: MemoryGrowth) -> _Found:
    found = growth.values(windows)
    owners, entries = _entries(found.starts, found.stops)
    return _Found(owners, found.values[entries], found.stats.take(entries, axis=0))


def _merged_values(first: _Found, second: _Found) -> _Found:
    windows, values, stats = _Found._make(map(np.concatenate, zip(first, second, strict=True)))
    order, new = value_entries(windows, values)
    (starts,) = new.nonzero()
    firsts = order[starts]
    return _Found(windows[firsts], values[firsts], np.add.reduceat(stats[order], starts))


def _entries(starts: Ints, stops: Ints) -> tuple[Ints, Ints]:
    """List the positions in some runs, with the run that each is in."""
    sizes = stops - starts
    runs = np.arange(len(sizes)).repeat(sizes)
    return runs, np.arange(len(runs)) + (starts - offsets(sizes)[:-1])[runs]
