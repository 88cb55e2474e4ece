"""Turns the kept part of a grown tree into the nodes of a `Tree`."""

from collections.abc import Sequence
from itertools import chain
from math import inf

import numpy as np
from msgspec.structs import replace

from ..garbage import collector_paused
from ..tree import CategoryTest, Feature, MissingTest, Node, Test, ThresholdTest, Value
from .answers import answers, significant
from .grow import Grown
from .native import offsets
from .thresholds import threshold_between

_FALLBACK = -1


@collector_paused()
def assemble(
    grown: Grown, kept: list[int], features: Sequence[Feature], multiway: bool
) -> tuple[tuple[Node, ...], list[int]]:
    """Give the nodes in preorder, and each one's number in `grown`, or -1 for a fallback leaf."""
    is_kept = np.zeros(len(grown.gains), np.bool_)
    is_kept[kept] = True
    used = np.append(0, is_kept.repeat(grown.widths).nonzero()[0] + 1)
    leaves = dict(zip(used.tolist(), answers(grown, used), strict=True))
    tests = _TestWriter(grown, kept, features, leaves).write_all(multiway)
    gains = significant(grown.gains[kept].clip(min=0) / grown.measure.rows, 10).tolist()
    gain_of = dict(zip(tests, gains, strict=True))

    origins: list[int] = []
    parents: list[int] = []
    children: dict[int, list[int]] = {-1: []}
    pending = [(0, -1)]
    while pending:
        origin, parent = pending.pop()
        position = len(origins)
        children[parent].append(position)
        origins.append(origin)
        parents.append(parent)
        if origin in tests:
            children[position] = []
            pending += [(child, position) for child in reversed(tests[origin][1])]

    nodes: list[Node] = []
    for position, origin in enumerate(origins):
        if origin in tests:
            test, below = tests[origin][0], tuple(children[position])
            nodes.append(replace(leaves[origin], test=test, children=below, gain=gain_of[origin]))
        elif origin == _FALLBACK:
            above = nodes[parents[position]]
            nodes.append(Node(above.prediction, probabilities=above.shares, fallback=True))
        else:
            nodes.append(leaves[origin])
    return tuple(nodes), origins


class _TestWriter:
    def __init__(
        self, grown: Grown, kept: list[int], features: Sequence[Feature], leaves: dict[int, Node]
    ) -> None:
        self._tests, self._kept, self._features, self._leaves = grown.tests, kept, features, leaves
        self._sizes = grown.measure.sizes(grown.totals).tolist()
        self._tested = set(grown.tests.nodes[kept].tolist())

    def write_all(self, multiway: bool) -> dict[int, tuple[Test, Sequence[int]]]:
        """Give each tested node's test, and the grown node of each of its branches."""
        tests, group_of = self._tests, self._groups()
        columns = (
            tests.nodes, tests.features, tests.first_child + 1, tests.first_child[1:] + 1,
            tests.below, tests.above, tests.missing,
        )  # fmt: skip
        written: dict[int, tuple[Test, Sequence[int]]] = {}
        for row in zip(*(column[self._kept].tolist() for column in columns), strict=True):
            node, position, first, stop, below, above, missing = row
            feature, branches = self._features[position], range(first, stop)
            sizes = self._sizes[first:stop]
            largest = sizes.index(max(sizes))
            missing = missing if missing >= 0 else largest
            if feature.categorical:
                groups = tuple([group_of.get(child, ()) for child in branches])
                written[node] = (
                    self._multiway(node, feature, groups, missing, branches)
                    if multiway
                    else _two_sets(feature, groups, missing, largest, branches)
                )
            elif below == inf:
                written[node] = MissingTest(feature.name), branches
            else:
                threshold = threshold_between(feature, below, above)
                written[node] = ThresholdTest(feature.name, threshold, missing), branches
        return written

    def _groups(self) -> dict[int, tuple[Value, ...]]:
        """Give the categories of each child of a kept test, by its node."""
        tests, kept = self._tests, np.zeros(len(self._tests.nodes), np.bool_)
        kept[self._kept] = True
        owners = np.arange(len(kept)).repeat(np.diff(tests.first_code))
        children = tests.first_child[owners] + tests.code_branches + 1
        order = children.argsort(kind="stable")[kept[owners]]
        categories = [feature.categories for feature in self._features]
        firsts = offsets(np.array(list(map(len, categories)), np.int64))
        every = np.fromiter(chain.from_iterable(categories), object, firsts[-1])
        values = every[(firsts[tests.features][owners] + tests.codes)[order]].tolist()
        (starts,) = np.diff(children[order], prepend=0).nonzero()
        spans = map(slice, starts.tolist(), [*starts[1:].tolist(), len(values)])
        groups = (tuple(values[span]) for span in spans)
        return dict(zip(children[order[starts]].tolist(), groups, strict=False))

    def _multiway(
        self,
        node: int,
        feature: Feature,
        groups: tuple[tuple[Value, ...], ...],
        missing: int,
        branches: range,
    ) -> tuple[Test, Sequence[int]]:
        """Send unseen values to the largest leaf with the node's own answer, or to a new one."""
        wanted = self._leaves[node].prediction
        fitting = [
            child
            for child in branches
            if child not in self._tested and self._leaves[child].prediction == wanted
        ]
        if fitting:
            unseen = branches.index(max(fitting, key=self._sizes.__getitem__))
            return CategoryTest(feature.name, groups, missing, unseen), branches
        test = CategoryTest(feature.name, (*groups, ()), missing, len(groups))
        return test, [*branches, _FALLBACK]


def _two_sets(
    feature: Feature,
    groups: tuple[tuple[Value, ...], ...],
    missing: int,
    largest: int,
    branches: range,
) -> tuple[Test, Sequence[int]]:
    """Put last the branch for anything else, which is the larger one."""
    if not all(groups):
        return MissingTest(feature.name), branches if missing else branches[::-1]
    if largest:
        return CategoryTest(feature.name, groups, missing, 1), branches
    return CategoryTest(feature.name, groups[::-1], 1 - missing, 1), branches[::-1]
