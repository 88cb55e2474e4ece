"""Runs generated SQL on real tables, the way a user would, for comparison with the tree."""

from id3gen.compiler import compile_tree
from id3gen.testing.sketches import Leaf, Split, tree_from
from id3gen.tree import CategoryTest, Feature, ThresholdTest
from id3gen.verification import probe_rows, verify
from id3gen.verification.reference import leaf_replies, route


def sql_for(engine, tree, **options):
    return compile_tree(tree, "sql", dialect=engine.name, **options)


def tree_replies(tree, rows):
    replies = leaf_replies(tree)
    return [replies[leaf] for leaf in route(tree, rows)[0]]


def tree_labels(tree, rows):
    return [reply.label for reply in tree_replies(tree, rows)]


def loaded_probes(engine, tree, types=None):
    """Give the probe rows that the engine can hold, and the name of a table that holds them."""
    features = tree.tested_features()
    rows = [row for row in probe_rows(tree) if engine.can_hold(features, row)]
    return rows, engine.load(features, rows, types)


def values_of(engine, expression, table):
    return [value for (value,) in engine.rows(f"SELECT {expression} FROM {table} ORDER BY id")]


def verdict_on(code, tree, folder, **options):
    path = folder / "rules.sql"
    path.write_bytes(code.encode())
    (verdict,) = verify(tree, path, **options)
    return verdict


def cut(feature, threshold, missing=0):
    """A tree that gives "low" or "high"."""
    test = ThresholdTest(feature.name, threshold, missing)
    return tree_from(Split(test, [Leaf("low"), Leaf("high")]), feature)


def pick(values, kind="text", name="x"):
    """A tree that gives "in" for the values, and "out" for any other and for missing ones."""
    test = CategoryTest(name, (tuple(values), ()), missing=1, unseen=1)
    return tree_from(Split(test, [Leaf("in"), Leaf("out")]), Feature(name, kind, True))


def every_type_tree():
    """A tree with a feature of each type, and with text that would break careless SQL."""
    home = Feature("Home town", "text", True)
    tests = [
        (Feature("select", "number"), ThresholdTest("select", 0.1, 0)),
        (Feature("age", "integer"), ThresholdTest("age", 30, 0)),
        (home, CategoryTest(home.name, (("C:\\", "k", "Łódź"), ("K", "k ", "😀")), 1, 0)),
        (Feature("day", "date"), ThresholdTest("day", "1960-01-01", 1)),
        (Feature("at", "timestamp"), ThresholdTest("at", "2024-01-02T12:00:00.500000", 1)),
        (Feature("paid", "boolean", True), CategoryTest("paid", ((False,), (True,)), 0, 0)),
        (home, CategoryTest(home.name, (("O'Neil;", "$$ {{ x }} ${x}"), ("a\r\nb",)), 1, 1)),
    ]
    labels = ["a", "A", "O'Neil", "好 $$ {% x %}"]
    sketch = Leaf("a", {"a": 2, "A": 1})
    for number, (_, test) in reversed(list(enumerate(tests))):
        label = labels[number % len(labels)]
        sketch = Split(test, [sketch, Leaf(label, {"a": 1, label: number + 2})])
    return tree_from(sketch, *dict.fromkeys(feature for feature, _ in tests))
