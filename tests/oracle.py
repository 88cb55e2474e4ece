"""What a tree means, written the slow and obvious way, sharing no logic with the product."""

import itertools
import math
from datetime import date, datetime, timedelta

from id3gen.tree import CategoryTest, MissingTest, ThresholdTest


def is_missing(value):
    return value is None or (isinstance(value, float) and math.isnan(value))


def as_stored(value):
    return value.isoformat() if isinstance(value, date) else value


def as_given(feature, stored):
    readers = {"date": date.fromisoformat, "timestamp": datetime.fromisoformat, "number": float}
    return readers.get(feature.type, lambda value: value)(stored)


def leaf_of(tree, row):
    """Give the position of the leaf that a row reaches."""
    position = 0
    while test := tree.nodes[position].test:
        value = as_stored(row[test.feature])
        if is_missing(value):
            branch = test.missing
        elif isinstance(test, MissingTest):
            branch = 0
        elif isinstance(test, ThresholdTest):
            branch = int(value > test.threshold)
        else:
            branch = next((i for i, group in enumerate(test.groups) if value in group), test.unseen)
        position = tree.nodes[position].children[branch]
    return position


def label_of(tree, row):
    return tree.nodes[leaf_of(tree, row)].prediction


def every_kind_of_row(tree, extra=None):
    """Give the full product of the values that the tree, or `extra` by name, can tell apart."""
    columns = {}
    for feature in tree.tested_features():
        tests = [
            node.test for node in tree.nodes if node.test and node.test.feature == feature.name
        ]
        named = [test.threshold for test in tests if isinstance(test, ThresholdTest)]
        named += [
            v for test in tests if isinstance(test, CategoryTest) for v in sum(test.groups, ())
        ]
        values = {
            as_given(feature, each) for each in [*named, *(extra or {}).get(feature.name, ())]
        }
        if feature.type == "boolean":
            values = {False, True}
        elif feature.type == "text":
            values.add("some other text")
        else:
            some = {"date": "2001-01-01", "timestamp": "2001-01-01"}.get(feature.type, 1)
            values = {near for v in values or [as_given(feature, some)] for near in _around(v)}
        columns[feature.name] = [*sorted(values), None]
    return [dict(zip(columns, each, strict=True)) for each in itertools.product(*columns.values())]


def _around(value):
    if isinstance(value, float):
        return math.nextafter(value, -math.inf), value, math.nextafter(value, math.inf)
    step = {datetime: timedelta(microseconds=1), date: timedelta(days=1)}.get(type(value), 1)
    return value - step, value, value + step
