"""What each node of a grown tree would say as a leaf."""

import numpy as np

from ..tree import Node
from .grow import Grown
from .measure import ClassMeasure
from .source import Floats, Ints

# Means are cut to this many digits, which hides the order in which an engine added them up.
_MEAN_DIGITS = 12


def answers(grown: Grown, nodes: Ints) -> list[Node]:
    """Describe these nodes, of which the first is the root, as leaves."""
    measure, totals = grown.measure, grown.totals[nodes]
    real = totals if grown.summaries is None else _summed_up(grown, grown.summaries)[nodes]
    if not isinstance(measure, ClassMeasure):
        deviations = np.sqrt(measure.impurity(totals) / measure.weighted(totals)[:, 0])
        deviations[deviations < 1e-6 * deviations[0]] = 0
        means = real[:, 2] / real[:, 1]
        # A target far from zero needs more digits to show its differences.
        sizes = np.minimum(abs(means), 1000 * deviations[0] or np.inf)
        places = _MEAN_DIGITS - _whole_digits(sizes)
        columns = means, places, real[:, 0].astype(np.int64), significant(deviations, 6)
        return [
            Node(round(mean, place) + 0.0, rows, deviation=deviation)
            for mean, place, rows, deviation in zip(*(c.tolist() for c in columns), strict=True)
        ]
    labels = [measure.classes[label] for label in measure.labels(totals).tolist()]
    counts = real.astype(np.int64)
    fields = [labels, counts.sum(axis=1).tolist(), map(tuple, counts.tolist())]
    if grown.summaries is not None or measure.class_weights.min() < measure.class_weights.max():
        weighted = totals * measure.class_weights.clip(min=1e-300)
        fields.append(map(tuple, (weighted / weighted.sum(axis=1, keepdims=True)).tolist()))
    return list(map(Node, *fields))


def significant(values: Floats, digits: int) -> Floats:
    """Round figures that are only shown, so that files stay short."""
    scale = 10.0 ** (digits - _whole_digits(values)).clip(0, 300)
    rounded: Floats = np.rint(values * scale) / scale
    return rounded


def _whole_digits(sizes: Floats) -> Ints:
    return np.floor(np.log10(np.where(sizes > 0, sizes, 1))).astype(np.int64) + 1


def _summed_up(grown: Grown, leaves: Floats) -> Floats:
    """Fill in the tested nodes, a level at a time from the deepest."""
    sums, nodes, firsts = leaves.copy(), grown.tests.nodes, grown.tests.first_child + 1
    stop = len(nodes)
    while stop:
        # These tests' children all come after the last node that is still to be filled in.
        start = min(firsts.searchsorted(nodes[stop - 1], "right"), stop - 1)
        children = sums[firsts[start] : firsts[stop]]
        sums[nodes[start:stop]] = np.add.reduceat(children, firsts[start:stop] - firsts[start])
        stop = start
    return sums
