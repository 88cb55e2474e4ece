"""Chooses which of a grown tree's tests to keep."""

from math import sqrt

import numpy as np

from ..settings import Goal, Settings
from .grow import Grown
from .measure import ClassMeasure
from .source import Floats

# C4.5's confidence level, and the normal deviate that it stands for.
_CONFIDENCE = 0.25
_DEVIATE = 0.6744897501960817
#: A leaf must save this many standard deviations of the tree's error count.
LEAF_PRICE = 0.15
REGRESSION_PRICE = 2.0


def prune(grown: Grown, settings: Settings, goal: Goal) -> set[int]:
    """Give the nodes whose tests stay. A node's test counts only if its ancestors' stay too."""
    children = grown.children()
    measure = grown.measure
    impurities = _impurities(grown, children)
    by_errors = isinstance(measure, ClassMeasure) and goal == "label"
    if not settings.pruned:
        risks = impurities
        if by_errors and settings.max_leaves and isinstance(measure, ClassMeasure):
            # Errors come first, and impurity settles ties between trees with equally many.
            risks = measure.losses(grown.totals).min(axis=1) + impurities * (1e-3 / measure.rows)
        return _within(settings.max_leaves, children, risks, _gainful(grown, children))
    if by_errors and isinstance(measure, ClassMeasure):
        risks = pessimistic_errors(measure, grown.totals)
        if settings.preset.frugal:
            _, errors = _cheapest(children, risks)
            risks = risks + LEAF_PRICE * sqrt(errors * measure.bit_price(grown.totals[:1])[0])
        else:
            risks = risks + 0.1
    else:
        rows = measure.sizes(grown.totals) / measure.row_size
        risks = impurities + measure.bit_price(grown.totals) * (
            REGRESSION_PRICE + np.log2(rows.clip(min=1)) * 0.5
        )
    kept, _ = _cheapest(children, risks)
    return _within(settings.max_leaves, children, risks, kept)


def pessimistic_errors(measure: ClassMeasure, totals: Floats) -> Floats:
    """Give C4.5's estimate of each node's errors as a leaf: the top of a confidence interval."""
    price = measure.bit_price(totals)
    rows = measure.weighted(totals).sum(axis=1) / price
    errors = measure.losses(totals).min(axis=1) / price
    at_least_one = errors.clip(min=1)
    rate, spread = np.minimum((at_least_one + 0.5) / rows, 1), _DEVIATE**2 / rows
    upper = (rate + spread / 2 + np.sqrt(spread * (rate - rate**2 + spread / 4))) / (1 + spread)
    # The normal approximation fails below one error, where the bound for none is exact.
    for_none = 1 - _CONFIDENCE ** (1 / rows)
    estimate: Floats = (for_none + errors / at_least_one * (upper - for_none)) * rows * price
    return estimate


def _impurities(grown: Grown, children: dict[int, range]) -> Floats:
    """Give risks by node whose differences are exactly the tests' gains."""
    risks = [0.0] * len(grown.totals)
    for node, gain in zip(reversed(children), grown.gains[::-1].tolist(), strict=True):
        risks[node] = gain + sum(risks[children[node].start : children[node].stop])
    return np.array(risks)


def _gainful(grown: Grown, children: dict[int, range]) -> set[int]:
    return set(_impurities(grown, children).nonzero()[0].tolist())


def _cheapest(children: dict[int, range], risks: Floats) -> tuple[set[int], float]:
    """Find the subtree whose leaves have the least total risk, and that total."""
    best, kept = risks.tolist(), set()
    for node, branches in reversed(children.items()):
        if (below := sum(best[branches.start : branches.stop])) < best[node]:
            best[node] = below
            kept.add(node)
    return kept, best[0]


def _within(
    most: int | None, children: dict[int, range], risks: Floats, kept: set[int]
) -> set[int]:
    """Find the subtree of `kept` with the least risk among those of at most `most` leaves."""
    if most is None:
        return kept
    # tables[node][n] is the least risk with at most n + 1 leaves.
    tables: dict[int, Floats] = {}
    shares: dict[int, list[Floats]] = {}
    for node, branches in reversed(children.items()):
        if node in kept and len(branches) <= most:
            spare_leaves = most - len(branches) + 1
            table, shares[node] = np.zeros(1), []
            for child in branches:
                below = tables.get(child, risks[child : child + 1])
                table, share = _combine(table, below, spare_leaves)
                shares[node].append(share)
            as_leaf = np.full(len(branches) - 1, risks[node])
            tables[node] = np.concatenate((as_leaf, np.minimum(table, risks[node])))
    chosen, pending = set(), [(0, most)]
    while pending:
        node, leaves = pending.pop()
        if node not in tables:
            continue
        table = tables[node][:leaves]
        if table[-1] >= risks[node]:
            continue
        chosen.add(node)
        spare = int(table.argmin()) + 1 - len(children[node])
        for child, share in zip(reversed(children[node]), reversed(shares[node]), strict=True):
            pending.append((child, int(share[spare]) + 1))
            spare -= int(share[spare])
    return chosen


def _combine(first: Floats, second: Floats, most: int) -> tuple[Floats, Floats]:
    """Share each number of spare leaves between two tables. Gives the risks and the second's share."""
    size = min(len(first) + len(second) - 1, most)
    risks, shares = np.full(size, np.inf), np.zeros(size, np.int64)
    short, long = sorted((first, second), key=len)
    for used, risk in enumerate(short[:size].tolist()):
        totals = long[: size - used] + risk
        (better,) = (totals < risks[used : used + len(totals)]).nonzero()
        risks[used + better] = totals[better]
        shares[used + better] = better if long is second else used
    return risks, shares
