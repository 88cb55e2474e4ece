"""Deployed code gets values as they are stored, and not as the reader cleaned them."""

import csv
import runpy

import duckdb
import pytest
from click.testing import CliRunner

import id3gen
from id3gen.cli import main


def write(path, spellings):
    rows = [{"plan": plan, "y": y} for plan, y in spellings for _ in range(30)]
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, ["plan", "y"])
        writer.writeheader()
        writer.writerows(rows)
    return rows


@pytest.mark.parametrize("count_in", ["memory", "database"])
@pytest.mark.parametrize("algorithm", ["compact", "c4.5", "id3"])
def test_rules_take_every_spelling_that_was_merged(algorithm, count_in, tmp_path):
    spellings = [("Pro", "a"), ("Pro", "a"), ("pro", "a"), *[("Free", "b")] * 4, ("FREE", "b")]
    rows = write(tmp_path / "t.csv", spellings)
    options = {"case": "merge", "algorithm": algorithm, "count_in": count_in}
    model = id3gen.learn(tmp_path / "t.csv", "y", **options)
    assert model.n_leaves == 2
    assert sum("take the same branch" in remark for remark in model.remarks) == 1
    model.save(tmp_path / "tree.json")
    (tmp_path / "rules.py").write_text(
        id3gen.load(tmp_path / "tree.json").compile("python", unseen="error")
    )
    predict = runpy.run_path(tmp_path / "rules.py")["predict"]
    assert [predict(row) for row in rows] == [row["y"] for row in rows]


@pytest.mark.parametrize(("plan", "times"), [("pro ", 1), ("pro", 0), ("", 0)])
def test_trimming_is_pointed_out(plan, times, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "t.csv", [("pro", "a"), (plan, "a"), ("free", "b")])
    for command in (
        "build t.csv --target y --out .",
        "verify tree.json rules.py --data t.csv",
        "predict tree.json t.csv",
    ):
        result = CliRunner().invoke(main, command)
        assert (result.exit_code, result.output.count("trim what you pass")) == (0, times)


@pytest.mark.parametrize("count_in", ["memory", "database"])
@pytest.mark.parametrize(
    ("kind", "usual", "marker"),
    [
        ("FLOAT", "i", "-99.9"),
        ("FLOAT", "i", "-3.4028235e38"),
        ("DATE", "DATE '2020-01-01' + i::INT", "9999-12-31"),
        ("TIMESTAMP", "DATE '2020-01-01' + i::INT", "1970-01-01 00:00:00"),
        ("TIMESTAMP", "DATE '2020-01-01' + i::INT", "9999-12-31 23:59:59.999999"),
        ("TIMESTAMPTZ", "DATE '2020-01-01' + i::INT", "1970-01-01T02:00:00+02:00"),
    ],
)
def test_a_named_gap_in_a_typed_column_is_a_null(kind, usual, marker, count_in):
    def rows(gap):
        x = f"CASE WHEN i % 5 = 0 THEN {gap}::{kind} ELSE ({usual})::{kind} END"
        return duckdb.sql(f"SELECT {x} AS x, i % 5 = 0 OR i < 40 AS y FROM range(100) t (i)")

    clean = id3gen.learn(rows("NULL"), "y")
    model = id3gen.learn(rows(f"'{marker}'"), "y", missing=marker, count_in=count_in)
    assert model.tree.nodes == clean.tree.nodes
    frame = rows(f"'{marker}'").pl()
    assert id3gen.learn(frame, "y", missing=marker).tree.nodes == clean.tree.nodes
    assert list(model.predict(frame)) == frame["y"].to_list()


def test_a_named_gap_takes_no_round_number_along():
    rows = {"x": [99_999_999, 100_000_000] * 30, "y": ["gap", "value"] * 30}
    assert list(id3gen.learn(rows, "y", missing="99999999").predict(rows)) == rows["y"]


@pytest.mark.parametrize(("form", "status"), [("--form view", 1), ("", 0)])
def test_build_fails_a_view_that_would_meet_named_gaps(form, status, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with duckdb.connect("a.duckdb") as database:
        columns = "if(i % 5 = 0, -999, i) AS x, i % 5 = 0 OR i > 40 AS y"
        database.execute(f"CREATE TABLE t AS SELECT {columns} FROM range(100) t (i)")
    command = f"build --db a.duckdb --table t --target y --missing -999 --out . {form}"
    result = CliRunner().invoke(main, command)
    assert (result.exit_code, result.output.count("The SQL needs NULL there")) == (status, status)
