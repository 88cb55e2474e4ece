"""A stranger's criterion in the real learner."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import id3gen
from id3gen.information import bits_saved

CREDIT = Path(__file__).parents[2] / "examples" / "credit.csv"
ROWS = [
    {"good": good, "weak": weak, "y": y}
    for good, weak, y in zip("ppqq", "rrrs", "AABB", strict=True)
]
TSALLIS = """
def tsallis(counts, q: float = 2):
    return (1 - ((counts / counts.sum()) ** q).sum()) / (q - 1)

@id3gen.hookimpl
def id3gen_criteria():
    return [id3gen.Criterion.from_impurity(tsallis)]
"""

every_algorithm = pytest.mark.parametrize("algorithm", ["compact", "id3", "c4.5"])


def gain(splits):
    return bits_saved(splits.counts) / splits.counts.sum(axis=(1, 2))


def features_tested(model):
    return [node.test.feature for node in model.tree.nodes if node.test]


@every_algorithm
@pytest.mark.parametrize(("copies", "prune"), [(1, False), (100, True)])
def test_a_cheap_weak_feature_beats_a_dear_good_one(algorithm, copies, prune):
    def per_cost(splits):
        return gain(splits) / np.where(splits.features == "good", 100, 1)

    options = {"algorithm": algorithm, "prune": prune}
    assert features_tested(id3gen.learn(ROWS * copies, "y", **options))[0] == "good"
    model = id3gen.learn(ROWS * copies, "y", criterion=per_cost, **options)
    assert features_tested(model)[0] == "weak"


@every_algorithm
@pytest.mark.parametrize(("scale", "shift"), [(1, -10), (1e-12, 0), (1e12, 0)])
def test_only_the_ranking_matters(algorithm, scale, shift):
    def learned(criterion):
        return id3gen.learn(CREDIT, "Status", algorithm=algorithm, criterion=criterion, max_depth=2)

    assert learned(lambda s: gain(s) * scale + shift).tree.nodes == learned(gain).tree.nodes


@every_algorithm
def test_a_vetoed_feature_is_never_tested(algorithm):
    def learned(criterion):
        return id3gen.learn(CREDIT, "Status", algorithm=algorithm, criterion=criterion, max_depth=4)

    banned = features_tested(learned(gain))[0]
    tested = features_tested(learned(lambda s: np.where(s.features == banned, -np.inf, gain(s))))
    assert tested and banned not in tested
    assert learned(lambda s: gain(s) - np.inf).n_leaves == 1


@pytest.mark.parametrize("algorithm", ["compact", "c4.5"])
def test_a_veto_on_counts_holds_with_gaps_and_many_distinct_values(algorithm):
    random = np.random.default_rng(0)
    x, z = random.random((2, 20_000))
    y = (x > 0.99) | (z < 0.3) ^ (random.random(20_000) < 0.1)
    table = pl.DataFrame({"x": x, "z": np.where(random.random(20_000) < 0.02, np.nan, z), "y": y})

    def no_small_branch(splits):
        return np.where(splits.counts.sum(axis=2).min(axis=1) < 777, -np.inf, gain(splits))

    model = id3gen.learn(table, "y", algorithm=algorithm, criterion=no_small_branch, prune=False)
    assert model.n_leaves > 5
    assert np.unique(model.apply(table), return_counts=True)[1].min() >= 777


@every_algorithm
def test_what_a_criterion_is_shown(algorithm):
    shown = set()

    def spy(splits):
        assert splits.classes == ("A", "B")
        assert splits.class_totals.tolist() == [2, 2]
        for array in (splits.counts, splits.class_totals, splits.feature_index):
            assert not array.flags.writeable
        for feature, counts in zip(splits.features, splits.counts.tolist(), strict=True):
            shown.add((feature, *sorted(map(tuple, counts))))
        return gain(splits)

    id3gen.learn(ROWS, "y", algorithm=algorithm, criterion=spy, prune=False)
    assert shown == {("good", (0, 2), (2, 0)), ("weak", (0, 1), (2, 1))}


def test_a_bare_function_serves_in_regression():
    rows = [{"x": x, "y": 0.5 + 10 * (x > 7)} for x in range(10)]

    def most_even(splits):
        assert splits.sums.shape == splits.counts.shape[:2]
        return splits.counts.min(axis=(1, 2))

    model = id3gen.learn(rows, "y", numeric=["x"], criterion=most_even, max_depth=1, prune=False)
    assert model.tree.nodes[0].test.threshold == 4


@pytest.mark.parametrize("criterion", ["chi_square", "hellinger", "gini"])
@every_algorithm
def test_the_built_ins_learn_from_weighted_real_data(algorithm, criterion):
    options = {"algorithm": algorithm, "max_depth": 3, "class_weight": "balanced"}
    model = id3gen.learn(CREDIT, "Status", criterion=criterion, **options)
    assert (model.predict(CREDIT) == pl.read_csv(CREDIT)["Status"].to_numpy()).mean() > 0.6


def test_a_tree_records_its_criterion_and_outlives_the_plugin(plugin_file, python, tmp_path):
    plugin = plugin_file(TSALLIS)
    choice = ["--plugin", plugin, "--criterion", "tsallis:q=1.5", "--max-depth", 2]
    done = python("-m", "id3gen", "learn", CREDIT, "--target", "Status", *choice, "-o", "tree.json")
    assert done.returncode == 0, done.stderr
    plugin.unlink()

    text = (tmp_path / "tree.json").read_text()
    training = json.loads(text)["training"]
    assert (training["criterion"], training["criterion_parameters"]) == ("tsallis", {"q": 1.5})
    assert plugin.name not in text
    model = id3gen.load(tmp_path / "tree.json")
    assert set(model.predict(CREDIT)) == {"good", "bad"}
    assert "def predict" in model.compile("python")


def test_a_mistake_while_learning_is_one_line_and_writes_nothing(plugin_file, python, tmp_path):
    plugin = plugin_file(TSALLIS)
    choice = ["--plugin", plugin, "--criterion", "tsallis:q=1"]
    done = python("-m", "id3gen", "learn", CREDIT, "--target", "Status", *choice, "-o", "tree.json")
    assert done.returncode == 2
    assert done.stderr.splitlines()[-1].startswith(f"error: Criterion 'tsallis' of plugin {plugin}")
    assert "Traceback" not in done.stderr and "Warning" not in done.stderr
    assert not (tmp_path / "tree.json").exists()
