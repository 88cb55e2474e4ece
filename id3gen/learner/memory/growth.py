"""Keeps the rows of a growing tree sorted by node, and counts them level by level."""

from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...tables.columns import TrainingTable
from ..native import in_shares, offsets
from ..source import Bins, Counts, Flags, Floats, Ints, Scale, Tests, Values, Windows
from . import row_kernels as kernels
from .encoding import bin_codes, read_only, row_amounts

# A level with more statistics than this is counted in batches, and not kept for subtraction.
_BATCH_STATISTICS = 1 << 25
# Once they outnumber the table's values, subtraction saves less than reusing a little memory does.
_SMALL_BATCH_STATISTICS = 1 << 21
_NO_STATS = np.empty(0, np.int64)


class _Occupied(NamedTuple):
    """The occupied bins of a level, by (node, feature), with any statistics that were kept."""

    starts: Ints
    stops: Ints
    bins: NDArray[np.int32]
    stats: Ints


class MemoryGrowth:
    def __init__(self, table: TrainingTable, bins: Bins, scale: Scale) -> None:
        self._table, self._bins = table, bins
        target = table.target
        rows = len(target.values)
        self._width = len(target.feature.categories) or 3
        self._most_bins = int((bins.first[1:] - bins.first[:-1]).max())
        self._codes = bin_codes(table.columns, bins, self._most_bins)
        self._addresses = np.array(
            [0 if c.feature.categorical else c.values.ctypes.data for c in table.columns], np.int64
        )
        self._members = np.arange(0, rows << kernels.CLASS_BITS, 1 << kernels.CLASS_BITS)
        if target.feature.categorical:
            self._members |= target.values
        self._amounts = row_amounts(table, scale)
        self._places, self._spare = np.empty(rows, np.uint32), np.empty(rows, np.int64)
        # The root's parent is taken to occupy every bin.
        every_bin = np.arange(bins.first[-1], dtype=np.int32)
        self._parents = _Occupied(bins.first[None, :-1], bins.first[None, 1:], every_bin, _NO_STATS)
        self._spans = np.array([[0, rows]])
        self._jobs = np.array([[0, rows, 0, 0, -1]])
        self._parent_of = np.zeros(1, np.int64)
        self._all_spans = [self._spans]
        self._open_ids = np.zeros(1, np.int64)
        self._n_nodes = 1
        self._split_ids: list[Ints] = []
        self._pending: tuple[Tests, Flags] | None = None

    def counts(self) -> Iterator[Counts]:
        self._descend()
        parents, features = self._parents, len(self._codes)
        rows = self._spans[:, 1:] - self._spans[:, :1]
        room = np.minimum((parents.stops - parents.starts)[self._parent_of], rows) + 1
        layout = offsets(room.ravel())
        starts = layout[:-1].reshape(room.shape)
        stops = np.empty_like(starts)
        bins = np.empty(layout[-1], np.int32)
        batches = self._batches(layout[::features])
        for jobs, first, stop in batches:
            entries = slice(layout[first * features], layout[stop * features])
            stats = np.empty((entries.stop - entries.start, self._width), np.int64)
            batch = _Occupied(starts - entries.start, stops, bins[entries], stats.ravel())
            counted = int((jobs[:, 1] - jobs[:, 0]).sum())
            in_shares(partial(self._tally, jobs, batch), counted + 4 * room[first:stop].sum(axis=0))
            nodes, columns = np.divmod(np.arange(first * features, stop * features), features)
            spans = batch.starts[first:stop].ravel(), stops[first:stop].flatten()
            stops[first:stop] += entries.start
            yield Counts(nodes, columns, *spans, batch.bins, stats, self._bins.low, self._bins.high)
        self._parents = _Occupied(starts, stops, bins, _NO_STATS if batches[1:] else batch.stats)

    def skip(self) -> None:
        """Pass a level whose counts are not wanted."""
        self._descend()
        parents, features = self._parents, len(self._codes)
        starts, stops = parents.starts[self._parent_of], parents.stops[self._parent_of]
        if (stops - starts).sum() > len(self._members) * features:
            # Counting is cheaper than handing the children so many bins that they lack.
            deque(self.counts(), maxlen=0)
        else:
            self._parents = _Occupied(starts, stops, parents.bins, _NO_STATS)

    def values(self, windows: Windows) -> Values:
        self._descend()
        spans, first_bin = self._spans[windows.nodes], self._bins.first[windows.features]
        rows = spans[:, 1] - spans[:, 0]
        room = offsets(rows + 1)
        found, found_spans = np.empty(room[-1], np.uint32), np.empty_like(spans)
        first_code, last_code = windows.first_bin - first_bin, windows.last_bin - first_bin

        def find(start: int, stop: int) -> None:
            kernels.find_in_windows(
                start, stop, self._codes, self._members, spans, windows.features,
                first_code, last_code, found, found_spans, room[start],
            )  # fmt: skip

        in_shares(find, rows)
        sizes = found_spans[:, 1] - found_spans[:, 0]
        layout = offsets(sizes)
        stats = np.zeros((layout[-1], self._width), np.int64)
        result = Values(layout[:-1], np.empty_like(sizes), np.empty(layout[-1]), stats)
        addresses = self._addresses[windows.features]

        def tally(start: int, stop: int) -> None:
            most = sizes[start:stop].max()
            kernels.tally_values(
                start, stop, addresses, self._members, self._amounts, found, found_spans, *result,
                np.empty(most), np.empty(most, np.int64), np.empty(most, np.int64),
            )  # fmt: skip

        in_shares(tally, sizes * 40)
        return result

    def split(self, tests: Tests, opened: Flags) -> None:
        # Rows are moved only when they are next needed, which the last level's seldom are.
        self._pending = tests, opened

    def leaf_summaries(self) -> Floats:
        self._descend()
        spans = np.concatenate(self._all_spans)
        for split in self._split_ids:
            spans[split] = 0
        rows = spans[:, 1] - spans[:, 0]
        table, width = self._table, self._width
        if table.target.feature.categorical:
            leaves = np.argsort(spans[:, 0])
            cells = (leaves * width).repeat(rows[leaves]) + self._members % (
                1 << kernels.CLASS_BITS
            )
            return np.bincount(cells, minlength=len(spans) * width).reshape(-1, width).astype(float)
        summaries = np.tile(rows.astype(float), (3, 1))
        target = table.target.values
        if table.weights is not None:
            kernels.sum_by_span(self._members, spans, read_only(table.weights), summaries[1])
            target = target * table.weights
        kernels.sum_by_span(self._members, spans, read_only(target), summaries[2])
        return summaries.T

    def _tally(self, jobs: Ints, batch: _Occupied, start: int, stop: int) -> None:
        scratch = np.zeros(self._most_bins * self._width, np.int64)
        kernels.tally(
            start, stop, self._codes, self._bins.first, self._members, self._amounts, jobs,
            *self._parents, *batch, scratch, self._width,
        )  # fmt: skip

    def _batches(self, node_layout: Ints) -> list[tuple[Ints, int, int]]:
        """Divide the jobs, and with them the open nodes, into runs that fit in memory."""
        jobs, nodes = self._jobs, len(self._spans)
        most = min(_BATCH_STATISTICS, max(_SMALL_BATCH_STATISTICS, self._codes.size))
        if node_layout[-1] * self._width <= most:
            return [(jobs, 0, nodes)]
        stop_nodes = jobs[:, 3:].max(axis=1) + 1
        batch_of = node_layout[stop_nodes] * self._width // most
        job_bounds = [0, *(np.flatnonzero(np.diff(batch_of)) + 1).tolist(), len(jobs)]
        return [
            (jobs[start:stop], stop_nodes[start - 1] if start else 0, stop_nodes[stop - 1])
            for start, stop in pairwise(job_bounds)
        ]

    def _descend(self) -> None:
        if self._pending is None:
            return
        (tests, opened), self._pending = self._pending, None
        spans = self._spans[tests.nodes]
        children = np.zeros((len(opened), 2), np.int64)

        def move(start: int, stop: int) -> None:
            kernels.partition(
                start, stop, self._codes, self._addresses, self._bins.first, self._bins.high,
                self._members, self._amounts, spans, tests.features, tests.first_child,
                tests.below, tests.missing, tests.first_code, tests.codes, tests.code_branches,
                children, np.zeros(self._most_bins, np.int32), self._places, self._spare,
            )  # fmt: skip

        in_shares(move, 3 * (spans[:, 1] - spans[:, 0]))
        self._split_ids.append(self._open_ids[tests.nodes])
        self._all_spans.append(children)
        (open_children,) = opened.nonzero()
        self._open_ids = open_children + self._n_nodes
        self._n_nodes += len(opened)
        self._spans = children[open_children]
        jobs = np.empty((len(opened), 5), np.int64)
        self._parent_of = np.empty(len(open_children), np.int64)
        subtract = len(self._parents.stats) > 0
        n_jobs = kernels.plan_jobs(
            tests.nodes, tests.first_child, children, opened, subtract, jobs, self._parent_of
        )
        self._jobs = jobs[:n_jobs]
