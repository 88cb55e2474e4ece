"""The outline and its rules must send every row where routing does."""

from collections import Counter

import pytest
from oracle import as_stored, every_kind_of_row, is_missing, leaf_of

from id3gen.compiler import walk
from id3gen.outline import OUTPUTS, Answer, Decision, outline, rules, steps
from id3gen.testing.trees import awkward_trees, random_tree
from id3gen.verification import probe_rows
from id3gen.verification.reference import route

AWKWARD = awkward_trees()


def satisfies(condition, row):
    value, operand = as_stored(row[condition.feature.name]), condition.value
    if is_missing(value):
        return condition.missing
    return {
        "<=": lambda: value <= operand,
        ">": lambda: value > operand,
        "in": lambda: value in operand,
        "not in": lambda: value not in operand,
        "is missing": lambda: False,
        "is present": lambda: True,
    }[condition.op]()


def answer_for(step, row):
    while isinstance(step, Decision):
        assert step.may_be_missing or not is_missing(row[step.feature.name])
        taken = [case.then for case in step.cases if satisfies(case.condition, row)]
        assert len(taken) <= 1
        assert not (taken and is_missing(row[step.feature.name]))
        step = taken[0] if taken else step.otherwise
    return step


def check(tree, rows, outputs):
    root, numbers = outline(tree, outputs), tree.rule_numbers()
    listed, used = rules(root), set()
    leaves, _ = route(tree, rows)
    for row, leaf in zip(rows, leaves, strict=True):
        assert leaf == leaf_of(tree, row)
        answer, node = answer_for(root, row), tree.nodes[leaf]
        used.add(answer)
        assert answer.label == node.prediction
        assert numbers[leaf] in answer.rules
        assert "rule" not in outputs or answer.rules == (numbers[leaf],)
        assert "probability" not in outputs or answer.probabilities == node.shares
        matching = [r.answer for r in listed if all(satisfies(c, row) for c in r.conditions)]
        assert matching == [answer]
    return used, listed


@pytest.mark.parametrize("outputs", [["label"], ["label", "probability"], OUTPUTS])
def test_random_trees_route_alike_and_keep_no_dead_rule(outputs):
    for seed in range(120):
        tree = random_tree(seed, leaves=10)
        used, listed = check(tree, every_kind_of_row(tree), outputs)
        assert used == {rule.answer for rule in listed}, seed


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_trees_route_alike(name):
    tree = AWKWARD[name]
    used, _ = check(tree, probe_rows(tree)[:400], ["label"])
    assert used


def test_no_decision_has_two_branches_with_one_label():
    for seed in range(200):
        for step, _ in steps(outline(random_tree(seed), ["label"])):
            if isinstance(step, Decision):
                labels = [each.label for each in step.branches if isinstance(each, Answer)]
                assert len(labels) == len(set(labels))


def test_a_rule_has_at_most_two_conditions_a_feature():
    for rule in rules(outline(AWKWARD["30_deep"])):
        assert max(Counter(each.feature.name for each in rule.conditions).values()) <= 2


def test_merged_leaves_pool_their_rows():
    answer = outline(AWKWARD["same_label_leaves"], ["label"])
    assert (answer.rules, answer.support, answer.confidence) == ((1, 2), 4, 0.75)


def test_walk_lists_nested_code_flatly():
    lines = walk(outline(AWKWARD["missing_branch"]))
    assert [(line.kind, line.depth) for line in lines] == [
        *[("if", 0), ("answer", 1), ("elif", 0), ("answer", 1)],
        *[("else", 0), ("answer", 1), ("end", 0)],
    ]
