"""Sends typed rows down a tree: the reference that all generated code is held to."""

import os
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime, timedelta
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .tables.columns import Column, look_up
from .tree import CategoryTest, Feature, Test, ThresholdTest, Tree, Value

EPOCH = datetime(1970, 1, 1)
_ROWS_WORTH_A_THREAD = 100_000
#: Testing a whole column is about this many times cheaper a row than picking rows from it.
_MASK_ADVANTAGE = 12
#: A node's rows: a mask over all rows while they are many, and their positions after that.
Rows = NDArray[Any]
Codes = Mapping[str, Mapping[Value, int]]


def leaf_positions(tree: Tree, columns: Mapping[str, Column], n_rows: int) -> NDArray[np.int32]:
    """Give the position in `tree.nodes` of the leaf that each row reaches."""
    codes = {
        name: {value: code for code, value in enumerate(column.feature.categories)}
        for name, column in columns.items()
    }
    leaves = np.zeros(n_rows, np.int32)

    def route(part: slice) -> None:
        cut = {name: Column(each.feature, each.values[part]) for name, each in columns.items()}
        _route(tree, cut, codes, leaves[part])

    # On a node with few rows the interpreter does most of the work, and threads only queue for it.
    rows_a_thread = max(_ROWS_WORTH_A_THREAD, 100 * len(tree.nodes))
    n_parts = min(n_rows // rows_a_thread, os.cpu_count() or 1)
    if n_parts < 2:
        _route(tree, columns, codes, leaves)
    else:
        edges = [n_rows * part // n_parts for part in range(n_parts + 1)]
        with ThreadPoolExecutor(n_parts) as pool:
            list(pool.map(route, [slice(*ends) for ends in pairwise(edges)]))
    return leaves


def threshold_number(feature: Feature, threshold: float | str) -> float:
    """Put a threshold on the scale of `Column.values`."""
    if not isinstance(threshold, str):
        return float(threshold)
    if feature.type == "date":
        return float((date.fromisoformat(threshold) - EPOCH.date()).days)
    return float((datetime.fromisoformat(threshold) - EPOCH) // timedelta(microseconds=1))


def _route(
    tree: Tree, columns: Mapping[str, Column], codes: Codes, leaves: NDArray[np.int32]
) -> None:
    pending: list[tuple[int, Rows]] = [(0, np.ones(len(leaves), np.bool_))]
    while pending:
        position, rows = pending.pop()
        node = tree.nodes[position]
        test = node.test
        multiway = len(node.children) != 2
        if rows.dtype == np.bool_ and (
            multiway or np.count_nonzero(rows) * _MASK_ADVANTAGE <= len(rows)
        ):
            rows = rows.nonzero()[0]
        if test is None:
            leaves[rows] = position
        elif len(rows):
            column = columns[test.feature]
            values = column.values if rows.dtype == np.bool_ else column.values.take(rows)
            branches = _branches(test, column.feature, codes[test.feature], values)
            parts = _divide(rows, branches, len(node.children))
            pending += zip(node.children, parts, strict=True)


def _branches(
    test: Test, feature: Feature, codes: Mapping[Value, int], values: NDArray[Any]
) -> NDArray[Any]:
    """Give the branch that each value takes, as booleans where there are two."""
    if isinstance(test, CategoryTest):
        kind = np.bool_ if len(test.groups) == 2 else np.min_scalar_type(len(test.groups))
        by_code = np.full(len(codes) + 2, test.unseen, kind)
        by_code[len(codes)] = test.missing
        for branch, group in enumerate(test.groups):
            if branch != test.unseen:
                by_code[[codes[value] for value in group]] = branch
        return look_up(by_code, values)
    if isinstance(test, ThresholdTest):
        threshold = threshold_number(feature, test.threshold)
        return values > threshold if test.missing == 0 else ~(values <= threshold)
    absent: NDArray[np.bool_] = values == len(codes) if feature.categorical else np.isnan(values)
    return absent


def _divide(rows: Rows, branches: NDArray[Any], n_branches: int) -> Iterable[Rows]:
    if n_branches != 2:
        ends = np.bincount(branches, minlength=n_branches).cumsum()
        return np.split(rows.take(branches.argsort(kind="stable")), ends[:-1])
    if rows.dtype == np.bool_:
        second = rows & branches
        return rows ^ second, second
    return rows.compress(~branches), rows.compress(branches)
