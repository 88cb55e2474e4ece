from functools import partial
from itertools import count

import numpy as np
import pytest
from scipy.stats import chi2_contingency

from id3gen import Criterion, Splits
from id3gen.registry import registry_for
from id3gen.testing import check_criterion

BUILT_IN = [entry.item.name for entry in registry_for().entries("criterion")]


def score(criterion, table):
    if isinstance(criterion, str):
        criterion = registry_for().criterion(criterion)
    counts = np.array([table], float)
    classes = tuple(range(counts.shape[2]))
    splits = Splits(counts, np.zeros(1, np.int32), ("x",), classes, counts.sum(axis=(0, 1)))
    return criterion.score(splits).item()


def tsallis(counts, q=2.0):
    return (1 - ((counts / counts.sum()) ** q).sum()) / (q - 1)


@pytest.mark.parametrize("criterion", [*BUILT_IN, Criterion.from_impurity(tsallis)])
def test_the_built_ins_pass_the_checks_for_plugins(criterion):
    check_criterion(criterion)


@pytest.mark.parametrize("table", [[[9, 1], [2, 7]], [[5, 0, 3], [1, 8, 2], [4, 4, 0], [0, 0, 6]]])
def test_chi_square_is_pearsons_statistic_per_row(table):
    expected = chi2_contingency(table, correction=False).statistic / np.sum(table)
    assert score("chi_square", table) == pytest.approx(expected)
    assert score("chi_square", np.pad(table, (0, 1))) == pytest.approx(expected)


def test_hellinger_ignores_how_rare_a_class_is():
    # One class spreads as 9/25 and 16/25, the other as 16/25 and 9/25.
    expected = np.hypot(3 / 5 - 4 / 5, 4 / 5 - 3 / 5)
    assert score("hellinger", [[9, 16], [16, 9]]) == pytest.approx(expected)
    assert score("hellinger", [[9, 16000, 0], [16, 9000, 0]]) == pytest.approx(expected)


def test_hellinger_runs_from_zero_to_root_two():
    assert score("hellinger", [[1, 2, 3], [2, 4, 6]]) == pytest.approx(0)
    assert score("hellinger", [[4, 0], [3, 0]]) == 0
    assert score("hellinger", np.diag([1, 2, 3])) == pytest.approx(2**0.5)


def test_an_impurity_becomes_its_weighted_fall():
    table = [[5, 0, 3], [0, 0, 0], [1, 8, 2], [5, 0, 3]]
    assert score(Criterion.from_impurity(tsallis), table) == pytest.approx(score("gini", table))
    near_entropy = Criterion.from_impurity(partial(tsallis, q=1 + 1e-7), "nats")
    nats = score("information_gain", table) * np.log(2)
    assert score(near_entropy, table) == pytest.approx(nats, rel=1e-5)


def best(splits):
    return splits.counts.max(axis=2).sum(axis=1)


def overwriting(splits):
    scores = best(splits)
    splits.counts.setflags(write=True)
    splits.counts[...] = 0
    return scores


@pytest.mark.parametrize(
    ("criterion", "message"),
    [
        (lambda s: s.counts.sum(axis=1), "shape"),
        (lambda s: (s.counts.max(axis=2) / s.counts.sum(axis=2)).max(axis=1), "NaN"),
        (lambda s: best(s) - np.inf, "vetoed every candidate"),
        (lambda s, calls=count(): best(s) + next(calls), "second call"),  # noqa: B008
        (lambda s: best(s) / best(s).max(), "batch of its own"),
        (lambda s: s.counts[:, 0, 0], "reordered"),
        (lambda s: best(s) / s.counts.shape[1], "empty branch was added"),
        (lambda s: s.counts.sort(), "read-only"),
        (overwriting, "changed splits.counts"),
    ],
)
def test_the_checks_catch_each_kind_of_mistake(criterion, message):
    with pytest.raises(AssertionError, match=message):
        check_criterion(criterion)
