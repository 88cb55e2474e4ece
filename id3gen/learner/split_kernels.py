"""Compiled loops that turn counts into candidate splits. Scoring them is a criterion's job.

A two-way candidate puts a segment's entries in some order and cuts that order in two. Its
`choice` is the ordering's number shifted left by `ORDERING_SHIFT`, plus the entries before the
cut. `sized` is how many leading statistics add up to a size: every class, or 1 in regression.
"""

import numpy as np
from numpy import uint64 as u
from numpy.typing import NDArray

from .native import kernel, sort_by_key
from .source import Flags, Floats, Ints

ORDERING_SHIFT = 32
CUT_MASK = (1 << ORDERING_SHIFT) - 1
MULTIWAY = -1
MOST_ORDERINGS = 8
#: With very many categories and classes, fewer orderings are tried, to fit in this many numbers.
MOST_ORDERING_NUMBERS = 1 << 22
#: Scores this close, in proportion, are tied.
TIE = 1e-10


@kernel
def _arrange(
    ordering: int,
    ordered: bool,
    stats: Ints,
    start: int,
    size: int,
    sized: int,
    order: Ints,
    keys: Floats,
    spare: Ints,
) -> None:
    """Order a segment's entries.

    An ordered feature keeps its order, with the missing entry last (ordering 0) or first (1).
    Categories go by their share of the class `ordering`, or by their mean in regression.
    """
    if ordered:
        for i in range(size):
            order[i] = i - ordering
        if ordering:
            order[0] = size - 1
        return
    key_column = ordering if sized == stats.shape[1] else 1
    for i in range(size):
        rows = 0
        for k in range(sized):
            rows += stats[u(start + i), u(k)]
        keys[i] = stats[u(start + i), u(key_column)] / rows
    sort_by_key(keys, order, spare, size)


@kernel
def offer_two_way(
    segments: Ints,
    nodes: Ints,
    features: Ints,
    starts: Ints,
    stops: Ints,
    bins: NDArray[np.int32],
    stats: Ints,
    low: Floats,
    ordered: Flags,
    totals: Ints,
    least_ordered: Ints,
    least_categorical: int,
    sized: int,
    factors: Floats,
    out: Floats,
    out_features: NDArray[np.int32],
    out_choices: Ints,
    out_stops: Ints,
    work: Ints,
    keys: Floats,
) -> int:
    """Write candidates' statistics by (branch, statistic, candidate) while whole segments fit.

    Returns how many segments were done. `out_stops` gets where each one's candidates end.
    """
    order, spare, left, leading = work[0], work[1], work[2], work[3]
    n = 0
    for done in range(len(segments)):
        segment = segments[done]
        node, feature, start = nodes[segment], features[segment], starts[segment]
        size = stops[segment] - start
        orderings = 1
        leading[0] = 0
        if ordered[feature]:
            leading[1] = 1
            orderings += size > 2 and np.isnan(low[bins[start + size - 1]])
        elif size > 2 and sized > 2:
            affordable = max(MOST_ORDERING_NUMBERS // (size * sized), 1)
            orderings = min(_leading_classes(totals[node], leading, keys, spare), affordable)
        if n + orderings * size > out.shape[2]:
            return done
        whole = 0
        for k in range(sized):
            whole += totals[node, k]
        least = least_ordered[node] if ordered[feature] else least_categorical
        for nth in range(orderings):
            ordering = leading[nth]
            _arrange(ordering, ordered[feature], stats, start, size, sized, order, keys, spare)
            for k in range(len(factors)):
                left[k] = 0
            # With the missing entry first, cutting right after it repeats ordering 0's last cut.
            first_cut = 1 if ordered[feature] and ordering else 0
            for i in range(size - 1):
                entry = u(start + order[u(i)])
                rows = 0
                for k in range(u(len(factors))):
                    amount = left[k] + stats[entry, k]
                    left[k] = amount
                    rows += amount if np.int64(k) < sized else 0
                    out[0, k, u(n)] = amount * factors[k]
                    out[1, k, u(n)] = (totals[u(node), k] - amount) * factors[k]
                out_features[u(n)] = feature
                out_choices[u(n)] = (ordering << ORDERING_SHIFT) + i + 1
                n += (i >= first_cut) & (rows >= least) & (whole - rows >= least)
        out_stops[done] = n
    return len(segments)


@kernel
def _leading_classes(totals: Ints, leading: Ints, keys: Floats, spare: Ints) -> int:
    """List a node's largest classes, and return how many orderings they are worth."""
    present = 0
    for k in range(len(totals)):
        keys[k] = -totals[k]
        present += totals[k] > 0
    sort_by_key(keys, leading, spare, len(totals))
    return 1 if present == 2 else min(present, MOST_ORDERINGS)


@kernel
def pick_best(
    segments: Ints, stops: Ints, scores: Floats, choices: Ints, best: Floats, chosen: Ints
) -> None:
    """Record each segment's top score and its choice. Of tied candidates the first wins."""
    start = 0
    for i in range(len(segments)):
        top = -np.inf
        for candidate in range(u(start), u(stops[i])):
            top = max(top, scores[candidate])
        if top > -np.inf:
            while scores[start] < top - abs(top) * TIE:
                start += 1
            best[segments[i]], chosen[segments[i]] = scores[start], choices[start]
        start = stops[i]


@kernel
def divide(
    segments: Ints,
    choices: Ints,
    features: Ints,
    starts: Ints,
    stops: Ints,
    bins: NDArray[np.int32],
    stats: Ints,
    low: Floats,
    high: Floats,
    ordered: Flags,
    least: int,
    sized: int,
    first_child: Ints,
    below: Floats,
    above: Floats,
    missing: Ints,
    first_code: Ints,
    codes: Ints,
    code_branches: Ints,
    totals: Ints,
    work: Ints,
    keys: Floats,
) -> None:
    """Spell out the chosen candidate of each segment as the fields of `Tests`."""
    order, spare, branches = work[0], work[1], work[2]
    child = code = 0
    for test in range(len(segments)):
        segment = segments[test]
        start, size = starts[segment], stops[segment] - starts[segment]
        is_ordered = ordered[features[segment]]
        below[test] = above[test] = np.nan
        if choices[segment] == MULTIWAY:
            n_branches = _one_branch_each(stats, start, size, sized, least, branches)
        else:
            n_branches = 2
            ordering, cut = choices[segment] >> ORDERING_SHIFT, choices[segment] & CUT_MASK
            _arrange(ordering, is_ordered, stats, start, size, sized, order, keys, spare)
            for i in range(size):
                branches[order[i]] = i >= cut
            if is_ordered:
                above[test] = low[bins[start + order[cut]]]
                last = high[bins[start + order[cut - 1]]]
                below[test] = np.inf if np.isnan(above[test]) else last
        missing[test] = -1
        for i in range(size):
            for k in range(stats.shape[1]):
                totals[child + branches[i], k] += stats[start + i, k]
            value = low[bins[start + i]]
            if np.isnan(value):
                missing[test] = branches[i]
            elif not is_ordered:
                codes[code], code_branches[code] = int(value), branches[i]
                code += 1
        child += n_branches
        first_child[test + 1], first_code[test + 1] = child, code


@kernel
def _one_branch_each(
    stats: Ints, start: int, size: int, sized: int, least: int, branches: Ints
) -> int:
    """Number the branches of a multiway test, and return how many there are.

    Values with too few rows for a leaf share a branch, or join the largest if still too few.
    """
    n_branches = pooled = most = largest = 0
    for i in range(size):
        rows = 0
        for k in range(sized):
            rows += stats[start + i, k]
        if rows < least:
            branches[i] = -1
            pooled += rows
            continue
        if rows > most:
            most, largest = rows, n_branches
        branches[i] = n_branches
        n_branches += 1
    if pooled >= least or n_branches == 0:
        largest = n_branches
        n_branches += 1
    for i in range(size):
        if branches[i] < 0:
            branches[i] = largest
    return n_branches


@kernel
def splice(
    segments: Ints,
    window_of: Ints,
    window_starts: Ints,
    window_stops: Ints,
    starts: Ints,
    stops: Ints,
    bins: NDArray[np.int32],
    stats: Ints,
    low: Floats,
    high: Floats,
    value_starts: Ints,
    value_stops: Ints,
    values: Floats,
    value_stats: Ints,
    out_stops: Ints,
    out_stats: Ints,
    out_low: Floats,
    out_high: Floats,
) -> None:
    """Copy segments. Where one has a window, its single values replace the entries inside it,
    and the present entries on each side of it become one.
    """
    n = 0
    for i in range(len(segments)):
        window, start = window_of[i], starts[segments[i]]
        first = window_starts[window] if window >= 0 else -1
        stop = window_stops[window] if window >= 0 else -1
        for entry in range(start, stops[segments[i]]):
            if entry == first:
                for value in range(value_starts[window], value_stops[window]):
                    out_low[n] = out_high[n] = values[value]
                    for k in range(stats.shape[1]):
                        out_stats[n, k] = value_stats[value, k]
                    n += 1
            elif not first <= entry < stop:
                begins_a_side = (entry == start) | (entry == stop)
                if window < 0 or begins_a_side or np.isnan(low[bins[entry]]):
                    out_low[n] = low[bins[entry]]
                    n += 1
                out_high[n - 1] = high[bins[entry]]
                for k in range(stats.shape[1]):
                    out_stats[n - 1, k] += stats[entry, k]
        out_stops[i] = n
