"""`verify` on SQL: edited files, the user's own table, and the self-checking query."""

import pytest
from engines import on
from scoring import cut, every_type_tree, loaded_probes, pick, sql_for, verdict_on

from id3gen import Feature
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


@on("clickhouse")
def test_a_decimal_that_clickhouse_rounds_across_a_threshold_is_found(engine, tmp_path):
    table = engine.create("x Decimal(38, 18)")
    engine.execute(f"INSERT INTO {table} VALUES ('1598.66')")
    tree = cut(Feature("x", "number"), 1598.6599999999999)
    verdict = verdict_on(sql_for(engine, tree), tree, tmp_path, db=engine.db, table=table)
    assert "{'x': 1598.66}" in verdict.report()


def test_the_self_check_returns_the_rows_that_disagree(engine, tmp_path):
    def disagreeing(code):
        path = tmp_path / "rules.sql"
        path.write_bytes(code.encode())
        return engine.rows(self_check(TREE, path))

    code = sql_for(engine, TREE, output="label,probability")
    assert disagreeing(code) == []
    assert disagreeing(code.replace("'A'", "'a'"))
