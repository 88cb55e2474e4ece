import numpy as np
import polars as pl
import pytest

import id3gen


@pytest.fixture(scope="module")
def rare():
    """Two positives in a hundred, most of them where x is large, though never a majority."""
    rng = np.random.default_rng(0)
    x = rng.random(20_000)
    y = np.where(rng.random(len(x)) < np.where(x > 0.9, 0.15, 0.005), "fraud", "fine")
    return pl.DataFrame({"x": x, "noise": rng.random(len(x)), "y": y})


HIGH_AND_LOW = [{"x": 0.95, "noise": 0.5}, {"x": 0.5, "noise": 0.5}]


def test_a_rare_class_keeps_its_useful_tests_and_is_remarked_on(rare):
    model = id3gen.learn(rare, target="y")
    assert model.predict_proba(HIGH_AND_LOW)[:, 1] == pytest.approx([0.15, 0.005], rel=0.2)
    (remark,) = model.remarks
    assert "never predicts 'fraud'" in remark
    assert "--class-weight" in remark


@pytest.mark.parametrize(
    "options",
    [
        {"class_weight": "balanced"},
        {"class_weight": {"fraud": 20}},
        {"class_weight": "fraud=20, fine=1"},
        {"costs": "fraud:fine=20"},
        {"costs": {"fraud": {"fine": 20}}},
        {"costs": {("fraud", "fine"): 20}},
    ],
)
def test_weights_and_costs_bring_out_the_rare_class(rare, options):
    model = id3gen.learn(rare, target="y", **options)
    assert list(model.predict(HIGH_AND_LOW)) == ["fraud", "fine"]
    assert model.n_leaves <= 3
    assert sum(node.rows for node in model.tree.nodes if not node.test) == len(rare)


def test_costs_change_labels_but_not_probabilities():
    rows = [{"x": "a", "y": y} for y in "AAAAABBBCC"]
    model = id3gen.learn(rows, target="y", costs="C:A=10,C:B=10")
    assert model.predict(rows)[0] == "C"
    assert model.predict_proba(rows)[0].tolist() == [0.5, 0.3, 0.2]
    assert id3gen.learn(rows, target="y", costs="C:A=10,A:C=10").predict(rows)[0] == "B"


@pytest.mark.parametrize("algorithm", ["compact", "c4.5"])
def test_whole_weights_give_the_tree_of_the_repeated_rows(algorithm):
    rng = np.random.default_rng(1)
    x = rng.integers(0, 30, 300)
    table = pl.DataFrame(
        {"x": x, "y": x + rng.normal(0, 6, 300) > 15, "w": rng.integers(0, 5, 300)}
    )
    repeated = table[np.arange(300).repeat(table["w"])].drop("w")
    options = {"target": "y", "algorithm": algorithm, "min_samples_leaf": 4}
    trees = id3gen.learn(table, weight="w", **options).tree, id3gen.learn(repeated, **options).tree
    weighted, plain = ([(n.test, n.prediction, n.shares) for n in tree.nodes] for tree in trees)
    assert len(plain) > 1
    assert weighted == plain


def test_the_scale_of_fractional_weights_is_immaterial(rare):
    weights = np.random.default_rng(2).random(len(rare)) + 0.5
    trees = [
        id3gen.learn(rare.with_columns(w=weights * scale), target="y", weight="w").tree
        for scale in (1e-6, 1, 1e6)
    ]
    assert len({tuple(node.test for node in tree.nodes) for tree in trees}) == 1
    assert trees[0].n_leaves > 1


def test_pruning_for_probability_keeps_tests_that_change_no_label():
    rows = [
        {"x": x, "y": y}
        for x, n in (("a", 10), ("b", 60), ("c", 97))
        for y in "Y" * n + "N" * (100 - n)
    ]
    assert id3gen.learn(rows, target="y").n_leaves == 2
    assert id3gen.learn(rows, target="y", prune_for="probability").n_leaves == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"class_weight": "fruad=3"}, "Did you mean 'fraud'"),
        ({"class_weight": "balance"}, "'balanced'"),
        ({"class_weight": {"fraud": -1}}, "from 0 to"),
        ({"class_weight": "fraud=0,fine=0"}, "Every class"),
        ({"costs": "fraud:fine=1e308"}, "from 0 to"),
        ({"costs": "fraud=3"}, "ACTUAL:PREDICTED=COST"),
        ({"costs": "fraud:fraud=3"}, "more than the right answer"),
        ({"max_dept": 3}, "Did you mean 'max_depth'"),
        ({"algorithm": "c45"}, "Did you mean 'c4.5'"),
        ({"max_leaves": 0}, "--max-leaves"),
        ({"min_samples_leaf": 0.1}, "whole number"),
        ({"min_gain": float("nan")}, "finite"),
    ],
)
def test_bad_options_name_the_remedy(rare, options, message):
    with pytest.raises(id3gen.Id3genError, match=message):
        id3gen.learn(rare, target="y", **options)


def test_the_baseline_is_the_majority_whatever_the_class_weights(rare):
    result = id3gen.cross_validate(rare, "y", folds=2, class_weight={"fraud": 100})
    assert result.baseline == pytest.approx((rare["y"] == "fine").mean())


@pytest.mark.parametrize("size", [1e-300, 1e300])
def test_a_target_too_small_or_large_to_square_is_refused(size):
    with pytest.raises(id3gen.Id3genError, match=r"'y'.*Rescale"):
        id3gen.learn([{"x": 1, "y": size}, {"x": 2, "y": 3 * size}], "y", task="regression")
