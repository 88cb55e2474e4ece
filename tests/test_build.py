import runpy
from pathlib import Path

import pytest
from click.testing import CliRunner

import id3gen
from id3gen.cli import main

CREDIT = str(Path(__file__).parents[1] / "examples" / "credit.csv")


def build(out, *options):
    arguments = ["build", CREDIT, "--target", "Status", "--out", str(out), *options]
    return CliRunner().invoke(main, arguments)


def test_build_writes_four_files_and_verifies_three(tmp_path):
    result = build(tmp_path)
    assert result.exit_code == 0
    names = sorted(path.name for path in tmp_path.iterdir())
    assert names == ["rules.json", "rules.py", "rules.sql", "tree.json"]
    assert result.stderr.count("0 disagreements") == 3
    assert id3gen.load(tmp_path / "tree.json").tree == id3gen.learn(CREDIT, "Status").tree


def test_build_passes_options_to_their_targets_and_says_what_it_could_not_run(tmp_path):
    sql = ["--dialect", "postgres", "--form", "view", "--table", "loans", "--column-case", "lower"]
    result = build(tmp_path, *sql, "--unseen", "error")
    assert result.exit_code == 0
    assert "rules.sql: NOT RUN" in result.stderr
    assert "t.seniority <= 2" in (tmp_path / "rules.sql").read_text()
    row = {"Seniority": 1, "Home": "rent", "Job": "fixed", "Records": "Yes"}
    with pytest.raises(ValueError, match="Records"):
        runpy.run_path(str(tmp_path / "rules.py"))["predict"](row)


def test_asking_for_probabilities_prunes_for_them(tmp_path):
    assert build(tmp_path, "--output", "label,probability").exit_code == 0
    assert id3gen.load(tmp_path / "tree.json").tree.training.options == {"prune_for": "probability"}


def test_a_failure_leaves_earlier_outputs_whole(tmp_path):
    build(tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = build(tmp_path, "--max-depth", "1", "--form", "function")
    assert result.exit_code == 2
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    ("command", "name", "remedy"),
    [
        (["learn", CREDIT, "--target", "Status"], "rules.py", "id3gen compile tree.json -o"),
        (["report", "tree.json"], "report.pdf", "in .html"),
    ],
)
def test_a_file_named_for_another_format_is_left_alone(command, name, remedy, tmp_path):
    (path := tmp_path / name).write_text("mine")
    result = CliRunner().invoke(main, [*command, "-o", str(path)])
    assert (result.exit_code, path.read_text()) == (2, "mine")
    assert remedy in result.stderr


def test_an_absent_column_is_not_mistaken_for_another_that_the_tree_tests():
    row = dict.fromkeys(["Seniority", "Records", "Job", "Home", "Assets", "Time"])
    with pytest.raises(id3gen.Id3genError, match=r"^No column named 'Income'. The tree tests it"):
        id3gen.learn(CREDIT, "Status").predict([row])
