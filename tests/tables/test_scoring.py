"""Reading columns as a model typed them, and routing the rows."""

from datetime import UTC, date, datetime

import numpy as np
import pytest

from id3gen import Feature, Id3genError
from id3gen.routing import leaf_positions
from id3gen.tables import python_rows, scoring_table
from id3gen.testing.trees import random_tree
from id3gen.tree import CategoryTest, MissingTest
from id3gen.verification import probe_rows

ANSWER = Feature("x", "text", True, ("no", "yes"))
AGE = Feature("x", "integer")


def test_unseen_values_and_new_gaps_are_counted(save):
    table = scoring_table(save("X,z\nyes,1\nNo,1\nYes,1\nNo,1\n,1\n"), [ANSWER])
    assert table.columns["x"].values.tolist() == [1, 3, 3, 3, 2]
    assert table.unseen == {"x": {"No": 2, "Yes": 1}}
    assert "in 3 rows (the first is row 3): 'No' (2 rows), 'Yes' (1 row)" in table.remarks[0]
    assert "no gaps in training, and has no value in 1 row" in table.remarks[1]


def test_unseen_values_can_be_refused_or_matched():
    with pytest.raises(Id3genError, match=r"'No' \(1 row\).*knows 'no'"):
        scoring_table({"x": ["No"]}, [ANSWER], unseen="error")
    table = scoring_table({"x": ["No", "yes"]}, [ANSWER], unseen="error", case="merge")
    assert table.columns["x"].values.tolist() == [0, 1]


@pytest.mark.parametrize(
    ("feature", "cells", "values"),
    [
        (Feature("x", "text", True, ("1", "true")), ["1", "true", "1.0"], ["1", "true", "1.0"]),
        (Feature("x", "text", True, ("k", "k ")), ["k ", "k  "], ["k ", "k"]),
        (AGE, ["007", "30.5", "NA"], [7, 30.5, None]),
        (Feature("x", "number"), ["1", "NA"], [1.0, None]),
        (Feature("x", "boolean", True, (False, True)), ["1", "FALSE"], [True, False]),
        (Feature("x", "timestamp"), ["2024-01-02"], [datetime(2024, 1, 2)]),
        (Feature("x", "date"), ["2024-01-02 00:00:00"], [date(2024, 1, 2)]),
        (Feature("x", "date"), ["", "NA"], [None, None]),
    ],
)
def test_the_model_types_the_cells(feature, cells, values, save):
    path = save("x,z\n" + "".join(f"{cell},1\n" for cell in cells))
    assert repr([row["x"] for row in python_rows(path, [feature])]) == repr(values)


def test_the_models_markers_apply(save):
    rows = python_rows(save("x,z\nnone,1\nno,1\n?,1\n"), [ANSWER], ("none",), missing="?")
    assert rows == [{"x": None}, {"x": "no"}, {"x": None}]


@pytest.mark.parametrize(
    ("feature", "cell"),
    [
        (AGE, "30"),
        (AGE, True),
        (ANSWER, 1),
        (Feature("x", "date"), datetime(2024, 1, 1, 12)),
        (Feature("x", "timestamp"), datetime(2024, 1, 1, tzinfo=UTC)),
        (Feature("x", "timestamp", utc=True), datetime(2024, 1, 1)),
    ],
)
def test_a_value_of_another_type_is_an_error(feature, cell):
    with pytest.raises(Id3genError, match="'x', row 2: the model needs"):
        scoring_table({"x": [None, cell]}, [feature])


def test_a_word_among_a_files_numbers_is_an_error(save):
    with pytest.raises(Id3genError, match="'x', row 3: 'old' is not a number"):
        scoring_table(save("x\n1\nold\n"), [AGE])


def test_columns_are_bound_by_name():
    features = [Feature("a", "integer"), Feature("b", "integer")]
    assert python_rows({"b": 2, "a": 1, "extra": object()}, features) == [{"a": 1, "b": 2}]
    with pytest.raises(Id3genError, match="No column named 'a'"):
        scoring_table([{"b": 2}], features)
    with pytest.raises(Id3genError, match="both 'a' and 'A'"):
        scoring_table([{"a": 2}], [Feature("a", "integer"), Feature("A", "integer")])


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("x,z\n1,1\n,\n\n2,1\n,\n\n", [1, None, 2, None]),
        ("x\n1\n\n2\n\n", [1, None, 2, None]),
        ('x\r1\r""\r2', [1, None, 2]),
        ("x,z\n", []),
    ],
)
def test_rows_with_nothing_but_gaps_are_kept(text, values, save):
    assert [row["x"] for row in python_rows(save(text), [AGE])] == values


def test_no_rows_give_empty_columns():
    table = scoring_table([], [ANSWER])
    assert (table.n_rows, len(table.columns["x"].values)) == (0, 0)


def leaf_by_hand(tree, row):
    position = 0
    while test := tree.nodes[position].test:
        value = row[test.feature]
        if isinstance(value, date):
            value = (
                value.replace(tzinfo=None) if isinstance(value, datetime) else value
            ).isoformat()
        if value is None or value != value:
            branch = test.missing
        elif isinstance(test, CategoryTest):
            branch = next((i for i, g in enumerate(test.groups) if value in g), test.unseen)
        else:
            branch = 0 if isinstance(test, MissingTest) or value <= test.threshold else 1
        position = tree.nodes[position].children[branch]
    return position


@pytest.mark.parametrize("seed", range(25))
def test_routing_agrees_with_a_walk_down_the_tree(seed):
    tree = random_tree(seed)
    rows = list(probe_rows(tree))
    expected = np.array([leaf_by_hand(tree, row) for row in rows])
    columns = scoring_table(rows, tree.tested_features()).columns
    for n_rows in (len(rows), 250_000):
        picks = np.arange(n_rows) % len(rows)
        picked = {name: type(c)(c.feature, c.values[picks]) for name, c in columns.items()}
        assert (leaf_positions(tree, picked, n_rows) == expected[picks]).all()
