from itertools import combinations
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import id3gen
from id3gen.learner.budget import best_within

CREDIT = Path(__file__).parents[2] / "examples" / "credit.csv"


def noise(rows, seed):
    rng = np.random.default_rng(seed)
    columns = {f"x{i}": rng.normal(size=rows) for i in range(8)}
    return pl.DataFrame(columns).with_columns(c=rng.integers(0, 40, rows).astype(str)), rng


def test_the_default_credit_tree_is_small_and_generalises():
    table = pl.read_csv(CREDIT)
    model = id3gen.learn(table[:3000], target="Status")
    assert 4 <= model.n_leaves <= 20
    assert (model.predict(table[3000:]) == table["Status"].to_numpy()[3000:]).mean() > 0.75


@pytest.mark.parametrize("regression", [False, True])
def test_noise_gives_one_leaf(regression):
    table, rng = noise(3000, 0)
    y = rng.random(3000)
    model = id3gen.learn(table.with_columns(y=y if regression else y > 0.7), target="y")
    assert model.n_leaves == 1
    assert model.remarks


def test_regression_recovers_steps_under_noise():
    table, rng = noise(3000, 1)
    steps = 1e9 + 2.0 * (table["x0"] > 0).to_numpy() + (table["x1"] > 1).to_numpy()
    model = id3gen.learn(table.with_columns(y=steps + rng.normal(0, 0.3, 3000)), target="y")
    assert model.n_leaves == 4
    assert abs(model.predict(table) - steps).mean() < 0.03


@pytest.mark.parametrize("seed", range(30))
def test_the_leaf_budget_is_spent_as_well_as_by_brute_force(seed):
    rng = np.random.default_rng(seed)
    tests, most = list(range(9)), int(rng.integers(1, 9))
    parents = [-1, *(int(rng.integers(0, test)) for test in tests[1:])]
    extra, benefits = rng.integers(1, 3, 9).tolist(), rng.normal(0.5, 1, 9).tolist()

    def allowed(chosen):
        connected = all(parents[test] in (-1, *chosen) for test in chosen)
        return connected and sum(extra[test] for test in chosen) < most

    def worth(chosen):
        return sum(benefits[test] for test in chosen)

    subsets = (subset for size in range(10) for subset in combinations(tests, size))
    chosen = best_within(most, tests, parents, extra, benefits)
    assert allowed(chosen)
    assert worth(chosen) == pytest.approx(max(map(worth, filter(allowed, subsets))))


@pytest.mark.parametrize("algorithm", ["compact", "c4.5", "id3"])
def test_more_leaves_never_fit_worse(algorithm):
    table = pl.read_csv(CREDIT).select("Status", "Home", "Records", "Job", "Marital", "Time")
    right = []
    for most in (1, 2, 3, 5, 8, 13, 40):
        model = id3gen.learn(table, "Status", algorithm=algorithm, max_leaves=most, prune=False)
        assert model.n_leaves <= most
        right.append((model.predict(table) == table["Status"].to_numpy()).sum())
    assert right == sorted(right)
    assert right[0] < right[-1]


def test_two_leaves_go_to_the_test_that_saves_most_errors():
    table = pl.read_csv(CREDIT)
    assert id3gen.learn(table, "Status").tree.nodes[0].test.feature == "Seniority"
    stump = id3gen.learn(table, "Status", max_leaves=2)
    assert stump.tree.nodes[0].test.feature == "Job"
    assert set(stump.predict(table)) == {"good", "bad"}


def test_a_large_noisy_table_does_not_grow_a_tree_of_luck():
    table, rng = noise(200_000, 2)
    table = table.with_columns(y=table["x0"].to_numpy() + rng.normal(0, 2, len(table)) > 0)
    assert id3gen.learn(table, target="y").n_leaves <= 4
