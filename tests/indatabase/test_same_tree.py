"""An engine's counts give the tree that memory gives."""

from functools import cache
from random import Random

import engines
import pytest
from awkward_tables import assert_counted_alike, assert_same_tree, awkward_rows, load_awkward

import id3gen
from id3gen import Feature
from id3gen.indatabase import tally_table
from id3gen.learner import binning

COUNTING = ("sqlite", "duckdb", "postgres", "mysql", "mariadb", "spark")
QUICK = ("sqlite", "duckdb", "postgres")
CLASSIFY = {"target": "label", "ignore": ["amount", "share"]}
REGRESS = {"target": "amount", "ignore": ["label", "share"]}


@cache
def awkward(engine, n_rows):
    return load_awkward(engine, awkward_rows(n_rows))


@pytest.fixture
def coarse_bins(monkeypatch):
    """Make a few thousand rows take the way of a large table: grids, coarse bins and values."""
    monkeypatch.setattr(binning, "SMALL_TABLE_ROWS", 0)


@engines.on(*COUNTING)
@pytest.mark.parametrize("algorithm", ["compact", "id3", "c4.5"])
def test_a_bin_for_each_value(engine, algorithm):
    model = assert_counted_alike(
        engine, *awkward(engine, 400), **CLASSIFY, algorithm=algorithm, max_depth=3, prune=False
    )
    assert model.n_leaves > 6


@engines.on(*COUNTING)
@pytest.mark.usefixtures("coarse_bins")
@pytest.mark.parametrize(
    "options",
    [CLASSIFY, {"target": "amount", "ignore": ["label"], "weight": "share"}],
    ids=["classes", "weighted regression"],
)
def test_coarse_bins(engine, options):
    model = assert_counted_alike(engine, *awkward(engine, 3000), **options, max_depth=4)
    assert model.n_leaves > 6


@engines.on(*QUICK)
@pytest.mark.parametrize("coarse", [False, True])
@pytest.mark.parametrize(
    "options",
    [
        {**CLASSIFY, "prune": False},
        {**CLASSIFY, "algorithm": "c4.5"},
        {**CLASSIFY, "criterion": "gini", "class_weight": "balanced", "max_leaves": 12},
        {**CLASSIFY, "criterion": lambda splits: splits.counts.max(axis=2).sum(axis=1)},
        {**CLASSIFY, "missing": ["A", "0", ""], "categorical": ["day", "WHOLE", "select"]},
        {**CLASSIFY, "case": "merge", "max_depth": 5},
        {"target": "label", "ignore": "amount", "weight": "share", "min_samples_leaf": 20},
        {"target": "flag", "ignore": "share", "max_depth": 4},
        {"target": "WHOLE", "prune": False, "max_depth": 3},
        {"target": "huge", "prune": False, "max_depth": 3},
        REGRESS,
        {**REGRESS, "algorithm": "c4.5", "max_depth": 3},
        {**REGRESS, "algorithm": "id3", "numeric": "single,money,skewed", "max_depth": 2},
    ],
    ids=lambda options: ",".join(f"{name}" for name in options if name != "ignore"),
)
def test_options(engine, options, coarse, request):
    if coarse:
        request.getfixturevalue("coarse_bins")
    assert_counted_alike(engine, *awkward(engine, 1200), **options)


@engines.on("duckdb")
def test_a_table_that_is_large_by_the_real_limit(engine):
    table, rows = awkward(engine, binning.SMALL_TABLE_ROWS + 3000)
    model = assert_counted_alike(engine, table, rows, **CLASSIFY)
    assert model.tree.nodes[0].rows > binning.SMALL_TABLE_ROWS
    assert model.n_leaves > 50


@engines.on(*COUNTING)
def test_fetched_rows(engine):
    table, rows = awkward(engine, 400)
    options = {**CLASSIFY, "prune": False}
    fetched = id3gen.learn(db=engine.db, table=table, **options)
    assert_same_tree(fetched, id3gen.learn(rows, **options))
    assert fetched.remarks[0].startswith("Fetched 400 rows from ")


@engines.on(*COUNTING)
@pytest.mark.parametrize("options", [CLASSIFY, REGRESS], ids=["classes", "regression"])
@pytest.mark.parametrize("count_in", ["database", "memory"])
def test_evaluation(engine, options, count_in):
    table, rows = awkward(engine, 400)
    # The first rows lack some categories, so that the others bring unseen ones.
    seen = [row for row in rows[:150] if row["word"] != "a" and row["label"] != "no"]
    model = id3gen.learn(seen, **options, prune=False, categorical="select")
    found = tally_table(model.tree, None, db=engine.db, table=table, count_in=count_in)
    expected = tally_table(model.tree, rows)
    assert (found.counts, found.unlabelled) == (expected.counts, expected.unlabelled)
    assert found.unseen == expected.unseen != {}
    assert found.moments == {rule: pytest.approx(sums) for rule, sums in expected.moments.items()}


@engines.on("spark")
def test_a_level_that_depends_on_many_columns(engine, monkeypatch):
    """Spark's optimiser can take time exponential in the columns of a filter."""
    monkeypatch.setitem(vars(engine.dialect.counting), "workers", lambda raw: None)
    names = [f"x{n}" for n in range(32)]
    random = Random(0)
    rows = [{name: random.randrange(2) for name in names} for _ in range(2000)]
    for number, row in enumerate(rows):
        group = number % 32
        row |= {"group": group, "y": f"{group} {row[names[group]] and row[names[group - 1]]}"}
    features = [Feature(name, "text" if name == "y" else "integer") for name in rows[0]]
    table, held = engine.load(features, rows), [{"id": 0, **row} for row in rows]
    model = assert_counted_alike(engine, table, held, "y", algorithm="id3", ignore="id")
    assert (model.tree.depth, len(model.tree.tested_features())) == (3, 33)
