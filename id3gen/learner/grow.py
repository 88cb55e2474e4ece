"""Grows a tree level by level, from any source of counts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from ..errors import Id3genError
from ..limits import MAX_DEPTH, MAX_NODES
from ..scorer import Scorer
from ..settings import Settings
from .binning import choose_bins
from .choose import Chooser
from .measure import Measure, measure_for, scale_for
from .native import offsets
from .source import Counts, Floats, Ints, Source, Tests


@dataclass(frozen=True)
class Grown:
    """A tree before pruning. Nodes are numbered from the root, level by level."""

    measure: Measure
    n_features: int
    #: By node.
    totals: Ints
    #: Test t is at node `tests.nodes[t]`, and its children are nodes `tests.first_child[t] + 1` on.
    tests: Tests
    gains: Floats
    charges: Floats
    #: By node, as in `Growth.leaf_summaries`, for leaves. None where `totals` are real rows.
    summaries: Floats | None
    #: By node, each feature's score. Kept only for a trace.
    scores: dict[int, Floats]

    @property
    def widths(self) -> Ints:
        return self.tests.first_child[1:] - self.tests.first_child[:-1]

    def parent_tests(self) -> list[int]:
        """Give the test that each test's node is a child of, or -1 for the root."""
        parents = self.tests.first_child.searchsorted(self.tests.nodes - 1, "right") - 1
        return cast(list[int], parents.tolist())

    def falls(self, by_node: Floats) -> Floats:
        """Give each test's amount less those of its children."""
        owners = np.arange(len(self.gains)).repeat(self.widths)
        return by_node[self.tests.nodes] - np.bincount(owners, by_node[1:], len(self.gains))


def grow(source: Source, settings: Settings, scorer: Scorer, *, keep_scores: bool = False) -> Grown:
    overview, bins = source.overview, choose_bins(source)
    scale = scale_for(overview)
    growth = source.growth(bins, scale)
    (counts,) = growth.counts()
    batches: Iterable[Counts] = [counts]
    root = counts.stats[counts.starts[0] : counts.stops[0]].sum(axis=0, keepdims=True)
    measure = measure_for(overview, scale, root[0], settings)
    names = tuple(feature.name for feature in source.features)
    chooser = Chooser(settings, scorer, measure, bins, names)

    depths = (settings.max_depth, settings.max_leaves and settings.max_leaves - 1)
    depth_left = min((depth for depth in depths if depth is not None), default=overview.rows)
    totals, ids, n_nodes = root, np.zeros(1, np.int64), 1
    levels, gains, charges = [], [np.zeros(0)], [np.zeros(0)]
    scores: dict[int, Floats] = {}
    if not (depth_left and chooser.can_split(root)[0]):
        ids = ids[:0]
    while len(ids):
        chosen = []
        for counts in batches:
            tests, gained, charged, scored = chooser.choose(growth, counts, totals)
            chosen.append(tests)
            gains.append(gained)
            charges.append(charged)
            if keep_scores:
                scores.update(zip(ids[counts.nodes[:: len(names)]].tolist(), scored, strict=True))
        tests = joined(chosen, root.shape[1])
        depth_left -= 1
        opened = chooser.can_split(tests.totals) & (depth_left > 0)
        growth.split(tests, opened)
        levels.append(tests._replace(nodes=ids[tests.nodes]))
        totals, ids = tests.totals[opened], opened.nonzero()[0] + n_nodes
        n_nodes += len(opened)
        if n_nodes > MAX_NODES or len(levels) > MAX_DEPTH:
            raise Id3genError(
                f"The tree grew past the limit of {MAX_NODES:,} nodes or "
                f"{MAX_DEPTH:,} levels. Set --max-depth or --min-samples-leaf."
            )
        batches = growth.counts()

    tests = joined(levels, root.shape[1])
    real = overview.target.categorical and overview.largest_weight is None
    summaries = None if real else growth.leaf_summaries()
    totals = np.concatenate((root, tests.totals))
    by_test = np.concatenate(gains), np.concatenate(charges)
    return Grown(measure, len(names), totals, tests, *by_test, summaries, scores)


def joined(parts: Sequence[Tests], width: int) -> Tests:
    if len(parts) == 1:
        return parts[0]
    ints, floats, start = np.zeros(0, np.int64), np.zeros(0), np.zeros(1, np.int64)
    none = Tests(ints, ints, start, floats, floats, ints, start, ints, ints, ints.reshape(0, width))
    fields: dict[str, Any] = {}
    for name, arrays in zip(Tests._fields, zip(none, *parts, strict=True), strict=True):
        if name.startswith("first_"):
            fields[name] = offsets(np.concatenate([each[1:] - each[:-1] for each in arrays]))
        else:
            fields[name] = np.concatenate(arrays)
    return Tests(**fields)
