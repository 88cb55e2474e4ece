"""Small tables that have broken other tree tools, from learning through to each engine."""

import math
import sqlite3
import subprocess
import sys
from contextlib import closing

import duckdb
import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner
from generated import python_module, run_code, written

import id3gen
from id3gen.cli import main
from id3gen.verification import verify

pytestmark = pytest.mark.filterwarnings("ignore:Column")

ENGINES = [
    ("python", {}),
    ("json", {}),
    ("sql", {"dialect": "sqlite"}),
    ("sql", {"dialect": "duckdb"}),
]
LITERALS = ["a,b", "O'Neil", "C:\\", "50%", "${x}", "line\nbreak"]
#: Each is a column, its labels, and more values to score with the labels that they must get.
ONE_COLUMN = {
    "no default branch": (["red", "red", "blue"], "AAB", {"green": "A"}),
    "missing after export": ([*"aaaabbbccc"], ["yes"] * 4 + ["no"] * 6, {}),
    "null is not zero": ([10, 12, 40, 50, 60], ["kid"] * 2 + ["adult"] * 3, {None: "adult"}),
    "empty text against null": (["", "x", "x", None], "ABBB", {}),
    "only gaps tell apart": ([1.0, 1.0, None, None], "AABB", {}),
    "infinity": ([1.0, math.inf], "AB", {}),
    "rounded threshold": ([2e-9, 6e-9], "AB", {}),
    "narrowing cast": ([16777216, 16777217], "AB", {}),
    "unescaped literal": (LITERALS, "ABCDEF", {}),
    "value altered": (["9:30", "9.30", "9 30"], "ABC", {}),
    "text literal": (["Łódź", "Lodz"], "AB", {}),
    "collation": (["k", "K", "k "], "ABC", {}),
}


def learn(columns, **options):
    return id3gen.learn(pl.DataFrame(columns), "y", **{"prune": False, **options})


def answers(model, columns):
    """Give the labels of `predict`, having checked that every engine gives them, types and all."""
    frame = pl.DataFrame(columns)
    labels = model.predict(frame).tolist()
    for to, options in ENGINES:
        replies = run_code(model.tree, frame.to_dicts(), to, **options)
        assert [repr(reply.label) for reply in replies] == [*map(repr, labels)], (to, options)
    return labels


def probabilities(model, columns):
    frame = pl.DataFrame(columns)
    shares = model.predict_proba(frame).tolist()
    for to, options in ENGINES:
        replies = run_code(model.tree, frame.to_dicts(), to, output="probability", **options)
        assert [list(reply.probabilities) for reply in replies] == shares, (to, options)
    return [dict(zip(model.classes, row, strict=True)) for row in shares]


@pytest.mark.parametrize("case", ONE_COLUMN)
def test_one_column(case, tmp_path):
    values, labels, more = ONE_COLUMN[case]
    learn({"x": values, "y": [*labels]}).save(tmp_path / "tree.json")
    model = id3gen.load(tmp_path / "tree.json")
    *known, _ = answers(model, {"x": [*values, *more, None]})
    assert known == [*labels, *more.values()]


@pytest.mark.parametrize("algorithm", ["id3", "c4.5"])
def test_multiway_tests_have_a_default_branch(algorithm):
    model = learn({"x": ["red"] * 4 + ["blue"] * 2, "y": [*"AAAABB"]}, algorithm=algorithm)
    assert answers(model, {"x": ["blue", "green", None]}) == [*"BAA"]


@pytest.mark.parametrize("order", ["xz", "zx"])
def test_gain_with_gaps(order):
    columns = {"x": [*"ppqq", *[None] * 4], "z": [*"rrrrrrss"]}
    table = {name: columns[name] for name in order} | {"y": [*"AABBABAB"]}
    root = learn(table, algorithm="id3").tree.nodes[0]
    assert (root.test.feature, root.gain) == ("x", pytest.approx(0.5))


def test_boundary_operator():
    model = learn({"x": [10.5, 20.5], "y": [*"AB"]})
    cut = float(model.tree.nodes[0].test.threshold)
    values = [math.nextafter(cut, 0), cut, math.nextafter(cut, 99)]
    assert answers(model, {"x": values}) == [*"AAB"]


def test_integers_past_float64_split_or_are_refused_by_name():
    table = {"serial": [2**53, 2**53 + 1], "y": [*"AB"]}
    try:
        model = learn(table)
    except id3gen.Id3genError as error:
        assert "'serial'" in str(error)
    else:
        assert answers(model, table) == [*"AB"]


def test_probabilities_stay_doubles():
    model = learn({"x": ["p"] * 3 + ["q"] * 300_000, "y": [*"ABB", "B"] + ["A"] * 299_999})
    first, second = probabilities(model, {"x": ["p", "q"]})
    assert (first["A"], second["B"]) == (1 / 3, 1 / 300_000)


def test_a_dotted_name_is_one_column():
    table = {"disk.gb": [1, 9], "y": [*"AB"]}
    model = learn(table)
    assert answers(model, table) == [*"AB"]
    with pytest.raises(id3gen.Id3genError, match=r"disk\.gb"):
        model.compile("jsonlogic")


def test_conflicting_duplicates_break_the_tie_one_way():
    table = {"u": [*"aab"], "v": [*"xxx"], "y": ["yes", "no", "no"]}
    backwards = {name: values[::-1] for name, values in table.items()}
    assert answers(learn(table), table) == answers(learn(backwards), table)


def test_thirty_levels():
    table = {f"x{level}": [row == level for row in range(31)] for level in range(30)}
    table["y"] = [f"c{row}" for row in range(31)]
    model = learn(table)
    assert model.depth == 30
    assert answers(model, table) == table["y"]


def test_many_categories_make_set_tests():
    labels = np.random.default_rng(0).choice(["A", "B"], 5000).tolist()
    table = {"postcode": [f"P{number}" for number in range(5000)], "y": labels}
    model = learn({name: values * 20 for name, values in table.items()})
    assert model.n_leaves == 2
    assert answers(model, table) == labels


@pytest.mark.parametrize("dialect", ["sqlite", "duckdb"])
def test_several_outputs_hold_the_conditions_once(dialect, tmp_path):
    random = np.random.default_rng(0)
    model = learn({"x": random.random(2000), "y": random.choice([*"ABCDE"], 2000)}, max_leaves=200)
    assert model.n_leaves > 150

    def comparisons(output):
        path = written(
            tmp_path, model.tree, "sql", dialect=dialect, form="select", table="t", output=output
        )
        assert verify(model.tree, path)[0].passed
        return sum(map(path.read_text().count, (" <= ", " > ")))

    assert comparisons("label,probability,rule") == comparisons("rule") > 0


def test_numeric_labels_keep_their_type():
    model = learn({"x": [*"aaab"], "y": [0, 0, 1, 1]})
    assert [*map(repr, answers(model, {"x": [*"ab"]}))] == ["0", "1"]


def test_columns_are_bound_by_name():
    a, b, labels = [0, 0, 1, 1], [0, 1, 0, 1], [*"PQRS"]
    model = learn({"a": a, "b": b, "y": labels})
    assert answers(model, {"b": b, "a": a, "extra": b}) == labels
    with pytest.raises(id3gen.Id3genError, match="'a'"):
        model.predict([{"b": 1}])
    with pytest.raises(KeyError, match="'a'"):
        python_module(model.tree)["predict"]({"b": 1})
    with pytest.raises(duckdb.BinderException, match='"a"'):
        duckdb.sql(f"SELECT {model.compile('sql', dialect='duckdb')} FROM (SELECT 1 AS b)")


def test_probabilities_are_named_by_label():
    model = learn({"x": [1] * 4, "y": ["yes", "yes", "yes", "no"]})
    assert probabilities(model, {"x": [1]}) == [{"yes": 0.75, "no": 0.25}]


def test_weights_stand_for_repeated_rows():
    weighted = learn({"x": [*"uv"], "y": [*"AB"], "w": [30, 20]}, weight="w", min_samples_split=5)
    expanded = learn(
        {"x": ["u"] * 30 + ["v"] * 20, "y": ["A"] * 30 + ["B"] * 20}, min_samples_split=5
    )
    assert [node.test for node in weighted.tree.nodes] == [
        node.test for node in expanded.tree.nodes
    ]
    assert answers(weighted, {"x": [*"uv"]}) == [*"AB"]


def test_no_option_is_ignored():
    table = {"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "y": [0, 0, 0, 1]}
    assert (learn(table).depth, learn(table, max_depth=1).depth) == (2, 1)
    with pytest.raises(id3gen.Id3genError, match="max_depth"):
        learn(table, max_dept=1)


def test_same_label_leaves_merge_unless_probabilities_are_wanted():
    model = learn({"kind": [*"pppqqq"], "y": [*"AAAAAB"]})
    for to, options in ENGINES:
        assert "'p'" not in model.compile(to, **options).replace('"', "'")
        assert "'q'" not in model.compile(to, **options).replace('"', "'")
    assert answers(model, {"kind": [*"pq"]}) == [*"AA"]
    assert [row["A"] for row in probabilities(model, {"kind": [*"pq"]})] == [1, 2 / 3]


def test_a_custom_criterion_is_obeyed():
    def gain_for_the_cost(splits):
        counts = splits.counts
        purity = (counts**2).sum(axis=2) / counts.sum(axis=2).clip(min=1)
        gain = purity.sum(axis=1) - (counts.sum(axis=1) ** 2).sum(axis=1) / counts.sum(axis=(1, 2))
        return gain / np.where(splits.features == "good", 100, 1)

    table = {"good": [*"ppqq"], "weak": [*"rrrs"], "y": [*"AABB"]}
    model = learn(table, criterion=gain_for_the_cost)
    assert model.tree.nodes[0].test.feature == "weak"
    assert answers(model, table) == table["y"]


def test_no_library_type_reaches_the_code(tmp_path):
    import pandas as pd

    frame = pd.DataFrame(
        {"x": np.float32([0.1, 0.2, 0.2]), "c": np.int8([1, 1, 2]), "y": np.int64([7, 8, 9])}
    )
    model = id3gen.learn(frame, "y", prune=False, categorical=["c"])
    script = model.compile() + f"print([*map(predict, {frame.to_dict('records')})])"
    printed = subprocess.check_output([sys.executable, "-I", "-S", "-c", script], cwd=tmp_path)
    assert printed.strip() == b"[7, 8, 9]"


def test_support_and_confidence_count_real_rows():
    model = learn(
        {"x": ["p"] * 9 + ["q"] * 40, "y": ["B"] * 2 + ["A"] * 47}, class_weight="balanced"
    )
    assert '"then": "B", "support": 9, "confidence": 0.22' in model.compile("json")
    assert "9 rows, 22% correct" in model.compile("python")


def test_a_renamed_column_is_an_error_in_sqlite():
    code = learn({"Income": [1, 9], "y": [*"AB"]}).compile("sql")
    with (
        closing(sqlite3.connect(":memory:")) as connection,
        pytest.raises(sqlite3.Error, match="Income"),
    ):
        connection.execute(f"SELECT {code} FROM (SELECT 1 AS Salary)")


def test_numbers_stored_as_text_are_right_or_named(tmp_path):
    model = learn({"Income": [5, 9, 10, 100, None], "y": [*"AABBA"]})
    with closing(sqlite3.connect(tmp_path / "loans.db")) as connection, connection:
        connection.execute("CREATE TABLE loans (Income TEXT)")
        connection.execute("INSERT INTO loans VALUES ('5'), ('9'), ('10'), ('100'), ('')")
        labels = [
            label for (label,) in connection.execute(f"SELECT {model.compile('sql')} FROM loans")
        ]
    path = written(tmp_path, model.tree, "sql")
    (verdict,) = verify(model.tree, path, db=f"sqlite:///{tmp_path}/loans.db", table="loans")
    assert labels == [*"AABBA"] or any("Income" in problem for problem in verdict.problems)


@pytest.mark.parametrize("command", ["predict", "evaluate"])
def test_a_recoded_category_is_reported(command, tmp_path):
    learn({"x": ["no", "yes"], "y": [*"AB"]}).save(tmp_path / "tree.json")
    (tmp_path / "new.csv").write_text("x,y\nNo,A\nNo,A\nYes,B\n")
    result = CliRunner().invoke(main, [command, f"{tmp_path}/tree.json", f"{tmp_path}/new.csv"])
    assert "'No' (2 rows)" in result.output
    assert "'Yes' (1 row)" in result.output
