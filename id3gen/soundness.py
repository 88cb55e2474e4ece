"""Checks what a tree's field types cannot say: that its parts agree and form one tree."""

from collections.abc import Sequence
from datetime import date, datetime
from itertools import pairwise
from math import isclose

from .limits import MAX_CLASSES, MAX_COLUMNS, MAX_DEPTH, MAX_NODES
from .tree import CategoryTest, Feature, Node, Test, ThresholdTest, Tree, Value

_TYPES = {"number": (int, float), "integer": (int,), "boolean": (bool,)}
_MOST_ROWS = 2**63 - 1


class Flaw(Exception):
    """What is wrong with a tree, as a clause that the caller builds a message around."""


def check_tree(tree: Tree) -> None:
    _check_limit(len(tree.features), MAX_COLUMNS, "features")
    _check_limit(len(tree.classes), MAX_CLASSES, "classes")
    _check_limit(len(tree.nodes), MAX_NODES, "nodes")
    if len(set(map(type, tree.classes))) > 1 or not _ascending(tree.classes):
        raise Flaw("its classes are not distinct, sorted and of one type")
    features = {feature.name: feature for feature in tree.features}
    if len(features) < len(tree.features):
        raise Flaw("two features have the same name")
    for feature in tree.features:
        _check_feature(feature)
    _check_shape(tree.nodes)
    categories = {name: frozenset(feature.categories) for name, feature in features.items()}
    labels = {(type(label), label) for label in tree.classes}
    for position, node in enumerate(tree.nodes):
        try:
            _check_answer(node, labels)
            if node.test:
                if (name := node.test.feature) not in features:
                    raise Flaw(f"tests {name!r}, which is not among the features")
                _check_test(node.test, len(node.children), features[name], categories[name])
        except Flaw as flaw:
            raise Flaw(f"node {position} {flaw}") from None


def _check_limit(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise Flaw(f"it has {count:,} {things}, and the limit is {limit:,}")


def _ascending(values: Sequence[Value]) -> bool:
    return all(low < high for low, high in pairwise(values))  # type: ignore[operator]


def _check_feature(feature: Feature) -> None:
    name = f"the {feature.type} feature {feature.name!r}"
    if not feature.categorical and (feature.categories or feature.type in ("text", "boolean")):
        raise Flaw(f"{name} is not marked as categorical")
    if feature.utc and feature.type != "timestamp":
        raise Flaw(f"{name} cannot have a time zone")
    for value in feature.categories:
        if not _fits(value, feature.type):
            raise Flaw(f"{name} cannot have the category {value!r}")
    if not _ascending(feature.categories):
        raise Flaw(f"the categories of {name} are not distinct and sorted")


def _fits(value: Value, kind: str) -> bool:
    if type(value) not in _TYPES.get(kind, (str,)):
        return False
    try:
        if kind == "date":
            return date.fromisoformat(str(value)).isoformat() == value
        if kind == "timestamp":
            return datetime.fromisoformat(str(value)).replace(tzinfo=None).isoformat() == value
        if kind in ("number", "integer"):
            return float(value) == value or kind == "integer"
    except (ValueError, OverflowError):
        return False
    return True


def _check_shape(nodes: Sequence[Node]) -> None:
    """Walk from the root, which must meet every node once and in the order of the list."""
    if not nodes:
        raise Flaw("it has no nodes")
    pending = [(0, 0, 0)]
    for position, node in enumerate(nodes):
        if not pending:
            raise Flaw(f"no branch leads to node {position}")
        expected, parent, depth = pending.pop()
        if expected != position:
            raise Flaw(f"child {expected} of node {parent} is out of preorder")
        if node.children:
            _check_limit(depth + 1, MAX_DEPTH, "or more levels")
            if min(node.children) <= position:
                raise Flaw(f"node {position} leads back to node {min(node.children)}, in a cycle")
            if max(node.children) >= len(nodes):
                raise Flaw(f"node {position} leads to node {max(node.children)}, which is absent")
            pending += [(child, position, depth + 1) for child in reversed(node.children)]
        if (node.test is None) == bool(node.children) or (node.fallback and node.test):
            raise Flaw(f"node {position} is neither a leaf nor a test with children")
    if pending:
        raise Flaw(f"two branches lead to node {pending[-1][0]}")


def _check_answer(node: Node, labels: set[tuple[type, Value]]) -> None:
    if min((node.rows, node.deviation, *node.counts, *node.probabilities)) < 0:
        raise Flaw("has a negative count, probability or deviation")
    if node.rows > _MOST_ROWS or (node.counts and sum(node.counts) != node.rows):
        raise Flaw("has counts that do not add up to its rows")
    if not labels:
        if not _fits(node.prediction, "number") or node.counts or node.probabilities:
            raise Flaw("does not predict a number, and the tree has no classes")
        return
    if (type(node.prediction), node.prediction) not in labels:
        raise Flaw(f"predicts {node.prediction!r}, which is not among the classes")
    if {len(node.counts), len(node.probabilities)} - {0} != {len(labels)}:
        raise Flaw("does not have one count or probability for each class")
    if not (isclose(sum(node.probabilities), 1, abs_tol=1e-6) if node.probabilities else node.rows):
        raise Flaw("has neither rows nor probabilities that add up to 1")


def _check_test(test: Test, n_children: int, feature: Feature, known: frozenset[Value]) -> None:
    n_branches = len(test.groups) if isinstance(test, CategoryTest) else 2
    if n_children != n_branches:
        raise Flaw(f"has {n_children} children for {n_branches} branches")
    if not 0 <= test.missing < n_branches:
        raise Flaw("sends missing values to a branch that it does not have")
    if isinstance(test, ThresholdTest):
        if feature.categorical:
            raise Flaw(f"has a threshold on the categorical feature {feature.name!r}")
        if not _fits(test.threshold, "number" if feature.type == "integer" else feature.type):
            raise Flaw(f"compares the {feature.type} {feature.name!r} with {test.threshold!r}")
    elif isinstance(test, CategoryTest):
        _check_groups(test, feature, known)


def _check_groups(test: CategoryTest, feature: Feature, known: frozenset[Value]) -> None:
    if not feature.categorical:
        raise Flaw(f"has categories for the ordered feature {feature.name!r}")
    if not 0 <= test.unseen < len(test.groups):
        raise Flaw("sends unseen values to a branch that it does not have")
    types = _TYPES.get(feature.type, (str,))
    seen: set[Value] = set()
    for branch, group in enumerate(test.groups):
        if not group and branch not in (test.missing, test.unseen):
            raise Flaw(f"sends no value to its branch {branch}")
        for value in group:
            if value not in known or type(value) not in types:
                raise Flaw(f"tests for {value!r}, which is not a category of {feature.name!r}")
            if value in seen:
                raise Flaw(f"lists {value!r} twice")
            seen.add(value)
