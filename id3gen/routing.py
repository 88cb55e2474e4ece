"""Sends typed rows down a tree: the reference that all generated code is held to."""

from collections.abc import Iterator, Mapping
from datetime import date, datetime, timedelta

import numpy as np
from numpy.typing import NDArray

from .tables.columns import Column
from .tree import CategoryTest, Feature, Test, ThresholdTest, Tree, Value

EPOCH = datetime(1970, 1, 1)
Rows = NDArray[np.intp]


def leaf_positions(tree: Tree, columns: Mapping[str, Column], n_rows: int) -> NDArray[np.int32]:
    """Give the position in `tree.nodes` of the leaf that each row reaches."""
    codes = {
        name: {value: code for code, value in enumerate(column.feature.categories)}
        for name, column in columns.items()
    }
    leaves = np.zeros(n_rows, np.int32)
    pending = [(0, np.arange(n_rows))]
    while pending:
        position, rows = pending.pop()
        node = tree.nodes[position]
        if node.test is None:
            leaves[rows] = position
        elif len(rows):
            name = node.test.feature
            pending += zip(
                node.children, _divide(node.test, columns[name], codes[name], rows), strict=True
            )
    return leaves


def threshold_number(feature: Feature, threshold: float | str) -> float:
    """Put a threshold on the scale of `Column.values`."""
    if not isinstance(threshold, str):
        return float(threshold)
    if feature.type == "date":
        return float((date.fromisoformat(threshold) - EPOCH.date()).days)
    return float((datetime.fromisoformat(threshold) - EPOCH) // timedelta(microseconds=1))


def _divide(test: Test, column: Column, codes: Mapping[Value, int], rows: Rows) -> Iterator[Rows]:
    values = column.values.take(rows)
    if isinstance(test, CategoryTest):
        by_code = np.full(len(codes) + 2, test.unseen, np.int32)
        by_code[len(codes)] = test.missing
        for branch, group in enumerate(test.groups):
            by_code[[codes[value] for value in group]] = branch
        branches = by_code.take(values)
        return (rows.compress(branches == branch) for branch in range(len(test.groups)))
    if isinstance(test, ThresholdTest):
        threshold = threshold_number(column.feature, test.threshold)
        second = values > threshold if test.missing == 0 else ~(values <= threshold)
    else:
        second = values == len(codes) if column.feature.categorical else np.isnan(values)
    return iter((rows.compress(~second), rows.compress(second)))
