"""Each form is executed for real, and `verify` runs the same file without executing it."""

import jinja2
import pytest
from engines import on
from scoring import (
    cut,
    every_type_tree,
    loaded_probes,
    sql_for,
    tree_labels,
    tree_replies,
    values_of,
    verdict_on,
)

from id3gen import Feature, Id3genError
from id3gen.compiler import compile_tree
from id3gen.sql import identifier
from id3gen.testing.sketches import Leaf, Split, tree_from
from id3gen.testing.trees import awkward_trees, balanced_tree
from id3gen.tree import ThresholdTest

TREE = every_type_tree()
ALL = "label,probability,rule"


@pytest.fixture
def check(engine, tmp_path):
    """Compile for the engine, and have `verify` pass the file."""

    def compiled(**options):
        code = sql_for(engine, TREE, **options)
        verdict = verdict_on(code, TREE, tmp_path, db=engine.db)
        assert verdict.passed, verdict.report()
        assert verdict.leaves_reached == TREE.n_leaves
        return code

    return compiled


@pytest.mark.parametrize("plain", [False, True])
@on("sqlite", "duckdb", "postgres", "clickhouse", "spark")
def test_expression_on_columns_with_the_default_collation(engine, check, plain):
    rows, table = loaded_probes(engine, TREE)
    code = check(plain=plain)
    assert not plain or "COLLATE" not in code
    assert values_of(engine, code.strip(), table) == tree_labels(TREE, rows)


def test_select_adds_only_the_prediction(engine, check):
    rows, table = loaded_probes(engine, TREE)
    query = f"({check(form='select', table=table)}) AS scored"
    names = [column.name for column in engine.connection.columns(query)]
    assert names == ["id", *(feature.name for feature in TREE.features), "prediction"]
    assert values_of(engine, "prediction", query) == tree_labels(TREE, rows)


def test_view_with_every_output(engine, check):
    rows, table = loaded_probes(engine, TREE)
    engine.execute(check(form="view", table=table, output=ALL))
    scored = engine.rows(f"SELECT * FROM {table}_predictions ORDER BY id")
    wanted = [(r.label, *r.probabilities, r.rule) for r in tree_replies(TREE, rows)]
    assert [row[1 + len(TREE.features) :] for row in scored] == wanted


@on("duckdb", "postgres", "mysql", "mariadb", "clickhouse", "spark")
def test_function(engine, check):
    rows, table = loaded_probes(engine, TREE)
    name = engine.fresh_name("score")
    engine.execute(check(form="function", name=name))
    arguments = ", ".join(identifier(engine.dialect, f.name) for f in TREE.features)
    assert values_of(engine, f"{name}({arguments})", table) == tree_labels(TREE, rows)


@on("sqlite", "duckdb", "postgres", "mysql", "mariadb", "clickhouse")
def test_column(engine, check):
    rows, table = loaded_probes(engine, TREE)
    code = check(form="column", table=table)
    if engine.name == "duckdb":
        columns = (f'"{c.name}" {c.type}' for c in engine.connection.columns(table))
        source, table = table, engine.create(f"{', '.join(columns)},\n{code}")
        code = f"INSERT INTO {table} FROM {source}"
    engine.execute(code)
    assert values_of(engine, "prediction", table) == tree_labels(TREE, rows)


@on("duckdb", "postgres")
def test_dbt_macros_keep_braces_as_text(engine, check):
    rows, table = loaded_probes(engine, TREE)
    expression = jinja2.Template(check(form="dbt")).module.predict()
    assert values_of(engine, expression, table) == tree_labels(TREE, rows)
    query = jinja2.Template(check(form="dbt", output=ALL, name="score")).module.score(table)
    assert values_of(engine, "prediction", f"({query}) AS q") == tree_labels(TREE, rows)


@on("duckdb", "postgres", "mariadb")
def test_schema_qualified_names(engine, tmp_path):
    tree, schema = cut(Feature("x", "number"), 1.5), identifier(engine.dialect, "My.risk")
    engine.execute(f"CREATE SCHEMA {schema}")
    engine.execute(f"CREATE TABLE {schema}.loans AS SELECT 2 AS x")
    code = sql_for(engine, tree, form="view", table='"My.risk".loans')
    engine.execute(code)
    assert engine.rows(f"SELECT * FROM {schema}.loans_predictions") == [(2, "high")]
    assert verdict_on(code, tree, tmp_path, db=engine.db, table='"My.risk".loans').table_rows == 1


@pytest.mark.parametrize("dialect", ["sqlite", "postgres", "clickhouse", "sqlserver"])
def test_several_outputs_hold_the_conditions_once(dialect):
    tree = balanced_tree(200)
    one = compile_tree(tree, "sql", dialect=dialect, output="rule")
    assert compile_tree(tree, "sql", dialect=dialect, output=ALL).count("WHEN") == one.count("WHEN")


def test_a_key_is_stated_once_where_the_form_allows():
    assert compile_tree(TREE, "sql", dialect="postgres", form="view").count('COLLATE "C"') == 1
    assert "CONVERT(`Home" not in compile_tree(TREE, "sql", dialect="mysql", form="function")


@on("sqlite", "duckdb", "postgres", "mariadb", "clickhouse")
def test_columns_named_like_the_parts_of_the_query(engine, tmp_path):
    sketch, names = Leaf("a"), ("t", "answers", "exact", "list", "rule", "q", "probes", "c1")
    for name in names:
        sketch = Split(ThresholdTest(name, 1.5, 0), [sketch, Leaf("b")])
    tree = tree_from(sketch, *(Feature(name, "number") for name in names))
    _, table = loaded_probes(engine, tree)
    for output in "label", "label,probability", ALL:
        code = sql_for(engine, tree, output=output, table=table)
        verdict = verdict_on(code, tree, tmp_path, db=engine.db, table=table)
        assert verdict.passed, verdict.report()


def test_blocks_add_a_header_and_a_footer(tmp_path):
    (tmp_path / "sql").mkdir()
    (tmp_path / "sql/rules.sql.j2").write_text(
        '{% extends "builtin/sql/rules.sql.j2" %}'
        "{% block header %}-- Ours\n{% endblock %}{% block footer %}-- Over\n{% endblock %}"
    )
    code = compile_tree(TREE, "sql", templates=tmp_path)
    assert code == f"-- Ours\n{compile_tree(TREE, 'sql')}-- Over\n"
    assert verdict_on(code, TREE, tmp_path).passed


def test_a_tree_of_one_leaf_is_a_constant():
    assert compile_tree(awkward_trees()["one_leaf"], "sql").splitlines()[1:] == ["'yes'"]


def test_a_result_never_takes_the_name_of_a_feature():
    code = compile_tree(cut(Feature("Prediction", "number"), 1.5), "sql", form="select")
    assert "END AS prediction_\n" in code


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"form": "function"}, "SQLite has no 'function' form"),
        ({"form": "column", "dialect": "spark"}, "Spark has no 'column' form"),
        ({"form": "column", "dialect": "bigquery"}, "BigQuery has no 'column' form"),
        ({"form": "veiw"}, "Choose from: expression, select, view"),
        ({"dialect": "postgress"}, "Did you mean 'postgres'"),
        ({"form": "expression", "output": ALL}, "Use --form select"),
        ({"form": "view", "table": "loans", "name": "Loans"}, "replace its own table"),
        ({"form": "select", "table": "a..b"}, "Cannot read 'a..b'"),
        ({"form": "dbt", "name": "a b"}, "cannot be named"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(Id3genError, match=message):
        compile_tree(TREE, "sql", **options)
