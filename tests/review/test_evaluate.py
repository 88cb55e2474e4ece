import json

import numpy as np
import polars as pl
import pytest
from pytest import approx
from sklearn import metrics

import id3gen
from id3gen import Feature, Id3genError, Model
from id3gen.testing.sketches import Leaf, Split, tree_from
from id3gen.tree import ThresholdTest


@pytest.mark.parametrize("target", ["Status", "Job"])
def test_figures_agree_with_scikit_learn(credit, target):
    rows = credit.drop_nulls(target)
    model, new = id3gen.learn(rows[:3000], target), rows[3000:]
    actual, answers = new[target].to_numpy(), model.predict(new, unseen="allow")
    shares = model.predict_proba(new, unseen="allow")
    result = model.evaluate(new)
    assert result.accuracy == approx(metrics.accuracy_score(actual, answers))
    assert result.balanced_accuracy == approx(metrics.balanced_accuracy_score(actual, answers))
    scores = shares[:, 1] if target == "Status" else shares
    assert result.auc == approx(metrics.roc_auc_score(actual, scores, multi_class="ovr"))
    assert result.confusion == metrics.confusion_matrix(actual, answers).tolist()
    precision, recall, *_ = metrics.precision_recall_fscore_support(
        actual, answers, zero_division=0
    )
    assert [each.precision or 0 for each in result.classes] == approx(precision)
    assert [each.recall for each in result.classes] == approx(recall)
    rules = model.apply(new, unseen="allow")
    for rule in result.rules:
        right = actual[rules == rule.rule] == rule.then
        assert rule.data.support == len(right)
        if len(right):
            assert rule.data.precision == approx(right.mean())
            assert rule.data.lift == approx(right.mean() / (actual == rule.then).mean())


@pytest.mark.parametrize("offset", [0, 1e11])
def test_regression_agrees_with_scikit_learn(credit, offset):
    rows = credit.with_columns(pl.col("Price") + offset + 0.5)
    model, new = id3gen.learn(rows[:3000], "Price", task="regression", max_depth=3), rows[3000:]
    result, answers = model.evaluate(new), model.predict(new)
    assert result.rmse == approx(metrics.root_mean_squared_error(new["Price"], answers))
    assert result.r2 == approx(metrics.r2_score(new["Price"], answers))
    assert "RMSE" in str(result)
    assert not any(rule.decayed for rule in model.evaluate(rows[:3000]).rules)
    assert model.evaluate(new.with_columns(pl.col("Price") * 3)).rules[0].decayed


def two_rules():
    leaves = [Leaf("a", {"a": 900, "b": 100}), Leaf("b", {"b": 3})]
    return Model(tree_from(Split(ThresholdTest("x", 0, 0), leaves), Feature("x", "number")))


@pytest.mark.parametrize(
    ("x", "right", "wrong", "flags"),
    [
        (0, 88, 12, []),
        (0, 70, 30, ["decayed"]),
        (0, 8800, 1200, []),
        (0, 4, 1, ["thin"]),
        (0, 1, 9, ["thin", "decayed"]),
        (1, 75, 25, ["thin"]),
    ],
)
def test_thin_and_decayed_rules(x, right, wrong, flags):
    labels = ["ab"[x]] * right + ["ba"[x]] * wrong
    assert two_rules().evaluate({"x": [x] * len(labels), "y": labels}).rules[x].flags == flags


def test_new_labels_count_as_mistakes_and_gaps_are_left_out():
    result = two_rules().evaluate({"x": [0, 1, 1, 1], "truth": ["a", "b", "A", None]}, "truth")
    assert (result.rows, result.unlabelled, result.accuracy) == (3, 1, approx(2 / 3))
    assert result.confusion == [[1, 0], [0, 1], [0, 1]]
    assert "'A'" in result.remarks[-1]


def test_nothing_to_evaluate():
    with pytest.raises(Id3genError, match="nothing to evaluate"):
        two_rules().evaluate({"x": [0], "y": [None]})


def test_many_classes_give_no_wide_matrix():
    rows = {"x": np.arange(400) % 40, "y": [f"c{each % 40 // 2}" for each in range(400)]}
    text = str(id3gen.learn(rows, "y", max_leaves=8).evaluate(rows))
    assert "most often taken for" in text
    assert "→" not in text


def test_recoded_categories_are_reported_with_counts(run):
    id3gen.from_dict({"paid": {"no": "bad", "yes": "good"}}, "y").save("tree.json")
    pl.DataFrame({"paid": ["No", "Yes", "Yes"], "y": ["bad", "good", "good"]}).write_csv("new.csv")
    result = run("evaluate", "tree.json", "new.csv", "--json")
    assert json.loads(result.stdout)["unseen"] == {"paid": {"Yes": 2, "No": 1}}
    assert "'Yes' (2 rows)" in result.stderr


def test_least_accuracy_sets_the_exit_status(run, credit_model, examples):
    credit_model.save("tree.json")
    command = ("evaluate", "tree.json", examples / "credit.csv")
    assert "Balanced accuracy" in run(*command, "--min-accuracy", 0.7).stdout
    assert "falls short" in run(*command, "--min-accuracy", 0.95, status=1).stderr
    assert "--min-accuracy" in run(*command, "--min-r2", 0.5, status=2).stderr
    assert "--max-depth is for cross" in run(*command, "--max-depth", 2, status=2).stderr
    assert "--target" in run("evaluate", "tree.json", status=2).stderr


def test_criteria_side_by_side(run, examples):
    command = ("evaluate", examples / "textbook/iris.csv", "--target", "species", "--folds", 5)
    options = ("--criterion", "gini", "--criterion", "gain_ratio", "--vary", "max-depth=1,3")
    result = json.loads(run(*command, *options, "--json").stdout)
    assert [(each["options"], each["score"] > 0.9) for each in result["candidates"]] == [
        ({"criterion": criterion, "max_depth": depth}, depth == 3)
        for criterion in ("gini", "gain_ratio")
        for depth in (1, 3)
    ]
    assert run(*command, *options).stdout.count("  best\n") == 1
    assert "'max-depth'?" in run(*command, "--vary", "max-dept=1", status=2).stderr
    assert "integer" in run(*command, "--vary", "max-depth=x", status=2).stderr
    assert "both" in run(*command, "--vary", "max-depth=1", "--max-depth", 2, status=2).stderr


def test_a_criterion_function_goes_by_its_name(credit):
    def purest(splits):
        return splits.counts.max(axis=2).sum(axis=1)

    vary = {"criterion": ["gini", purest]}
    result = id3gen.cross_validate(credit, "Status", vary=vary, folds=2, max_depth=2)
    assert [each.options["criterion"] for each in result.candidates] == ["gini", "purest"]


def test_figures_on_the_training_rows_are_called_that(credit, credit_model):
    assert "training rows" in credit_model.evaluate(credit[:3000]).remarks[-1]
    assert "seem to be the training rows" in credit_model.report(data=credit[:3000])
    assert "training rows" not in " ".join(credit_model.evaluate(credit[1000:4000]).remarks)


def test_labels_that_no_integer_type_holds_are_not_rounded():
    rows = {"x": [1, 2], "y": [2**63 + 1, -1]}
    assert id3gen.learn(rows, "y", prune=False).predict(rows).tolist() == rows["y"]
