"""Sends typed rows down a tree: the reference that all generated code is held to."""

import os
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .tables.columns import Column, look_up, on_scale
from .tree import CategoryTest, Feature, Test, ThresholdTest, Tree, Value

#: Rows are routed in blocks that stay in the cache, and threads share the blocks.
_BLOCK_ROWS = 125_000
#: Each block repeats the interpreter's work on every node, which this many rows outweigh.
_ROWS_PER_NODE = 150
Rows = NDArray[np.intp]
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

    size = len(tree.nodes) + sum(map(len, codes.values()))
    n_blocks = n_rows // max(_BLOCK_ROWS, _ROWS_PER_NODE * size)
    if n_blocks < 2:
        _route(tree, columns, codes, leaves)
    else:
        edges = [n_rows * block // n_blocks for block in range(n_blocks + 1)]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(route, [slice(*ends) for ends in pairwise(edges)]))
    return leaves


def threshold_number(feature: Feature, threshold: float | str) -> float:
    """Put a threshold on the scale of `Column.values`."""
    if not isinstance(threshold, str):
        return float(threshold)
    return float(on_scale((date if feature.type == "date" else datetime).fromisoformat(threshold)))


def _route(
    tree: Tree, columns: Mapping[str, Column], codes: Codes, leaves: NDArray[np.int32]
) -> None:
    pending: list[tuple[int, Rows]] = [(0, np.arange(len(leaves)))]
    while pending:
        position, rows = pending.pop()
        node = tree.nodes[position]
        test = node.test
        if test is None:
            leaves[rows] = position
        elif len(rows):
            column = columns[test.feature]
            # Every row is in range, and "wrap" is the mode that NumPy runs quickest.
            values = column.values.take(rows, mode="wrap") if position else column.values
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
    return rows.compress(~branches), rows.compress(branches)
