"""Generated Python and JSON give the answers of `predict`."""

from datetime import date, datetime
from pathlib import Path

import polars as pl
import pytest
from generated import run_code, written
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import id3gen
from id3gen.tables import python_rows
from id3gen.testing.trees import awkward_trees, balanced_tree, chain_tree, random_tree
from id3gen.verification import verify

CREDIT = Path(__file__).parents[2] / "examples" / "credit.csv"
TREES = awkward_trees() | {f"random_{seed}": random_tree(seed) for seed in range(15)}
COLUMNS = {
    pl.Float64: st.floats(),
    pl.Float32: st.floats(width=32),
    pl.Int64: st.integers(-(2**53) + 1, 2**53 - 1),
    pl.String: st.text(max_size=3),
    pl.Boolean: st.booleans(),
    pl.Date: st.dates(date(1, 1, 2), date(9999, 12, 30)),
    pl.Datetime: st.datetimes(datetime(1800, 1, 1), datetime(2200, 1, 1)),
}


def assert_agrees(model, data, rows):
    output = "label,probability,rule" if model.classes else "label,rule"
    labels = model.predict(data).tolist()
    for to in ("python", "json"):
        assert [reply.label for reply in run_code(model.tree, rows, to)] == labels
        replies = run_code(model.tree, rows, to, output=output)
        assert [reply.label for reply in replies] == labels
        assert [reply.rule for reply in replies] == model.apply(data).tolist()
        if model.classes:
            shares = [list(reply.probabilities) for reply in replies]
            assert shares == model.predict_proba(data).tolist()


@pytest.mark.parametrize(
    ("target", "options"),
    [
        ("Status", {}),
        ("Status", {"algorithm": "c4.5"}),
        ("Status", {"prune": False, "class_weight": "balanced"}),
        ("Status", {"algorithm": "id3", "max_depth": 2}),
        ("Amount", {"task": "regression", "max_depth": 6}),
    ],
)
def test_credit(target, options):
    model = id3gen.learn(CREDIT, target, **options)
    assert model.n_leaves > 3
    assert_agrees(model, CREDIT, python_rows(CREDIT, model.tree.features))


@st.composite
def tables(draw):
    size = draw(st.integers(8, 30))
    columns = []
    for index, kind in enumerate(
        draw(st.lists(st.sampled_from(list(COLUMNS)), min_size=1, max_size=3))
    ):
        pool = draw(st.lists(COLUMNS[kind], min_size=2, max_size=6, unique=True))
        values = draw(st.lists(st.sampled_from([*pool, None]), min_size=size, max_size=size))
        columns.append(pl.Series(f"c{index}" + draw(st.text(max_size=3)) + "_", values, kind))
    labels = draw(st.sampled_from([["a", "b", "c"], [0, 1], [False, True], [0.5, 1.25, -7.1]]))
    target = draw(st.lists(st.sampled_from(labels), min_size=size - 2, max_size=size - 2))
    return pl.DataFrame([*columns, pl.Series("y", [*labels[:2], *target])])


@pytest.mark.filterwarnings("ignore:Column")
@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(tables(), st.sampled_from(["compact", "id3", "c4.5"]))
def test_made_up_tables(frame, algorithm):
    # The reader refuses infinity as a category, and in id3 every value is one.
    floats = frame.select(pl.selectors.float()).iter_columns()
    assume(algorithm != "id3" or not any(column.is_infinite().any() for column in floats))
    # Learning from part of the table leaves unseen categories and new gaps in the rest.
    model = id3gen.learn(frame[:-3], "y", algorithm=algorithm, prune=False)
    assert_agrees(model, frame, frame.to_dicts())


@pytest.mark.parametrize("name", TREES)
def test_awkward_trees(name, tmp_path):
    tree = TREES[name]
    for output in ("label", "label,probability,rule" if tree.classes else "rule"):
        files = [written(tmp_path, tree, to, output=output) for to in ("python", "json")]
        for verdict in verify(tree, files):
            assert verdict.passed, verdict.report()


@pytest.mark.parametrize(
    "make", [lambda: chain_tree(1500), lambda: balanced_tree(5000)], ids=["chain", "bush"]
)
def test_deep_and_large_trees_save_load_compile_and_run(make, tmp_path):
    tree = make()
    id3gen.Model(tree).save(tmp_path / "tree.json")
    loaded = id3gen.load(tmp_path / "tree.json").tree
    assert loaded == tree
    files = [written(tmp_path, loaded, to) for to in ("python", "json")]
    for verdict in verify(loaded, files):
        assert verdict.passed, verdict.report()
        assert verdict.leaves_reached == tree.n_leaves
