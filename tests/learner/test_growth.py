"""Each shortcut of the learner, against the plain computation."""

import numpy as np
import polars as pl
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import id3gen
from id3gen.learner import binning, native
from id3gen.learner.memory import growth

ALGORITHMS = ["compact", "c4.5", "id3"]


def mixed_table(rows, seed=0, classes=3):
    rng = np.random.default_rng(seed)
    x, z = rng.normal(size=rows), rng.lognormal(0, 3, rows)
    colour, size = rng.integers(0, 6, rows), rng.integers(0, 9, rows)
    signal = x + (colour % 3) - (z > 2) + size / 5 + rng.normal(size=rows)
    table = pl.DataFrame(
        {
            "x": np.where(rng.random(rows) < 0.1, np.nan, x),
            "z": z,
            "colour": [None if code == 5 else "abcde"[code] for code in colour],
            "size": size,
            "w": rng.random(rows) + 0.1,
            "amount": signal,
        }
    )
    return table.with_columns(y=np.digitize(signal, np.linspace(0.5, 2.5, classes - 1)))


TASKS = {
    "plain": {"target": "y", "ignore": ["amount", "w"]},
    "weighted": {"target": "y", "ignore": ["amount"], "weight": "w", "class_weight": "balanced"},
    "regression": {"target": "amount", "ignore": ["y"], "weight": "w"},
}


@pytest.fixture(params=["exact bins", "coarse bins"])
def bins(request, monkeypatch):
    if request.param == "coarse bins":
        monkeypatch.setattr(binning, "SMALL_TABLE_ROWS", 0)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("task", TASKS)
def test_row_order_threads_and_batches_leave_the_tree_alone(algorithm, task, bins, monkeypatch):
    table = mixed_table(3000)
    options = {**TASKS[task], "algorithm": algorithm, "numeric": ["x", "z"], "prune": False}
    tree = id3gen.learn(table, **options).tree
    assert tree.n_leaves > 100
    assert id3gen.learn(table.sample(fraction=1, shuffle=True, seed=1), **options).tree == tree
    monkeypatch.setattr(native, "THREADS", 3)
    monkeypatch.setattr(native, "_STEPS_WORTH_A_THREAD", 1)
    monkeypatch.setattr(growth, "_BATCH_STATISTICS", 9000)
    assert id3gen.learn(table, **options).tree == tree


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("task", TASKS)
def test_leaves_hold_the_rows_that_prediction_sends_there(algorithm, task, bins):
    table = mixed_table(4000, seed=2)
    options = {"algorithm": algorithm, "numeric": ["x", "z"], "min_samples_leaf": 7, "prune": False}
    model = id3gen.learn(table, **TASKS[task], **options)
    rules, weights = model.apply(table), table["w"].to_numpy()
    for position, rule in model.tree.rule_numbers().items():
        leaf, here = model.tree.nodes[position], rules == rule
        assert leaf.rows == here.sum()
        if leaf.fallback:
            continue
        if task == "regression":
            mean = np.average(table["amount"].to_numpy()[here], weights=weights[here])
            assert leaf.prediction == pytest.approx(mean, rel=1e-10)
        else:
            assert list(leaf.counts) == np.bincount(table["y"].filter(here), minlength=3).tolist()
        if task == "plain":
            assert leaf.rows >= 7


@pytest.mark.parametrize("criterion", ["information_gain", "gini"])
def test_the_same_partition_as_an_independent_learner(criterion):
    table = mixed_table(2000, seed=3).select("x", "z", "size", "y")
    limits = {"max_depth": 4, "min_samples_leaf": 30}
    ours = id3gen.learn(table, target="y", criterion=criterion, prune=False, **limits)
    x = table.drop("y").to_numpy()
    theirs = DecisionTreeClassifier(criterion=criterion.replace("information_gain", "entropy"))
    theirs.set_params(**limits).fit(x, table["y"])
    assert ours.predict_proba(table) == pytest.approx(theirs.predict_proba(x))


def test_the_same_means_as_an_independent_learner():
    table = mixed_table(2000, seed=4).select("x", "z", "size", "amount")
    limits = {"max_depth": 4, "min_samples_leaf": 30}
    ours = id3gen.learn(table, target="amount", prune=False, **limits)
    x = table.drop("amount").to_numpy()
    theirs = DecisionTreeRegressor(**limits).fit(x, table["amount"])
    assert ours.predict(table) == pytest.approx(theirs.predict(x))


def test_the_best_subset_of_categories_is_found():
    rng = np.random.default_rng(5)
    codes = rng.integers(0, 7, 400)
    labels = (rng.random(400) < rng.random(7)[codes]).astype(int)
    table = pl.DataFrame({"c": codes, "y": labels})
    model = id3gen.learn(table, target="y", categorical=["c"], prune=False, max_depth=1)
    subsets = ((mask >> codes) & 1 for mask in range(1, 64))
    best = max(id3gen.information_gain(subset, labels) for subset in subsets)
    assert model.tree.nodes[0].gain == pytest.approx(best)


@pytest.mark.parametrize("algorithm", ["compact", "c4.5"])
@pytest.mark.parametrize("share", [0.37123, 0.0002])
def test_a_clean_cut_in_a_million_values_is_recovered(algorithm, share):
    rng = np.random.default_rng(6)
    x = rng.lognormal(0, 4, 1_000_000)
    near_copy = x * rng.uniform(0.999, 1.001, len(x))
    table = pl.DataFrame({"near_copy": near_copy, "x": x, "y": x > np.quantile(x, 1 - share)})
    model = id3gen.learn(table, target="y", algorithm=algorithm)
    assert model.n_leaves == 2
    assert (model.predict(table) == table["y"].to_numpy()).all()


def test_unpruned_trees_tell_apart_rows_that_share_a_bin():
    x = np.arange(100_000) / 7
    y = np.isin(np.arange(len(x)), [50_000, 50_002, 50_004, 50_005])
    table = pl.DataFrame({"x": x, "y": y})
    assert (id3gen.learn(table, target="y", prune=False).predict(table) == y).all()


def test_outliers_and_infinities_leave_bins_for_the_other_values(bins):
    x = np.append(np.linspace(0, 1, 2000), [1e12, -1e300, np.inf, -np.inf])
    table = pl.DataFrame({"x": x, "y": ((x > 0.3) & (x < 0.6)) | np.isinf(x)})
    model = id3gen.learn(table, target="y", prune=False)
    assert model.n_leaves == 5
    assert (model.predict(table) == table["y"].to_numpy()).all()


def test_exclusive_or_needs_a_first_test_that_gains_nothing():
    rows = [{"a": a, "b": b, "y": a != b} for a in "pq" for b in "pq"] * 20
    assert id3gen.learn(rows, target="y").n_leaves == 4


def test_limits_on_depth_and_split_size():
    table = mixed_table(1000)
    options = {**TASKS["plain"], "prune": False}
    assert [id3gen.learn(table, max_depth=n, **options).depth for n in (0, 1, 3)] == [0, 1, 3]
    nodes = id3gen.learn(table, min_samples_split=100, **options).tree.nodes
    assert 100 <= min(node.rows for node in nodes if node.test) < 150


def test_too_many_categories_times_classes_are_refused_before_counting():
    rows = np.arange(200_000)
    table = pl.DataFrame({"code": (rows % 60_000).astype(str), "y": (rows % 1999).astype(str)})
    with pytest.raises(id3gen.Id3genError, match=r"past the limit of 100,000,000.*'code'"):
        id3gen.learn(table, target="y")


def test_too_many_categories_are_refused():
    table = pl.DataFrame({"code": np.arange(1_000_001), "y": np.arange(1_000_001) % 2})
    with pytest.raises(id3gen.Id3genError, match="1,000,001 categories"):
        id3gen.learn(table, target="y", categorical="code")


def test_growth_stops_at_the_depth_that_a_file_can_hold(monkeypatch):
    monkeypatch.setattr("id3gen.learner.grow.MAX_DEPTH", 50)
    table = pl.DataFrame({"x": np.arange(200) / 3, "y": np.arange(200) % 2})
    with pytest.raises(id3gen.Id3genError, match="--max-depth"):
        id3gen.learn(table, target="y", prune=False)
