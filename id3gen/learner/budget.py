"""Finds the best subtree with a given number of leaves, exactly, by dynamic programming."""

import numpy as np

from .source import Floats, Ints


def best_within(
    most: int, tests: list[int], parents: list[int], extra_leaves: list[int], benefits: list[float]
) -> list[int]:
    """Pick the tests with the greatest benefit that make at most `most` leaves.

    `tests` are ascending, and the root's parent is -1.
    """
    if sum(extra_leaves[test] for test in tests) < most:
        return tests
    # below[t][n] is the most benefit that the tests under t give for exactly n more leaves.
    below: dict[int, Floats] = {}
    shares: dict[int, Ints] = {}
    nothing = np.zeros(1)
    for test in reversed(tests):
        too_few = np.full(extra_leaves[test] - 1, -np.inf)
        own = np.concatenate((nothing, too_few, below.pop(test, nothing) + benefits[test]))[:most]
        below[parents[test]], shares[test] = _combine(below.get(parents[test], nothing), own, most)
    budgets, chosen = {-1: int(below[-1].argmax())}, []
    for test in tests:
        if parents[test] in budgets and (share := int(shares[test][budgets[parents[test]]])):
            budgets[parents[test]] -= share
            budgets[test] = share - extra_leaves[test]
            chosen.append(test)
    return chosen


def _combine(first: Floats, second: Floats, most: int) -> tuple[Floats, Ints]:
    """Share each budget between two tables. Gives the benefits, and the second table's share."""
    size = min(len(first) + len(second) - 1, most)
    best, shares = np.full(size, -np.inf), np.zeros(size, np.int64)
    short, long = sorted((first, second), key=len)
    for used, benefit in enumerate(short.tolist()):
        totals = long[: size - used] + benefit
        (better,) = (totals > best[used : used + len(totals)]).nonzero()
        best[used + better] = totals[better]
        shares[used + better] = better if long is second else used
    return best, shares
