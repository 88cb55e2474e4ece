"""`verify` on SQL: edited files, the user's own table, and the self-checking query."""

import math
from datetime import date

import pytest
from engines import on
from msgspec.structs import replace
from scoring import cut, every_type_tree, loaded_probes, pick, sql_for, values_of, verdict_on

from id3gen import Feature, Id3genError
from id3gen.compiler import compile_tree
from id3gen.verification import self_check

TREE = every_type_tree()
INCOME = cut(Feature("Income", "number"), 104.25)


@pytest.mark.parametrize("form", ["expression", "select", "view", "function", "column", "dbt"])
def test_an_edit_is_caught_in_every_form(form, tmp_path):
    code = compile_tree(INCOME, "sql", dialect="duckdb", form=form)
    assert verdict_on(code, INCOME, tmp_path).passed
    assert verdict_on(code.replace("\n", "\r\n"), INCOME, tmp_path).passed
    assert verdict_on(code.replace("> 104.25", ">= 104.25"), INCOME, tmp_path).n_disagreements


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("WHEN", "WHNE", "SQLite says"),
        ("CREATE VIEW", "CREATE VEIW", "SQLite says"),
        ("Income", "Salary", "no such column"),
        ("AS t;", "AS t; DROP TABLE data;", "more than one statement"),
        ("data AS t", "data", "FROM table AS t"),
    ],
)
def test_a_broken_file_fails(old, new, problem, tmp_path):
    verdict = verdict_on(
        compile_tree(INCOME, "sql", form="view").replace(old, new), INCOME, tmp_path
    )
    assert verdict.failed
    assert problem in verdict.report()


def test_a_query_that_drops_rows_fails(tmp_path):
    code = compile_tree(INCOME, "sql", form="select") + "WHERE t.Income > 0"
    assert "lost this row" in verdict_on(code, INCOME, tmp_path).report()


def test_a_file_without_a_header_goes_by_the_options(tmp_path):
    code = "CASE WHEN Income > 104.25e0 AND NOT isnan(Income) THEN 'high' ELSE 'low' END -- mine"
    assert verdict_on(code, INCOME, tmp_path, dialect="duckdb").passed


@on("postgres")
def test_a_changed_parameter_type_fails(engine, tmp_path):
    code = sql_for(engine, INCOME, form="function").replace("DOUBLE PRECISION", "INTEGER")
    assert "the tree needs" in verdict_on(code, INCOME, tmp_path, db=engine.db).report()


@on("mariadb")
def test_the_collation_guard_is_what_passes_on_mariadb(engine, tmp_path):
    tree = pick(["k"])
    assert verdict_on(sql_for(engine, tree, plain=True), tree, tmp_path, db=engine.db).failed


@pytest.mark.parametrize("dialect", ["postgres", "snowflake"])
def test_an_engine_out_of_reach_does_not_pass(dialect, tmp_path):
    verdict = verdict_on(compile_tree(INCOME, "sql", dialect=dialect), INCOME, tmp_path)
    assert not verdict.passed
    assert "--emit-sql" in verdict.not_run


@pytest.mark.parametrize("output", ["label", "label,probability,rule"])
def test_the_installed_view_is_compared_with_the_file(engine, tmp_path, output):
    table = engine.load([Feature("Income", "number")], [{"Income": 99.0}, {"Income": 105.0}])
    code = sql_for(engine, INCOME, form="view", table=table, output=output)

    def remarks(code):
        verdict = verdict_on(code, INCOME, tmp_path, db=engine.db, table=table)
        assert verdict.passed, verdict.report()
        return " ".join(verdict.remarks)

    assert "has no view" in remarks(code)
    engine.execute(code.replace("104.25", "106"))
    assert "DIFFERS from this file on 1 of its rows" in remarks(code)
    engine.execute(f"DROP VIEW {table}_predictions")
    engine.execute(code)
    assert "gives this file's answers" in remarks(code)


@pytest.mark.parametrize(
    ("feature", "threshold", "usual", "marker", "stored"),
    [
        (Feature("x", "integer"), 5, 7, "-999", -999),
        (Feature("x", "number"), 5.5, 7.5, "-99.9", -99.9),
        (Feature("x", "date"), "2020-01-01", date(2021, 1, 1), "1970-01-01", date(1970, 1, 1)),
        (Feature("x", "text", True), None, "N/A", "n/a", "n/a"),
    ],
)
def test_a_table_that_holds_a_named_gap_fails(
    engine, tmp_path, feature, threshold, usual, marker, stored
):
    tree = cut(feature, threshold) if threshold else pick([usual])
    tree = replace(tree, missing_markers=("unused", marker))
    table = engine.load([feature], [{"x": usual}, {"x": stored}])
    code = sql_for(engine, tree)
    verdict = verdict_on(code, tree, tmp_path, db=engine.db, table=table)
    assert "in 1 of its rows, which --missing made a gap" in verdict.report()
    view = converted(engine, table, verdict)
    assert verdict_on(code, tree, tmp_path, db=engine.db, table=view).passed


def test_a_table_makes_a_query_the_default_form():
    assert compile_tree(INCOME, "sql", table="a") == compile_tree(
        INCOME, "sql", table="a", form="select"
    )


def test_the_users_table_is_scored_row_by_row(engine, tmp_path):
    rows, table = loaded_probes(engine, TREE)
    code = sql_for(engine, TREE, form="view", table=table, output="label,rule")
    verdict = verdict_on(code, TREE, tmp_path, db=engine.db, table=table)
    assert verdict.passed, verdict.report()
    assert verdict.table_rows == len(rows)


@pytest.mark.parametrize(
    ("stored", "value", "problem"),
    [
        (Feature("Income", "text"), "99", "The column 'Income' has the type"),
        (Feature("Incomes", "number"), 99.0, "no column 'Income'. Is it 'Incomes'?"),
    ],
)
def test_a_column_of_the_wrong_type_or_name_is_named(engine, tmp_path, stored, value, problem):
    table = engine.load([stored], [{stored.name: value}])
    verdict = verdict_on(sql_for(engine, INCOME), INCOME, tmp_path, db=engine.db, table=table)
    assert verdict.failed
    assert problem in verdict.report()


@on("sqlite")
def test_sqlite_values_of_the_wrong_type_and_empty_tables_fail(engine, tmp_path):
    def report(rows):
        table = engine.load(INCOME.features, rows)
        code = sql_for(engine, INCOME)
        return verdict_on(code, INCOME, tmp_path, db=engine.db, table=table).report()

    assert "'Income' holds ''" in report([{"Income": 1.0}, {"Income": ""}])
    assert "has no rows" in report([])


@on("sqlite")
def test_plain_sql_on_a_column_that_ignores_case_fails(engine, tmp_path):
    tree = pick(["k"])
    table = engine.load(tree.features, [{"x": "K"}], {"x": "TEXT COLLATE NOCASE"})
    verdict = verdict_on(
        sql_for(engine, tree, plain=True), tree, tmp_path, db=engine.db, table=table
    )
    assert "{'x': 'K'}" in verdict.report()
    assert verdict_on(sql_for(engine, tree), tree, tmp_path, db=engine.db, table=table).passed


def converted(engine, table, verdict):
    """Make the view that a verdict's one problem recommends for the column x."""
    (problem,) = verdict.problems
    assert problem.startswith(("The column 'x' has the type", "The column 'x' holds"))
    view = engine.fresh_name("view")
    conversion = problem.partition("in a view: ")[2]
    engine.execute(f"CREATE VIEW {view} AS SELECT id, {conversion} AS x FROM {table}")
    return view


@on("clickhouse")
def test_a_decimal_that_clickhouse_can_round_across_a_threshold_is_named(engine, tmp_path):
    tree = cut(Feature("x", "number"), 1598.6599999999999)
    code = sql_for(engine, tree)

    def checked(column_type):
        table = engine.create(f"id Int8, x {column_type}")
        engine.execute(f"INSERT INTO {table} VALUES (0, '1598.66')")
        return table, verdict_on(code, tree, tmp_path, db=engine.db, table=table)

    assert checked("Decimal(18, 2)")[1].passed
    table, verdict = checked("Nullable(Decimal(38, 18))")
    assert values_of(engine, code, table) == ["low"]
    view = converted(engine, table, verdict)
    assert values_of(engine, code, view) == ["high"]
    assert verdict_on(code, tree, tmp_path, db=engine.db, table=view).passed


@on("mysql", "mariadb")
def test_a_column_that_follows_the_session_zone_is_named(engine, tmp_path):
    tree = cut(Feature("x", "timestamp", utc=True), "2024-01-02T12:00:00")
    code, table = sql_for(engine, tree), engine.create("id INT, x TIMESTAMP(6) NULL")
    ((zone,),) = engine.rows("SELECT @@time_zone")
    engine.execute("SET time_zone = '+09:00'")
    try:
        rows = "(0, '2024-01-02 21:00:00'), (1, '2024-01-02 21:00:00.000001'), (2, NULL)"
        engine.execute(f"INSERT INTO {table} VALUES {rows}")
        assert values_of(engine, code, table) == ["high", "high", "low"]
        view = converted(engine, table, verdict_on(code, tree, tmp_path, db=engine.db, table=table))
        assert values_of(engine, code, view) == ["low", "high", "low"]
        assert verdict_on(code, tree, tmp_path, db=engine.db, table=view).passed
    finally:
        engine.execute(f"SET time_zone = '{zone}'")


@on("postgres", "clickhouse")
@pytest.mark.parametrize("form", ["expression", "view", "function"])
def test_a_table_with_lower_case_columns(engine, tmp_path, form):
    table = engine.load([Feature("income", "number")], [{"income": 99.0}, {"income": 105.0}])
    options = {"db": engine.db, "table": table}
    verdict = verdict_on(sql_for(engine, INCOME, form=form), INCOME, tmp_path, **options)
    assert "with --column-case lower" in verdict.report()
    assert "disagreements" not in verdict.report()

    code = sql_for(engine, INCOME, form=form, table=table, column_case="lower")
    verdict = verdict_on(code, INCOME, tmp_path, **options)
    assert (verdict.passed, verdict.table_rows) == (True, 2)
    assert engine.rows(self_check(INCOME, tmp_path / "rules.sql")) == []
    assert verdict_on(code.replace("104.25", "106"), INCOME, tmp_path, **options).n_disagreements
    if form == "view":
        engine.execute(code)
        assert values_of(engine, "prediction", f"{table}_predictions") == ["low", "high"]


def test_only_sql_that_may_need_the_column_case_mentions_it():
    hint = "compile with --column-case lower"
    assert hint in compile_tree(INCOME, "sql", dialect="postgres")
    assert hint not in compile_tree(INCOME, "sql", dialect="postgres", column_case="lower")
    assert hint not in compile_tree(INCOME, "sql", dialect="duckdb")
    assert hint not in compile_tree(pick(["k"]), "sql", dialect="postgres")


def test_a_column_case_that_merges_two_columns_is_refused():
    twins = replace(INCOME, features=(Feature("INCOME", "number"), *INCOME.features))
    with pytest.raises(Id3genError, match="'Income' and 'INCOME' one name"):
        compile_tree(twins, "sql", dialect="postgres", column_case="lower")


def test_a_table_that_is_not_there_is_bad_usage(engine, tmp_path):
    with pytest.raises(Id3genError, match="loanz"):
        verdict_on(sql_for(engine, INCOME), INCOME, tmp_path, db=engine.db, table="loanz")


def test_a_name_for_a_form_without_one_is_refused():
    with pytest.raises(Id3genError, match="expression form has no name"):
        compile_tree(INCOME, "sql", name="score")


@on("mariadb")
def test_only_the_users_own_rows_are_reported_as_not_run(engine, tmp_path):
    code = sql_for(engine, INCOME)
    verdict = verdict_on(code, INCOME, tmp_path, db=engine.db)
    assert verdict.rows_skipped
    assert "\n" not in verdict.report()
    data = [{"Income": math.inf}, {"Income": 1.0}]
    report = verdict_on(code, INCOME, tmp_path, db=engine.db, data=data).report()
    assert "Did not run 1 of your rows" in report


def test_the_self_check_returns_the_rows_that_disagree(engine, tmp_path):
    def disagreeing(code):
        path = tmp_path / "rules.sql"
        path.write_bytes(code.encode())
        return engine.rows(self_check(TREE, path))

    code = sql_for(engine, TREE, output="label,probability")
    assert disagreeing(code) == []
    assert disagreeing(code.replace("'A'", "'a'"))
