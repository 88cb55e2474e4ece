"""Follows a growing tree, and has the engine count each level in one scan."""

from itertools import pairwise

import numpy as np
import polars as pl

from ..learner.source import Flags, Floats, Ints, Overview, Tests, Values, Windows
from .histograms import NODE, Counter
from .levels import Histogram, ScannedGrowth, summed
from .queries import ROWS, Output, rows_changed
from .routes import Fork, category_fork, route, threshold_fork


class DatabaseGrowth(ScannedGrowth):
    """Nodes are numbered from the root, level by level."""

    def __init__(self, counter: Counter, overview: Overview) -> None:
        super().__init__(counter.bins)
        self._counter, self._overview = counter, overview
        self._forks: dict[int, Fork] = {}
        self._n_nodes = 1
        self._open_ids = np.zeros(1, np.int64)

    def split(self, tests: Tests, opened: Flags) -> None:
        super().split(tests, opened)
        engine = self._counter.rows.engine
        spans = pairwise((tests.first_child + self._n_nodes).tolist())
        for number, (node, span) in enumerate(zip(self._open_ids[tests.nodes], spans, strict=True)):
            variable = self._counter.variables[tests.features[number]]
            missing, children = int(tests.missing[number]), range(*span)
            if variable.feature.categorical:
                own = slice(*tests.first_code[number : number + 2])
                pairs = zip(
                    tests.codes[own].tolist(), tests.code_branches[own].tolist(), strict=True
                )
                fork = category_fork(engine, variable, children, dict(pairs), missing)
            else:
                fork = threshold_fork(engine, variable, children, tests.below[number], missing)
            self._forks[int(node)] = fork
        self._open_ids = opened.nonzero()[0] + self._n_nodes
        self._n_nodes += len(opened)

    def leaf_summaries(self) -> Floats:
        counter = self._counter
        engine, target = counter.rows.engine, counter.target
        leaves = {node: node for node in range(self._n_nodes) if node not in self._forks}
        rows = counter.rows.adding(**{NODE: route(self._forks, leaves)})
        summaries = np.zeros((self._n_nodes, counter.width))
        by = [Output(NODE, pl.Int64)]
        if target.feature.categorical:
            by.append(Output(target.position(engine), pl.Int64))
            nodes, positions, counts = (each.to_numpy() for each in rows.select([ROWS], by))
            np.add.at(summaries, (nodes, target.position_codes[positions]), counts)
        else:
            # Engines add plainly, so a large common part would cost the sum its last digits.
            low, high = self._overview.target_range
            common = min(max(0.0, low), high)
            w = counter.weight.sql if counter.weight else engine.literal(1.0)
            amounts = (w, f"{w} * ({target.field.sql} - {engine.literal(common)})")
            outputs = [ROWS, *(Output(f"sum({sql})", pl.Float64) for sql in amounts)]
            nodes, counts, weights, sums = (each.to_numpy() for each in rows.select(outputs, by))
            summaries[nodes] = np.column_stack((counts, weights, sums + common * weights))
        if counts.sum() != self._overview.rows:
            raise rows_changed()
        return summaries

    def _count_level(self) -> Histogram:
        return self._children(*self._last_split) if self._last_split else self._counter.by_bin("0")

    def _count_values(self, windows: Windows) -> Values:
        return self._counter.by_value(self._forks, self._open_ids, windows)

    def _children(self, tests: Tests, opened: Flags) -> Histogram:
        """Count the open children. A test's largest is often its parent less the others."""
        counter, n_bins = self._counter, self._n_bins
        sizes = tests.totals.sum(axis=1) if counter.target.keys else tests.totals[:, 0]
        firsts = tests.first_child[:-1]
        test_of = np.arange(len(firsts)).repeat(np.diff(tests.first_child))
        largest = np.lexsort((-sizes * opened, test_of))[firsts]
        subtracted = opened[largest] & (np.add.reduceat(sizes * ~opened, firsts) < sizes[largest])
        counted = opened | subtracted[test_of]
        counted[largest[subtracted]] = False

        first_id = self._n_nodes - len(opened)
        results = {first_id + child: child for child in counted.nonzero()[0].tolist()}
        keys, stats = counter.by_bin(route(self._forks, results))
        places = np.where(opened, opened.cumsum() - 1, -1)
        heirs = np.where(subtracted, places[largest], -1)
        heir_of_parent = np.full(self._level.keys[-1] // n_bins + 1, -1)
        heir_of_parent[tests.nodes] = heirs
        parts = [
            self._moved(keys, stats, places),
            self._moved(keys, -stats, heirs[test_of]),
            self._moved(*self._level, heir_of_parent),
        ]
        keys, stats = summed(*(np.concatenate(each) for each in zip(*parts, strict=True)))
        if ((stats if counter.target.keys else stats[:, :1]) < 0).any():
            raise rows_changed()
        occupied = stats.any(axis=1)
        return Histogram(keys[occupied], stats[occupied])

    def _moved(self, keys: Ints, stats: Ints, new_nodes: Ints) -> Histogram:
        """Renumber the nodes, leaving out those whose new number is -1."""
        nodes, bins = np.divmod(keys, self._n_bins)
        kept = new_nodes[nodes] >= 0
        return Histogram(new_nodes[nodes[kept]] * self._n_bins + bins[kept], stats[kept])
