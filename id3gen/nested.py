"""The nested dictionaries of ID3 tutorials, `{feature: {value: subtree or label}}`, both ways."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from math import isfinite, isnan
from typing import Any, NamedTuple

from .errors import Id3genError, listed
from .tree import (
    CategoryTest,
    ColumnType,
    Feature,
    MissingTest,
    Node,
    Test,
    ThresholdTest,
    Training,
    Tree,
    Value,
)
from .treefile import validate

Nested = dict[str, dict[Any, Any]] | Value

_PRESENT = "is present"
_OR_MISSING = " or missing"
_COMPARISON = re.compile(rf"(<=|>) (\S+)({_OR_MISSING})?")
_TYPES: dict[type, ColumnType] = {bool: "boolean", int: "integer", float: "number", str: "text"}
#: Far above any tree written by hand. It also stops a dictionary that contains itself.
_MOST_NODES = 200_000


def to_nested(tree: Tree) -> Nested:
    """Give the tree without its fallback leaves. docs/reviewing.md lists the kinds of key."""
    features = {feature.name: feature for feature in tree.features}
    built: dict[int, Nested] = {}
    for position, node in reversed(list(enumerate(tree.nodes))):
        if node.test is None:
            built[position] = node.prediction
            continue
        keys = _keys(node.test, features[node.test.feature])
        pairs = zip(keys, node.children, strict=True)
        kept = {key: built[child] for key, child in pairs if not tree.nodes[child].fallback}
        built[position] = {node.test.feature: kept}
    return built[0]


def _keys(test: Test, feature: Feature) -> list[Any]:
    if isinstance(test, MissingTest):
        return [_PRESENT, None]
    if isinstance(test, ThresholdTest):
        keys = [f"<= {test.threshold}", f"> {test.threshold}"]
        keys[test.missing] += _OR_MISSING if feature.gaps else ""
        return keys
    groups: list[tuple[Value | None, ...]] = list(test.groups)
    if not groups[test.unseen]:
        named = {value for group in groups for value in group}
        groups[test.unseen] = tuple(value for value in feature.categories if value not in named)
    if feature.gaps or not groups[test.missing]:
        groups[test.missing] += (None,)
    return [group[0] if len(group) == 1 else group for group in groups]


def from_nested(nested: object, target: str) -> Tree:
    """Build a tree. A category that no key names gets the commonest label of the leaves below."""
    tests, children, labels, with_gaps = _flatten(nested)
    if _type_of(labels.values(), "The labels") == "number":
        labels = {position: float(label) for position, label in labels.items()}
    classes = tuple(sorted(set(labels.values())))
    votes = {position: Counter([label]) for position, label in labels.items()}
    nodes: dict[int, Node] = {}
    for position in reversed(range(len(children))):
        for child in children[position]:
            votes.setdefault(position, Counter()).update(votes.pop(child, {}))
        if position not in votes:
            continue
        shares = tuple(votes[position][label] / votes[position].total() for label in classes)
        label = classes[shares.index(max(shares))]
        test, below = tests.get(position), tuple(children[position])
        nodes[position] = Node(label, probabilities=shares, test=test, children=below)
        if below and below[-1] not in nodes:
            nodes[below[-1]] = Node(label, probabilities=shares, fallback=True)
    ordered = tuple(nodes[position] for position in range(len(nodes)))
    tree = Tree(
        target, _features(tests.values(), with_gaps), classes, ordered, Training("imported")
    )
    validate(tree)
    return tree


class _Flat(NamedTuple):
    """Nodes by their position in preorder. A fallback leaf has neither a test nor a label."""

    tests: dict[int, Test]
    children: list[list[int]]
    labels: dict[int, Value]
    #: The features for which some key speaks of missing values.
    with_gaps: set[str]


def _flatten(nested: object) -> _Flat:
    tests, children, labels, with_gaps = flat = _Flat({}, [], {}, set())
    fallback = object()
    pending: list[tuple[object, list[int]]] = [(nested, [])]
    while pending:
        subtree, siblings = pending.pop()
        siblings.append(position := len(children))
        children.append([])
        if position > _MOST_NODES:
            raise Id3genError(f"The dictionary has more than {_MOST_NODES:,} nodes, or a loop.")
        if isinstance(subtree, Mapping):
            tests[position], below = _fork(subtree, fallback)
            pending += [(each, children[position]) for each in reversed(below)]
            if any(map(_speaks_of_gaps, subtree[tests[position].feature])):
                with_gaps.add(tests[position].feature)
        elif subtree is not fallback:
            if (label := _plain(subtree)) is None:
                raise Id3genError("A leaf of the dictionary is empty. Give it a label.")
            labels[position] = label
    return flat


def _fork(subtree: Mapping[Any, Any], fallback: object) -> tuple[Test, list[object]]:
    name, below = next(iter(subtree.items()), (None, None))
    if len(subtree) != 1 or not isinstance(name, str) or not isinstance(below, Mapping):
        raise Id3genError(
            "Each test must be {column name: {value: subtree or label}}, but one has the keys "
            f"[{listed(subtree)}]."
        )
    name = str(name)
    if not below:
        raise Id3genError(f"A test of {name!r} has no branches. Put a label in its place.")
    if below.keys() == {_PRESENT, None}:
        return MissingTest(name), [below[_PRESENT], below[None]]
    found = [match for key in below if (match := _COMPARISON.fullmatch(str(key)))]
    if len(below) == 2 and sorted(match[1] for match in found) == ["<=", ">"]:
        low, high = sorted(found, key=lambda match: match[1])
        if low[2] == high[2] and (threshold := _threshold(low[2])) is not None:
            test = ThresholdTest(name, threshold, missing=1 if high[3] else 0)
            return test, [below[low[0]], below[high[0]]]
    keys = [_members(key) for key in below]
    _type_of((each for key in keys for each in key if each is not None), f"The keys of {name!r}")
    groups = [tuple(sorted(each for each in key if each is not None)) for key in keys]
    missing = next((branch for branch, key in enumerate(keys) if None in key), len(keys))
    return CategoryTest(name, (*groups, ()), missing, len(keys)), [*below.values(), fallback]


def _speaks_of_gaps(key: object) -> bool:
    return None in _members(key) or str(key).endswith(_OR_MISSING)


def _members(key: object) -> list[Value | None]:
    return [_plain(each) for each in (key if isinstance(key, tuple) else [key])]


def _threshold(text: str) -> int | float | str | None:
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text) if isfinite(float(text)) else None
    with suppress(ValueError):
        datetime.fromisoformat(text)
        return text
    return None


def _plain(value: Any) -> Value | None:
    """Give a key or label as a built-in value. Tutorials' trees are full of NumPy scalars."""
    plain = value.item() if getattr(value, "ndim", None) == 0 else value
    if plain is None or (isinstance(plain, float) and isnan(plain)):
        return None
    if isinstance(plain, Value) and type(plain) in _TYPES:
        return plain
    raise Id3genError(
        f"The dictionary holds a {type(value).__name__} where text, a number or a boolean belongs."
    )


def _type_of(values: Iterable[Value], subject: str) -> ColumnType:
    examples = {_TYPES[type(value)]: value for value in values}
    if examples.keys() == {"integer", "number"}:
        return "number"
    if len(examples) > 1:
        raise Id3genError(f"{subject} mix types, as in {listed(examples.values())}. Use one type.")
    return next(iter(examples), "text")


def _features(tests: Iterable[Test], with_gaps: set[str]) -> tuple[Feature, ...]:
    by_name: dict[str, list[Test]] = {}
    for test in tests:
        by_name.setdefault(test.feature, []).append(test)
    return tuple(_feature(name, its, name in with_gaps) for name, its in by_name.items())


def _feature(name: str, tests: list[Test], gaps: bool) -> Feature:
    groups = [group for test in tests if isinstance(test, CategoryTest) for group in test.groups]
    values = [value for group in groups for value in group]
    thresholds = [test.threshold for test in tests if isinstance(test, ThresholdTest)]
    if values and thresholds:
        raise Id3genError(f"{name!r} is tested both by value and by threshold. Use one of the two.")
    kind = _type_of(values or thresholds, f"The keys of {name!r}")
    if values:
        return Feature(name, kind, True, tuple(sorted(set(values))), gaps)
    if thresholds and kind == "text":
        return Feature(name, "timestamp" if "T" in str(thresholds[0]) else "date", gaps=gaps)
    return Feature(name, "number", gaps=gaps)
