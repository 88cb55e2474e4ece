"""Compiled loops over the rows of a level's nodes.

`members` lists the rows so that each node's are together. A member is the row's number shifted
left by `CLASS_BITS`, plus its class. `amounts` is in the same order, and has no columns where
each row adds 1 to its class. Indexes are cast to unsigned to spare Numba's check for negatives.
"""

from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic
from numpy import uint64 as u
from numpy.typing import NDArray

from ..native import kernel, sort_by_key
from ..source import Floats, Ints

CLASS_BITS = 16
_CLASS_MASK = (1 << CLASS_BITS) - 1
Codes = NDArray[Any]


@intrinsic  # type: ignore[untyped-decorator]
def _value_at(_context: Any, address: Any, row: Any) -> Any:
    """Read a float64 column by its address, so that columns need not be copied into a matrix."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        column = builder.inttoptr(arguments[0], context.get_value_type(numba.float64).as_pointer())
        return builder.load(builder.gep(column, [arguments[1]]))

    return numba.float64(numba.int64, numba.int64), generate


@kernel
def tally(
    first_feature: int,
    stop_feature: int,
    codes: Codes,
    first_bin: Ints,
    members: Ints,
    amounts: Ints,
    jobs: Ints,
    parent_starts: Ints,
    parent_stops: Ints,
    parent_bins: NDArray[np.int32],
    parent_stats: Ints,
    starts: Ints,
    stops: Ints,
    bins: NDArray[np.int32],
    stats: Ints,
    scratch: Ints,
    width: int,
) -> None:
    """Count each job's rows into one node, and give its twin the rest of their parent's counts.

    A job is (first member, stop member, parent, node or -1, twin or -1). Only the parent's
    occupied bins are visited, so deep nodes cost nothing for the bins that they lack.
    """
    for feature in range(first_feature, stop_feature):
        column = codes[feature]
        for job in range(len(jobs)):
            span = range(u(jobs[job, 0]), u(jobs[job, 1]))
            if amounts.shape[1] == 0:
                for i in span:
                    member = members[i]
                    cell = column[u(member >> CLASS_BITS)] * width + (member & _CLASS_MASK)
                    scratch[u(cell)] += 1
            elif amounts.shape[1] == 1:
                for i in span:
                    member = members[i]
                    cell = column[u(member >> CLASS_BITS)] * width + (member & _CLASS_MASK)
                    scratch[u(cell)] += amounts[i, 0]
            else:
                for i in span:
                    cell = column[u(members[i] >> CLASS_BITS)] * 3
                    scratch[u(cell)] += amounts[i, 0]
                    scratch[u(cell + 1)] += amounts[i, 1]
                    scratch[u(cell + 2)] += amounts[i, 2]
            parent, node, twin = jobs[job, 2], jobs[job, 3], jobs[job, 4]
            own = starts[node, feature] if node >= 0 else 0
            other = starts[twin, feature] if twin >= 0 else 0
            for entry in range(parent_starts[parent, feature], parent_stops[parent, feature]):
                bin_ = parent_bins[u(entry)]
                cell = (bin_ - first_bin[feature]) * width
                own_bits = other_bits = 0
                for k in range(width):
                    amount = scratch[u(cell + k)]
                    scratch[u(cell + k)] = 0
                    if node >= 0:
                        stats[u(own * width + k)] = amount
                        own_bits |= amount
                    if twin >= 0:
                        rest = parent_stats[u(entry * width + k)] - amount
                        stats[u(other * width + k)] = rest
                        other_bits |= rest
                # An empty entry is written and then overwritten, which is faster than a branch.
                if node >= 0:
                    bins[u(own)] = bin_
                    own += own_bits != 0
                if twin >= 0:
                    bins[u(other)] = bin_
                    other += other_bits != 0
            if node >= 0:
                stops[node, feature] = own
            if twin >= 0:
                stops[twin, feature] = other


@kernel
def partition(
    first_test: int,
    stop_test: int,
    codes: Codes,
    addresses: Ints,
    first_bin: Ints,
    high: Floats,
    members: Ints,
    amounts: Ints,
    spans: Ints,
    features: Ints,
    first_child: Ints,
    below: Floats,
    missing: Ints,
    first_code: Ints,
    categories: Ints,
    category_branches: Ints,
    child_spans: Ints,
    branch_of: NDArray[np.int32],
    places: NDArray[np.uint32],
    spare: Ints,
) -> None:
    """Reorder each tested node's members by branch, keeping their order within a branch."""
    for test in range(first_test, stop_test):
        feature = features[test]
        column = codes[feature]
        start, stop = spans[test, 0], spans[test, 1]
        span = range(u(start), u(stop))
        missing_code = first_bin[feature + 1] - first_bin[feature] - 1
        missing_branch = missing[test]
        if addresses[feature]:
            cut, last = 0, missing_code - 1
            while cut < last:
                middle = (cut + last) // 2
                if high[first_bin[feature] + middle] < below[test]:
                    cut = middle + 1
                else:
                    last = middle
            straddled = cut if high[first_bin[feature] + cut] > below[test] else -1
            for i in span:
                row = members[i] >> CLASS_BITS
                code = np.int64(column[u(row)])
                branch = missing_branch if code == missing_code else np.int64(code > cut)
                if code == straddled:
                    branch = np.int64(_value_at(addresses[feature], row) > below[test])
                places[i] = branch
        else:
            for entry in range(first_code[test], first_code[test + 1]):
                branch_of[categories[entry]] = category_branches[entry]
            branch_of[missing_code] = missing_branch
            for i in span:
                places[i] = branch_of[column[u(members[i] >> CLASS_BITS)]]
            # Rows that changed since they were counted must not find another test's branch.
            for entry in range(first_code[test], first_code[test + 1]):
                branch_of[categories[entry]] = 0
            branch_of[missing_code] = 0
        _place(places, start, stop, child_spans, first_child[test], first_child[test + 1])
        for i in span:
            spare[places[i]] = members[i]
        for i in span:
            members[i] = spare[i]
        for k in range(amounts.shape[1]):
            for i in span:
                spare[places[i]] = amounts[i, k]
            for i in span:
                amounts[i, k] = spare[i]


@kernel
def _place(
    places: NDArray[np.uint32], start: int, stop: int, spans: Ints, first: int, last: int
) -> None:
    """Turn each member's branch into its new place, and record each child's span."""
    span = range(u(start), u(stop))
    if last - first == 2:
        # Two cursors stay in registers, which is twice as fast as the general case.
        middle = stop
        for i in span:
            middle -= places[i]
        left, right = start, middle
        for i in span:
            branch = int(places[i])
            places[i] = left + branch * (right - left)
            left += 1 - branch
            right += branch
        spans[first, 0], spans[first, 1] = start, middle
        spans[first + 1, 0], spans[first + 1, 1] = middle, stop
        return
    for i in span:
        spans[first + places[i], 1] += 1
    for child in range(first, last):
        size = spans[child, 1]
        spans[child, 0] = spans[child, 1] = start
        start += size
    for i in span:
        child = first + places[i]
        places[i] = spans[child, 1]
        spans[child, 1] += 1


@kernel
def find_in_windows(
    first_window: int,
    stop_window: int,
    codes: Codes,
    members: Ints,
    spans: Ints,
    features: Ints,
    first_code: Ints,
    last_code: Ints,
    found: NDArray[np.uint32],
    found_spans: Ints,
    cursor: int,
) -> None:
    """List the places of the members whose bin is in each window."""
    for window in range(first_window, stop_window):
        column = codes[features[window]]
        least, reach = first_code[window], u(last_code[window] - first_code[window])
        found_spans[window, 0] = cursor
        for i in range(u(spans[window, 0]), u(spans[window, 1])):
            found[u(cursor)] = i
            cursor += bool(u(np.int64(column[u(members[i] >> CLASS_BITS)]) - least) <= reach)
        found_spans[window, 1] = cursor


@kernel
def tally_values(
    first_window: int,
    stop_window: int,
    addresses: Ints,
    members: Ints,
    amounts: Ints,
    found: NDArray[np.uint32],
    found_spans: Ints,
    starts: Ints,
    stops: Ints,
    values: Floats,
    stats: Ints,
    keys: Floats,
    order: Ints,
    spare: Ints,
) -> None:
    """Count the members that were found by their exact value."""
    for window in range(first_window, stop_window):
        first, size = found_spans[window, 0], found_spans[window, 1] - found_spans[window, 0]
        for i in range(size):
            keys[i] = _value_at(addresses[window], members[found[first + i]] >> CLASS_BITS)
        sort_by_key(keys, order, spare, size)
        entry = starts[window] - 1
        for i in range(size):
            if i == 0 or keys[order[i]] != values[entry]:
                entry += 1
                values[entry] = keys[order[i]]
            place = found[first + order[i]]
            slot = members[place] & _CLASS_MASK
            if amounts.shape[1] == 0:
                stats[entry, slot] += 1
            for k in range(amounts.shape[1]):
                stats[entry, slot + k] += amounts[place, k]
        stops[window] = entry + 1


@kernel
def sum_by_span(members: Ints, spans: Ints, values: Floats, sums: Floats) -> None:
    """Add up each span's values, carrying the rounding error so that their order is immaterial."""
    for node in range(len(spans)):
        total = lost = 0.0
        for i in range(spans[node, 0], spans[node, 1]):
            value = values[members[i] >> CLASS_BITS]
            new = total + value
            absorbed = new - total
            lost += (total - (new - absorbed)) + (value - absorbed)
            total = new
        sums[node] = total + lost


@kernel
def plan_jobs(
    parents: Ints,
    first_child: Ints,
    spans: Ints,
    opened: NDArray[np.bool_],
    subtract: bool,
    jobs: Ints,
    parent_of: Ints,
) -> int:
    """List the jobs for `tally`. Of two children, only the smaller one is counted."""
    n_jobs = node = 0
    for test in range(len(parents)):
        first, stop = first_child[test], first_child[test + 1]
        larger = -1
        if subtract and stop - first == 2:
            sizes = spans[first, 1] - spans[first, 0], spans[first + 1, 1] - spans[first + 1, 0]
            larger = first + (sizes[1] > sizes[0])
            if not opened[larger]:
                larger = -1
        twin = -1
        for child in range(first, stop):
            own = -1
            if opened[child]:
                own, parent_of[node] = node, parents[test]
                node += 1
            if child == larger:
                twin = own
            elif own >= 0 or larger >= 0:
                jobs[n_jobs, 0], jobs[n_jobs, 1] = spans[child, 0], spans[child, 1]
                jobs[n_jobs, 2], jobs[n_jobs, 3], jobs[n_jobs, 4] = parents[test], own, -1
                n_jobs += 1
        if twin >= 0:
            jobs[n_jobs - 1, 4] = twin
    return n_jobs
