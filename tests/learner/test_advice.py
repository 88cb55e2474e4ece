import re

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner

import id3gen
from id3gen.cli import main


def people(rows):
    rng = np.random.default_rng(0)
    age = rng.integers(18, 80, rows)
    return pl.DataFrame(
        {
            "email": [f"user{i}@example.com" for i in range(rows)],
            "line": np.arange(rows) + 1,
            "CustomerID": rng.permutation(rows) * 17 + 1000,
            "income": rng.permutation(rows) * 13,
            "age": age,
            "y": age + rng.normal(0, 15, rows) > 50,
        }
    )


def names(model):
    return [feature.name for feature in model.tree.features]


@pytest.mark.parametrize("algorithm", ["compact", "c4.5"])
def test_identifiers_are_left_out_with_a_remark(algorithm):
    model = id3gen.learn(people(300), target="y", algorithm=algorithm, prune=False)
    assert names(model) == ["income", "age"]
    assert "'email', 'line', 'CustomerID'" in model.remarks[0]


def test_naming_an_identifier_keeps_it():
    model = id3gen.learn(people(300), target="y", categorical=["email"], numeric=["line"])
    assert names(model) == ["email", "line", "income", "age"]


def test_a_few_rows_are_not_judged_but_remarked_on():
    model = id3gen.learn(people(12), target="y")
    assert len(names(model)) == 5
    assert any("--no-prune" in remark for remark in model.remarks)


def test_identifiers_alone_are_refused():
    with pytest.raises(id3gen.Id3genError, match=r"no column to learn from.*'email'"):
        id3gen.learn(people(300).select("email", "y"), target="y")


def test_a_column_that_gives_away_the_target_is_pointed_out():
    table = people(300).select("age", "y")
    assert id3gen.learn(table, target="y").remarks == ()
    (remark,) = id3gen.learn(table.with_columns(paid=pl.col("y") * 40), target="y").remarks
    assert "'paid' alone gives away" in remark


@pytest.mark.parametrize("rows", [1000, 25_000])
def test_the_printed_accuracy_is_not_the_training_accuracy(tmp_path, rows):
    rng = np.random.default_rng(1)
    pl.DataFrame({"x": rng.random(rows), "y": rng.random(rows) > 0.3}).write_csv(tmp_path / "t.csv")
    arguments = ["learn", str(tmp_path / "t.csv"), "--target", "y", "--no-prune"]
    last = CliRunner().invoke(main, arguments).stdout.split("\n\n")[-1]
    unseen, baseline = map(float, re.findall(r"([\d.]+)%", last))
    assert unseen == pytest.approx(58, abs=4)
    assert baseline == pytest.approx(70, abs=3)
