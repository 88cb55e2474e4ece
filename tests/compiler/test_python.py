"""What generated Python does with the values that real rows hold."""

import math
import os
import subprocess
import sys
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from generated import python_module, written

from id3gen import Feature, Id3genError
from id3gen.compiler import compile_tree
from id3gen.testing.sketches import Leaf, Split, tree_from
from id3gen.testing.trees import awkward_trees, random_tree
from id3gen.tree import CategoryTest, ThresholdTest
from id3gen.verification import verify

TREES = awkward_trees()
GAPS = [None, math.nan, np.float32("nan"), Decimal("NaN"), pd.NA, pd.NaT, np.datetime64("NaT", "s")]


def predict(tree, value, **options):
    tree = TREES[tree] if isinstance(tree, str) else tree
    return python_module(tree, **options)["predict"]({tree.features[0].name: value})


def cut_at(threshold, kind="number", missing=0):
    split = Split(ThresholdTest("x", threshold, missing), [Leaf("low"), Leaf("high")])
    return tree_from(split, Feature("x", kind))


@pytest.mark.parametrize(
    ("threshold", "kind", "value", "expected"),
    [
        (0.1, "number", np.float32(0.1), "high"),
        (0.1, "number", np.float64(0.1), "low"),
        (0.3, "number", np.float16(0.3), "high"),
        (0.3, "number", Decimal("0.3"), "low"),
        (0.3, "number", Fraction(3, 10), "low"),
        (0.5, "number", 1, "high"),
        (30, "integer", Decimal("30.000000000000000000001"), "low"),
        (30, "integer", 30.5, "high"),
        (30, "integer", np.uint8(31), "high"),
        (30, "integer", -math.inf, "low"),
        (16777219, "integer", np.float32(16777220), "high"),
        (2.0**53, "number", 2**53 + 1, "low"),
        (2**53, "integer", 2**53 + 1, "low"),
    ],
)
@pytest.mark.parametrize("missing", [0, 1])
def test_numbers_compare_as_float64(threshold, kind, value, expected, missing):
    assert predict(cut_at(threshold, kind, missing), value) == expected


@pytest.mark.parametrize("threshold", [2**53, 1e30, -1e30])
def test_integers_against_huge_thresholds(threshold, tmp_path):
    tree = cut_at(threshold, "integer")
    assert verify(tree, written(tmp_path, tree, "python"))[0].passed


@pytest.mark.parametrize("gap", GAPS, ids=repr)
def test_every_spelling_of_missing(gap):
    assert predict(cut_at(1.5, missing=0), gap) == "low"
    assert predict(cut_at(1.5, missing=1), gap) == "high"
    for tree in (
        "collation",
        "booleans",
        "integer_categories",
        "number_categories",
        "date_categories",
        "timestamp_categories",
    ):
        assert predict(tree, gap) == predict(tree, gap, unseen="error") == "missing"
    for tree in ("dates", "timestamps", "utc_timestamps"):
        assert predict(tree, gap) == "top"


@pytest.mark.parametrize(
    ("tree", "value", "expected"),
    [
        ("collation", np.str_("K"), "c1"),
        ("collation", "nan", "unseen"),
        ("booleans", np.True_, "c1"),
        ("booleans", 0, "c0"),
        ("integer_categories", 10.0, "c3"),
        ("integer_categories", np.int8(-1), "c0"),
        ("integer_categories", Decimal(1), "c2"),
        ("integer_categories", 0.5, "unseen"),
        ("number_categories", Decimal("0.1"), "c2"),
        ("number_categories", np.float32(0.1), "unseen"),
        ("number_categories", -0.0, "c1"),
        ("date_categories", pd.Timestamp("2024-02-29"), "c1"),
        ("timestamps", pd.Timestamp("2024-01-02"), "c1"),
        ("utc_timestamps", datetime(2024, 1, 2, 2, tzinfo=timezone(timedelta(hours=2))), "c1"),
        ("utc_timestamps", datetime(2024, 1, 2, 2, tzinfo=UTC), "c2"),
    ],
)
def test_other_libraries_values(tree, value, expected):
    assert predict(tree, value) == expected


@pytest.mark.parametrize(
    ("tree", "value"),
    [
        ("thresholds", "3"),
        ("thresholds", ""),
        ("thresholds", "nan"),
        ("thresholds", True),
        ("thresholds", np.array([1.0])),
        ("collation", 1),
        ("collation", b"k"),
        ("booleans", "true"),
        ("booleans", 2),
        ("integer_categories", "1"),
        ("integer_categories", True),
        ("dates", "2024-01-01"),
        ("dates", datetime(2024, 2, 29, 12)),
        ("timestamps", date(2024, 1, 1)),
        ("timestamp_categories", datetime(2024, 1, 2, tzinfo=UTC)),
    ],
)
def test_a_value_of_the_wrong_type_raises(tree, value):
    with pytest.raises(TypeError, match="Column 'x' must be"):
        predict(tree, value)


def test_an_absent_column_raises():
    with pytest.raises(KeyError, match="colour"):
        python_module(TREES["fallback"])["predict"]({"color": "red"})


def test_one_output_is_bare_and_several_are_a_dict():
    tree, shares = TREES["weighted"], {"A": 0.25, "B": 0.75}
    assert predict(tree, 1) == "B"
    assert predict(tree, 1, output="rule") == 1
    assert predict(tree, 1, output="probability") == shares
    assert predict(tree, 1, output="rule, label,probability") == {
        "label": "B",
        "probability": shares,
        "rule": 1,
    }


def test_unseen_categories_can_be_refused(tmp_path):
    tree = TREES["fallback"]
    assert predict(tree, "Blue") == "A"
    assert predict(tree, "blue", unseen="error") == "B"
    with pytest.raises(ValueError, match="'colour' has the unseen value 'Blue'"):
        predict(tree, "Blue", unseen="error")
    assert verify(tree, written(tmp_path, tree, "python", unseen="error"))[0].passed


def test_column_names_that_python_would_confuse_stay_apart(tmp_path):
    names = ["ﬁ", "fi", "µ", "μ", "x", "row", "type", "nan", "_text", "score", "", "a\0b", "\u202e"]
    sketch = Leaf("none")
    for index, name in enumerate(names * 2):
        test = CategoryTest(name, ((f"v{index}",), ()), missing=1, unseen=1)
        sketch = Split(test, [Leaf(f"c{index}"), sketch])
    tree = tree_from(sketch, *(Feature(name, "text", categorical=True) for name in names))
    (verdict,) = verify(tree, written(tmp_path, tree, "python", name="score"))
    assert verdict.passed, verdict.report()


@pytest.mark.parametrize(
    "options",
    [
        {"name": "a b"},
        {"name": "class"},
        {"name": "float"},
        {"name": "OUTPUTS"},
        {"name": ""},
        {"name": 3},
        {"unseen": "no"},
    ],
)
def test_bad_options(options):
    with pytest.raises(Id3genError, match=r"cannot name|'allow' or 'error'"):
        compile_tree(TREES["one_leaf"], **options)


def nested(depth):
    """Give a chain in which each test sits inside the `if` of the one before."""
    sketch = Leaf("end")
    for level in range(depth):
        sketch = Split(ThresholdTest("x", level + 0.5, 1), [sketch, Leaf(f"c{level % 2}")])
    return tree_from(sketch, Feature("x", "number"))


def test_deep_nesting_moves_into_helper_functions(tmp_path):
    tree = nested(1500)
    path = written(tmp_path, tree, "python")
    assert "def _part_100(row):" in path.read_text()
    assert verify(tree, path)[0].passed


def test_nesting_past_the_recursion_limit_is_refused():
    with pytest.raises(Id3genError, match="--max-leaves"):
        compile_tree(nested(6100))


def test_output_does_not_depend_on_the_hash_seed():
    script = (
        "from id3gen.compiler import compile_tree; from id3gen.testing.trees import random_tree\n"
        "for seed in range(20): print(ascii([compile_tree(random_tree(seed), unseen='error'),"
        " compile_tree(random_tree(seed), 'json')]))"
    )
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    )
    assert first == second


@pytest.mark.parametrize("rules", [[], ["--select", "E4,E7,E9,F,W,I,B,UP,SIM,C4,RET,PIE"]])
def test_ruff_finds_nothing(rules, tmp_path):
    if not os.environ.get("CI"):
        pytest.importorskip("ruff", reason="ruff is in the lint extra")
    trees = [*TREES.values(), *map(random_tree, range(40))]
    for index, tree in enumerate(trees):
        for kind, options in enumerate([{}, {"output": "label,rule", "unseen": "error"}]):
            (tmp_path / f"m{index}_{kind}.py").write_bytes(compile_tree(tree, **options).encode())
    command = [sys.executable, "-m", "ruff", "check", "--isolated", "--no-cache", *rules, tmp_path]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
