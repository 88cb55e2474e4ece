"""Runs a tree over rows in memory, for predictions and for the counts that reviews need."""

from collections import Counter
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from ..routing import leaf_positions
from ..tables import read_table, scoring_table
from ..tables.columns import ScoringTable
from ..tree import ColumnType, Feature, Tree, Value
from .tally import Moments, Tally

_LABEL_TYPES: dict[type, ColumnType] = {bool: "boolean", int: "integer", float: "number"}


def route(tree: Tree, data: object, **reading: Any) -> tuple[NDArray[np.int32], ScoringTable]:
    """Give the position of the leaf that each row reaches, and the table as it was read."""
    table = scoring_table(data, tree.tested_features(), tree.missing_markers, **reading)
    return leaf_positions(tree, table.columns, table.n_rows), table


def rules_by_node(tree: Tree) -> list[int]:
    numbers = tree.rule_numbers()
    return [numbers.get(position, 0) for position in range(len(tree.nodes))]


def count_pairs(first: NDArray[Any], second: NDArray[Any]) -> dict[tuple[int, int], int]:
    """Count the rows that have each pair of codes."""
    base = int(second.max(initial=0)) + 1
    pairs, counts = np.unique(first.astype(np.int64) * base + second, return_counts=True)
    return {divmod(pair, base): n for pair, n in zip(pairs.tolist(), counts.tolist(), strict=True)}


def tally_rows(tree: Tree, data: object, target: str | None = None, **reading: Any) -> Tally:
    """Count rows by rule and actual value. `target` names the column if it was renamed."""
    rows = read_table(data, **reading)
    leaves, table = route(tree, rows)
    name = tree.target if target is None else target
    counts: Counter[tuple[int, Value]] = Counter()
    moments = {}
    rules = rules_by_node(tree)
    if tree.classes:
        labels, codes = _labels(tree, rows, name)
        for (leaf, code), n in count_pairs(leaves, codes).items():
            if code < len(labels):
                counts[rules[leaf], labels[code]] = n
        labelled = counts.total()
    else:
        actual = _read(tree, rows, target_feature(tree, name)).columns[name].values
        known = ~np.isnan(actual)
        leaves, labelled = leaves[known], int(known.sum())
        errors = actual[known] - np.array([node.prediction for node in tree.nodes]).take(leaves)
        sums = [np.bincount(leaves, each).tolist() for each in (None, errors, errors**2)]
        by_leaf = enumerate(zip(*sums, strict=True))
        moments = {rules[leaf]: Moments(*each) for leaf, each in by_leaf if each[0]}
    return Tally(counts, moments, table.n_rows - labelled, table.unseen, table.remarks)


def target_feature(tree: Tree, name: str) -> Feature:
    """Describe the column of actual answers, so that it is read as the tree types them."""
    if not tree.classes:
        return Feature(name, "number")
    return Feature(name, _LABEL_TYPES.get(type(tree.classes[0]), "text"), True, tree.classes)


def _labels(tree: Tree, rows: object, name: str) -> tuple[tuple[Value, ...], NDArray[Any]]:
    """Read the actual labels, with a code of its own for each one that the tree never saw."""
    feature, labels = target_feature(tree, name), tree.classes
    table = _read(tree, rows, feature)
    if new := table.unseen.get(name):
        labels = tuple(sorted((*labels, *new)))
        table = _read(tree, rows, replace(feature, categories=labels))
    return labels, table.columns[name].values


def _read(tree: Tree, rows: object, feature: Feature) -> ScoringTable:
    table: ScoringTable = scoring_table(rows, [feature], tree.missing_markers)
    return table
