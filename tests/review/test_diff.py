import json
from collections import Counter
from itertools import product
from random import Random

import pytest

import id3gen
from id3gen import Feature, Id3genError, Model, from_dict
from id3gen.testing.sketches import Leaf, Split, tree_from
from id3gen.testing.trees import awkward_trees, chain_tree
from id3gen.tree import CategoryTest, MissingTest, ThresholdTest

TREES = awkward_trees()
#: Between them, these rows fall in every region that two small trees can make.
EVERY_KIND_OF_ROW = [
    {"n": n, "k": k, "c": c, "b": b}
    for n, k, c, b in product(
        [0, 1.5, 2.5, 9, None],
        [0, 1, 1.2, 2, 2.2, 3, 9, None],
        [*"pqrz", None],
        [False, True, None],
    )
]


def small_model(random):
    """`k` is a category in some trees and a number in others."""
    by_value = random.random() < 0.5

    def test():
        name, missing = random.choice("nkcb"), random.randrange(2)
        if random.random() < 0.15 and name == "n":
            return MissingTest(name)
        if name == "n" or (name == "k" and not by_value):
            return ThresholdTest(name, random.choice([1, 2, 3] if name == "n" else [1, 2]), missing)
        pool = {"k": [1, 2], "c": list("pqr"), "b": [False, True]}[name]
        groups = tuple((value,) for value in random.sample(pool, 2))
        return CategoryTest(name, groups, missing, random.randrange(2))

    def grow(depth):
        if not depth:
            return Leaf(random.choice("AB"))
        return Split(test(), [grow(random.randrange(depth)), grow(depth - 1)])

    return Model(
        tree_from(
            grow(4),
            Feature("n", "number"),
            Feature("k", "number", by_value),
            Feature("c", "text", True),
            Feature("b", "boolean", True),
        )
    )


@pytest.mark.parametrize("seed", range(60))
def test_regions_are_exactly_where_predictions_differ(seed):
    random = Random(seed)
    old, new = small_model(random), small_model(random)
    answers = [
        method(EVERY_KIND_OF_ROW, unseen="allow").tolist()
        for method in (old.apply, new.apply, old.predict, new.predict)
    ]
    expected = Counter(row for row in zip(*answers, strict=True) if row[2] != row[3])
    regions = old.diff(new, EVERY_KIND_OF_ROW).regions
    assert {(r.old_rule, r.new_rule, r.old, r.new): r.rows for r in regions} == expected


@pytest.mark.parametrize("name", TREES)
def test_a_tree_is_the_same_as_itself(name):
    assert Model(TREES[name]).diff(Model(TREES[name])).same


def test_deep_trees():
    assert Model(chain_tree(1500)).diff(Model(chain_tree(1500))).same


def both(first, second, threshold=5):
    low, high = f"<= {threshold}", f"> {threshold}"
    return from_dict({first: {low: "no", high: {second: {"<= 5": "no", "> 5": "yes"}}}})


def test_meaning_is_compared_and_not_order(run):
    both("a", "b").save("old.json")
    both("b", "a").save("new.json")
    both("a", "b", 6).save("moved.json")
    assert "same answer for every possible row" in run("diff", "old.json", "new.json").stdout
    assert run("diff", "old.json", "moved.json", status=1).stdout.splitlines() == [
        "The trees answer differently in 1 region.",
        "",
        "change    rules  when",
        "yes → no  3 → 1  5 < a <= 6 and b > 5",
    ]


def test_retraining(run, credit, credit_model, examples):
    new = id3gen.learn(credit, "Status")
    credit_model.save("old.json")
    new.save("new.json")
    pairs = zip(credit_model.predict(credit), new.predict(credit), strict=True)
    expected = Counter(pair for pair in pairs if pair[0] != pair[1])
    command = ("diff", "old.json", "new.json", "--data", examples / "credit.csv")
    result = json.loads(run(*command, "--json", status=1).stdout)
    assert {(flip["old"], flip["new"]): flip["rows"] for flip in result["flips"]} == expected
    assert f"changes for {expected.total():,} of 4,454 rows" in run(*command, status=1).stdout


def test_past_the_limit_on_regions_rows_are_still_counted(monkeypatch, credit, credit_model):
    new = id3gen.learn(credit, "Status", class_weight="balanced")
    whole = credit_model.diff(new, credit)
    monkeypatch.setattr("id3gen.review.difference.MOST_REGIONS", 2)
    partial = credit_model.diff(new, credit)
    assert (partial.complete, partial.changed, partial.flips) == (False, whole.changed, whole.flips)
    assert [set(each.when.clauses) for each in partial.regions] == [
        set(each.when.clauses) for each in whole.regions if each.rows
    ]
    assert "more than 2 regions" in str(credit_model.diff(new))
    assert not credit_model.diff(new, credit[:0]).same


def test_probabilities_alone_do_not_make_trees_differ():
    old, new = (Model(tree_from(Leaf("A", {"A": right, "B": 1}))) for right in (3, 4))
    difference = old.diff(new)
    assert difference.same
    assert "by up to 5 percentage points" in str(difference)


def test_regression_tolerance():
    old, new = Model(tree_from(Leaf(1.0))), Model(tree_from(Leaf(1.00001)))
    assert "1 → 1.00001" in str(old.diff(new))
    assert "up  1 row" in str(old.diff(new, [{"x": 1}]))
    assert old.diff(new, tolerance=0.001).same


def test_a_label_of_another_type_is_another_answer():
    assert not from_dict(1).diff(from_dict(True)).same
    assert "1 → '1'" in str(from_dict(1).diff(from_dict("1")))


def test_trees_that_cannot_be_compared():
    with pytest.raises(Id3genError, match="'a' is a number in the old one and text in the new"):
        both("a", "b").diff(from_dict({"a": {"x": "no", "y": "yes"}}))
    with pytest.raises(Id3genError, match="Did you mean 'tolerance'"):
        both("a", "b").diff(both("a", "b"), tolerence=1)
    with pytest.raises(Id3genError, match="regression"):
        both("a", "b").diff(Model(TREES["regression"]))


def test_a_column_in_another_letter_case_is_the_same_column():
    old, new = (from_dict({name: {"a": "yes", "b": "no"}}) for name in ("Plan", "plan"))
    difference = old.diff(new, [{"PLAN": "a"}])
    assert (difference.same, difference.changed) == (True, 0)
    assert difference.remarks == ("Took the new tree's 'plan' for 'Plan'.",)
    assert not old.diff(from_dict({"plans": {"a": "yes", "b": "no"}})).same
