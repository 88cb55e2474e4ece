"""`verify`: what it runs, what it reports, and that it cannot pass without checking."""

import math
import sqlite3
from contextlib import closing
from datetime import date, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import polars as pl
import pytest
from click.testing import CliRunner
from generated import written
from oracle import leaf_of

import id3gen
from id3gen.cli import main
from id3gen.testing.trees import awkward_trees, balanced_tree
from id3gen.verification import probe_rows, verify

TREES = awkward_trees()
CREDIT = Path(__file__).parents[2] / "examples" / "credit.csv"
MODEL = id3gen.load(Path(__file__).parents[1] / "compiler" / "golden" / "credit-tree.json")
RUNNER = """
import id3gen
from id3gen import Reply, Run
from id3gen.compiler import CannotRun

def run(trial):
    right = [Reply("yes")] * len(trial.rows)
    {}

@id3gen.hookimpl
def id3gen_targets():
    return [id3gen.Target("mine", ".mine", "mine.j2", runner=run)]
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    MODEL.save("tree.json")
    for to in ("python", "json"):
        written(tmp_path, MODEL.tree, to)


def run(*arguments):
    return CliRunner().invoke(main, ["verify", *map(str, arguments)])


def edit(file, old, new):
    code = Path(file).read_text()
    assert old in code
    Path(file).write_text(code.replace(old, new, 1))


def test_probes_hold_thresholds_their_neighbours_and_gaps():
    values = [row["x"] for row in probe_rows(TREES["weighted"])]
    assert {1.5, math.nextafter(1.5, 0), math.nextafter(1.5, 2), math.inf, None} <= set(values)
    assert any(value != value for value in values)


def test_probes_hold_every_category_and_near_misses():
    values = {row["colour"] for row in probe_rows(TREES["fallback"])}
    assert {"red", "blue", "RED", "red ", " red", "", "never seen", None} <= values
    tree = TREES["many_categories"]
    assert {row["postcode"] for row in probe_rows(tree)} >= set(tree.features[0].categories)


def test_probes_reach_every_leaf_and_grow_in_step_with_the_tree():
    small, large = balanced_tree(100), balanced_tree(1000)
    rows = probe_rows(large)
    assert {leaf_of(large, row) for row in rows} == set(large.rule_numbers())
    assert len(rows) < 13 * len(probe_rows(small))


def test_good_files_pass_with_the_users_rows():
    result = run("tree.json", "rules.py", "rules.json", "tree.json", "--data", CREDIT)
    assert (result.exit_code, result.stdout.count("\n")) == (0, 2)
    for line in result.stdout.splitlines():
        assert "0 disagreements" in line
        assert "(4,454 yours), 11 of 11 leaves reached" in line


@pytest.mark.parametrize(
    "column",
    [
        pl.Series([datetime(2024, 1, 1, hour, tzinfo=ZoneInfo("Asia/Tokyo")) for hour in (1, 2)]),
        pl.Series([datetime.min, datetime.max]),
        pl.Series([date(9999, 12, 30), date.max]),
        pl.Series([2**63 + 5, 2**64 - 1], dtype=pl.UInt64),
        pl.Series([1e308, 1.7e308]),
        pl.Series([0.0, 5e-324]),
        pl.Series(["a\0", "a"]),
    ],
)
def test_extreme_values_in_the_users_rows(column, tmp_path):
    frame = pl.DataFrame({"x": column, "y": ["A", "B"]})
    tree = id3gen.learn(frame, "y", prune=False).tree
    files = [written(tmp_path, tree, to) for to in ("python", "json")]
    for verdict in verify(tree, files, data=frame):
        assert verdict.passed, verdict.report()
        assert (verdict.data_rows, verdict.leaves_reached) == (2, 2)


def test_a_hand_edit_is_shown_with_its_rows():
    edit("rules.py", "income > 91", "income > 99")
    result = run("tree.json", "rules.py", "rules.json", "--data", CREDIT)
    assert result.exit_code == 1
    assert "rules.py: FAILED" in result.stdout
    assert "rules.json: ok" in result.stdout
    assert result.stdout.count("data row ") == 5
    assert "tree: 'good'\n    code: 'bad'" in result.stdout


@pytest.mark.parametrize("options", [{"max_depth": 1}, {"max_leaves": 30, "prune": False}])
def test_stale_files_fail(options):
    retrained = id3gen.learn(CREDIT, "Status", **options).tree
    assert [each.failed for each in verify(retrained, ["rules.py", "rules.json"])] == [True, True]


@pytest.mark.parametrize(
    "condition",
    [
        'row["Income"] == 777',
        "seniority == 7",
        "40 < seniority < 42",
        'row["Job"] == "astronaut"',
        'row["Home"] in ("boat", "tent")',
        'row["Time"] == 13 and row["Job"] == "astronaut"',
        'row["Job"] == "partime"',
        'row["Income"] is None',
        'row.get("Friend")',
        '"Friend" in row',
    ],
)
def test_an_added_condition_is_caught(condition):
    last = '    return "good"  # rule 11'
    edit("rules.py", last, f'    if {condition}:\n        return "bad"\n{last}')
    assert verify(MODEL.tree, "rules.py")[0].n_disagreements


def test_a_category_added_on_a_line_of_its_own_is_caught(tmp_path):
    tree = TREES["many_categories"]
    edit(written(tmp_path, tree, "python"), '    "P0002",\n', '    "P0002",\n    "Q1",\n')
    edit(written(tmp_path, tree, "json"), '"P0002", ', '"P0002", "Q1", ')
    assert [each.failed for each in verify(tree, ["rules.py", "rules.json"])] == [True, True]


@pytest.mark.parametrize(
    ("tree", "options", "old", "new"),
    [
        ("boolean_labels", {}, "return True", "return 1"),
        ("integer_labels", {}, "return 0", 'return "0"'),
        ("regression", {}, "0.3333333333333333", "0.333333333333333"),
        ("weighted", {"output": "label,probability"}, "0.25", "0.26"),
        ("weighted", {"output": "label,rule"}, '"rule": 2', '"rule": 1'),
        ("weighted", {"output": "label,rule"}, '"label": "A"', '"label": None'),
        ("weighted", {}, 'return "A"', 'return ["A"]'),
        ("fallback", {"unseen": "error"}, '{"blue", "red"}', '{"blue"}'),
        ("fallback", {"unseen": "error"}, '{"blue", "red"}', '{"blue", "red", "green"}'),
    ],
)
def test_every_output_is_compared_exactly(tree, options, old, new, tmp_path):
    edit(written(tmp_path, TREES[tree], "python", **options), old, new)
    assert verify(TREES[tree], "rules.py")[0].n_disagreements


def test_harmless_edits_pass():
    edit("rules.py", "def predict(row):", 'print("loaded")\n\n\ndef predict(row):  # checked')
    Path("rules.py").write_bytes(
        b"\xef\xbb\xbf" + Path("rules.py").read_bytes().replace(b"\n", b"\r\n")
    )
    assert run("tree.json", "rules.py").exit_code == 0


@pytest.mark.parametrize(
    ("file", "code", "complaint"),
    [
        ("rules.py", "", "function named predict"),
        ("rules.py", "def predict(row:", "SyntaxError"),
        ("rules.py", "import numpy", "No module named 'numpy'"),
        ("rules.py", "raise SystemExit", "ended the interpreter"),
        ("rules.py", "def predict(row): pass", "code: no answer"),
        ("rules.json", '{"format": "id3gen-rules"', "does not hold valid rules"),
    ],
)
def test_a_broken_file_fails(file, code, complaint):
    Path(file).write_text(code)
    result = run("tree.json", file)
    assert result.exit_code == 1
    assert complaint in result.stdout


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        ("return Run('E', right)", 0, "ok in E"),
        ("return Run('E', [])", 1, "answered 0 of 1 rows"),
        ("return Run('E', [None])", 1, "ran none of the rows"),
        ("return Run('E', right, ['Column x is text.'])", 1, "Column x is text."),
        ("return Run('E', right, fetched=iter([({}, Reply('no'))]))", 1, "table row {}"),
        ("raise CannotRun('Install E.')", 2, "NOT RUN. Install E."),
        ("return 1 / 0", 2, "plugin.py failed: ZeroDivisionError"),
    ],
)
def test_only_rows_that_ran_can_pass(body, status, message):
    id3gen.Model(TREES["one_leaf"]).save("tree.json")
    Path("plugin.py").write_text(RUNNER.format(body))
    Path("rules.mine").touch()
    result = run("tree.json", "rules.mine", "--plugin", "plugin.py")
    assert result.exit_code == status
    assert message in result.output


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("gone.py", "gone.py"),
        ("tree.json", "no file to verify"),
        ("empty.csv", "Give --to"),
        ("rules.py --data empty.csv", "no rows"),
        ("rules.py --emit-sql", "no self-checking query"),
        ("rules.py rules.json --emit-sql", "one SQL file"),
        ("rules.py --table loans", "--table needs --db"),
        ("rules.py --db sqlite:///loans.db --table loans", "No row of loans was checked"),
    ],
)
def test_bad_usage(arguments, complaint):
    Path("empty.csv").write_text(CREDIT.read_text().partition("\n")[0] + "\n")
    result = run("tree.json", *arguments.split())
    assert result.exit_code == 2
    assert complaint in result.stderr


def test_the_self_checking_query_returns_the_rows_that_disagree(tmp_path):
    def disagreeing():
        with closing(sqlite3.connect(":memory:")) as connection:
            return connection.execute(run("tree.json", "rules.sql", "--emit-sql").stdout).fetchall()

    written(tmp_path, MODEL.tree, "sql")
    assert disagreeing() == []
    edit("rules.sql", " 91", " 92")
    assert disagreeing()
