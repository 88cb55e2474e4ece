"""Deployed code gets values as they are stored, and not as the reader cleaned them."""

import csv
import runpy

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
