"""Chooses which of a grown tree's tests to keep.

Each test gets a benefit: the estimated errors, or the impurity, that it saves. The tests that stay
are those of the subtree with the greatest benefit after any price on its leaves.
"""

from math import log2, sqrt
from statistics import NormalDist

import numpy as np

from ..settings import Goal, Settings
from .budget import best_within
from .grow import Grown
from .measure import ClassMeasure
from .source import Floats, Ints

#: What each leaf must save, in standard deviations of the tree's error count.
LEAF_PRICE = 0.025
#: What growing the tree by a factor of e must save besides, as a share of sqrt(errors * rows).
SIZE_PRICE = 0.01
# C4.5 prefers a leaf unless the test saves a tenth of an error.
_LEAST_ERRORS_SAVED = 0.1


def prune(grown: Grown, settings: Settings, goal: Goal) -> tuple[list[int], float]:
    """Give the numbers of the tests that stay, ascending, and their benefit."""
    measure, most = grown.measure, settings.max_leaves
    by_errors = measure if isinstance(measure, ClassMeasure) and goal == "label" else None
    benefits = grown.gains
    if settings.pruned and by_errors:
        errors = pessimistic_errors(by_errors, grown.totals, settings.preset.confidence)
        benefits = grown.falls(errors) - _LEAST_ERRORS_SAVED
        at_root, per_row = errors[0], measure.bit_price(grown.totals[:1])[0]
    elif settings.pruned:
        benefits = grown.gains - _description_costs(grown)
        at_root = measure.impurity(grown.totals[:1])[0]
        per_row = at_root / measure.rows
    elif most and by_errors:
        # Errors come first, and gain decides between trees with equally many.
        fewer = grown.falls(by_errors.losses(grown.totals).min(axis=1))
        benefits = fewer.clip(min=0) + grown.gains * (1e-3 / measure.rows)
    parents, extra_leaves = grown.parent_tests(), (grown.widths - 1).tolist()
    kept = _paying(list(range(len(parents))), parents, benefits.tolist())
    if most:
        kept = best_within(most, kept, parents, extra_leaves, benefits.tolist())
    elif settings.frugal:
        # The price rises as the tree shrinks, so pruning is repeated until nothing more goes.
        while kept:
            spread = sqrt(max(at_root - benefits[kept].sum(), 0) * per_row)
            price = spread * (LEAF_PRICE + SIZE_PRICE * sqrt(measure.rows) / (1 + len(kept)))
            kept, before = _paying(kept, parents, (benefits - price).tolist()), kept
            if len(kept) == len(before):
                break
    return kept, float(benefits[kept].sum())


def pessimistic_errors(measure: ClassMeasure, totals: Ints, confidence: float) -> Floats:
    """Give C4.5's estimate of each node's errors as a leaf: the top of a confidence interval."""
    price = measure.bit_price(totals)
    rows = measure.weighted(totals).sum(axis=1) / price
    errors = measure.losses(totals).min(axis=1) / price
    at_least_one = errors.clip(min=1)
    rate = np.minimum((at_least_one + 0.5) / rows, 1)
    spread = NormalDist().inv_cdf(confidence) ** 2 / rows
    upper = (rate + spread / 2 + np.sqrt(spread * (rate - rate**2 + spread / 4))) / (1 + spread)
    # The normal approximation fails below one error, where the bound for none is exact.
    for_none = 1 - confidence ** (1 / rows)
    estimate: Floats = (for_none + errors / at_least_one * (upper - for_none)) * rows * price
    return estimate


def _description_costs(grown: Grown) -> Floats:
    """Price each test's cut, the naming of its feature, and a bit for each figure that it adds."""
    measure = grown.measure
    totals = grown.totals[grown.tests.nodes]
    figures = ((totals[:, : measure.sized] > 0).sum(axis=1) - 1).clip(min=1) * (grown.widths - 1)
    costs: Floats = grown.charges + (log2(grown.n_features) + figures) * measure.bit_price(totals)
    return costs


def _paying(tests: list[int], parents: list[int], benefits: list[float]) -> list[int]:
    """Keep each test that pays together with the best of those below it, if its parent stays."""
    totals = dict.fromkeys((-1, *tests), 0.0)
    for test in reversed(tests):
        totals[test] += benefits[test]
        if totals[test] > 0:
            totals[parents[test]] += totals[test]
    kept = {-1: None}
    for test in tests:
        if totals[test] > 0 and parents[test] in kept:
            kept[test] = None
    return list(kept)[1:]
