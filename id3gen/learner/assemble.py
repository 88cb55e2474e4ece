"""Turns the kept part of a grown tree into the nodes of a `Tree`."""

from collections.abc import Sequence
from math import floor, inf, log10
from typing import Any

import numpy as np

from ..tree import CategoryTest, Feature, MissingTest, Node, Test, ThresholdTest, Value
from .grow import Grown
from .measure import ClassMeasure
from .source import Floats
from .thresholds import threshold_between

# Means are cut to this many digits, which hides the order in which an engine added them up.
_MEAN_DIGITS = 12
_FALLBACK = -1


def assemble(
    grown: Grown, kept: set[int], features: Sequence[Feature], multiway: bool
) -> tuple[tuple[Node, ...], list[int]]:
    """Give the nodes in preorder, and each one's number in `grown`, or -1 for a fallback leaf."""
    children = grown.children()
    test_numbers = {node: number for number, node in enumerate(children)}
    used = [0]
    for node in used:
        if node in kept:
            used += children[node]
    answers = dict(zip(used, _answers(grown, children, used), strict=True))
    tests = _TestWriter(grown, features, kept, answers, multiway)
    gains = (grown.gains.clip(min=0) / grown.measure.rows).tolist()

    order: list[int] = []
    fields: list[dict[str, Any]] = []
    pending: list[tuple[int, int]] = [(0, -1)]
    while pending:
        node, parent = pending.pop()
        if parent >= 0:
            fields[parent]["children"] += (len(order),)
        if node == _FALLBACK:
            fields.append(_fallback(Node(**answers[order[parent]])))
        elif node in kept:
            number = test_numbers[node]
            test, branches = tests.write(number, node, list(children[node]))
            gain = float(f"{gains[number]:.12g}")
            fields.append({**answers[node], "test": test, "children": (), "gain": gain})
            pending += [(child, len(order)) for child in reversed(branches)]
        else:
            fields.append(answers[node])
        order.append(node)
    return tuple([Node(**each) for each in fields]), order


def _fallback(parent: Node) -> dict[str, Any]:
    return {"prediction": parent.prediction, "probabilities": parent.shares, "fallback": True}


def _answers(grown: Grown, children: dict[int, range], nodes: list[int]) -> list[dict[str, Any]]:
    measure, totals = grown.measure, grown.totals[nodes]
    real = totals if grown.summaries is None else _summed_up(grown.summaries, children)[nodes]
    if not isinstance(measure, ClassMeasure):
        deviations = np.sqrt(measure.impurity(totals) / measure.weighted(totals)[:, 0]).tolist()
        return [
            {
                "prediction": _tidy(total / weight, deviations[0]),
                "rows": int(rows),
                "deviation": float(f"{deviation:.6g}") if deviation > 1e-6 * deviations[0] else 0.0,
            }
            for (rows, weight, total), deviation in zip(real.tolist(), deviations, strict=True)
        ]
    classes = measure.classes
    answers: list[dict[str, Any]] = [
        {"prediction": classes[label], "rows": sum(counts), "counts": tuple(counts)}
        for label, counts in zip(
            measure.labels(totals).tolist(), real.astype(np.int64).tolist(), strict=True
        )
    ]
    if grown.summaries is not None or np.ptp(measure.class_weights):
        weighted = totals * measure.class_weights.clip(min=1e-300)
        shares = weighted / weighted.sum(axis=1, keepdims=True)
        for answer, probabilities in zip(answers, shares.tolist(), strict=True):
            answer["probabilities"] = tuple(probabilities)
    return answers


def _summed_up(leaves: Floats, children: dict[int, range]) -> Floats:
    rows = leaves.tolist()
    for node, branches in reversed(children.items()):
        rows[node] = list(map(sum, zip(*rows[branches.start : branches.stop], strict=True)))
    return np.array(rows)


def _tidy(mean: float, spread: float) -> float:
    size = min(abs(mean), 1000 * spread) or abs(mean)
    return round(mean, _MEAN_DIGITS - 1 - floor(log10(size))) + 0.0 if size else 0.0


class _TestWriter:
    def __init__(
        self,
        grown: Grown,
        features: Sequence[Feature],
        kept: set[int],
        answers: dict[int, dict[str, Any]],
        multiway: bool,
    ) -> None:
        self._tests, self._features, self._kept = grown.tests, features, kept
        self._answers, self._multiway = answers, multiway
        self._sizes = grown.measure.sizes(grown.totals).tolist()
        tests = grown.tests
        columns = tests.features, tests.below, tests.above, tests.missing
        self._rows = list(zip(*(column.tolist() for column in columns), strict=True))
        self._first_code = tests.first_code.tolist()

    def write(self, number: int, node: int, branches: list[int]) -> tuple[Test, list[int]]:
        """Give a test, and the grown node of each of its branches."""
        position, below, above, missing = self._rows[number]
        feature = self._features[position]
        sizes = self._sizes[branches[0] : branches[-1] + 1]
        largest = sizes.index(max(sizes))
        if not feature.categorical:
            if below == inf:
                return MissingTest(feature.name), branches
            threshold = threshold_between(feature, below, above)
            return ThresholdTest(
                feature.name, threshold, missing if missing >= 0 else largest
            ), branches
        span = slice(self._first_code[number], self._first_code[number + 1])
        groups: list[list[Value]] = [[] for _ in branches]
        codes, taken = self._tests.codes[span].tolist(), self._tests.code_branches[span].tolist()
        for code, branch in zip(codes, taken, strict=True):
            groups[branch].append(feature.categories[code])
        missing = missing if missing >= 0 else largest
        if self._multiway:
            unseen = self._majority_branch(node, branches)
            if unseen == len(branches):
                groups, branches = [*groups, []], [*branches, _FALLBACK]
        elif not all(groups):
            return MissingTest(feature.name), branches[:: 1 if missing else -1]
        else:
            # The named values read best first, and "anything else" last.
            unseen = 1
            if largest == 0:
                groups, branches, missing = groups[::-1], branches[::-1], 1 - missing
        return CategoryTest(feature.name, tuple(map(tuple, groups)), missing, unseen), branches

    def _majority_branch(self, node: int, branches: list[int]) -> int:
        """Find the largest leaf that gives the node's own answer, or else call for a new one."""
        wanted = self._answers[node]["prediction"]
        fitting = [
            branch
            for branch, child in enumerate(branches)
            if child not in self._kept and self._answers[child]["prediction"] == wanted
        ]
        return max(fitting, key=lambda branch: self._sizes[branches[branch]], default=len(branches))
