"""What learning asks of a database, and what it leaves there."""

import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import duckdb
import engines
import pytest
from click.testing import CliRunner

import id3gen
from id3gen import Feature, Id3genError
from id3gen.cli import main
from id3gen.indatabase import queries, sizes
from id3gen.learner import binning

QUICK = ("sqlite", "duckdb", "postgres")
FEATURES = [Feature("a", "number"), Feature("b", "text"), Feature("y", "text")]
ROWS = [
    {"a": n % 97 / 7, "b": "pqr"[n % 3], "y": "uv"[(n % 97 > 40) ^ (n % 3 == 0) ^ (n % 97 > 80)]}
    for n in range(600)
]
COUNTED = {"ignore": "id", "count_in": "database"}


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def meddling(action):
    """A criterion that does something once, between the first level's scan and the second's."""
    pending = [action]

    def criterion(splits):
        while pending:
            pending.pop()()
        return splits.counts.max(axis=2).sum(axis=1)

    return criterion


@engines.on(*QUICK)
def test_a_url_a_connection_and_a_query_agree(engine):
    table = engine.load(FEATURES, ROWS)
    query = f"WITH t AS (SELECT * FROM {table}) SELECT a, b, y FROM t WHERE b LIKE '%' -- all"
    trees = [
        id3gen.learn(db=engine.db, table=table, target="y", **COUNTED).tree.nodes,
        id3gen.learn(engine.raw, "y", query=query, count_in="database").tree.nodes,
        id3gen.learn(engine.raw, "y", query=f"SELECT a, b, y FROM {table};").tree.nodes,
    ]
    assert trees == [id3gen.learn(ROWS, "y").tree.nodes] * 3


@engines.on(*QUICK)
def test_names_are_quoted(engine):
    table = engine.load(FEATURES, ROWS)
    name = "id3gen_0; DROP TABLE 'x' --"
    engine.execute(f"CREATE VIEW {engine.dialect.quote_name(name)} AS SELECT * FROM {table}")
    assert id3gen.learn(engine.db, "y", table=name, **COUNTED).n_leaves > 1


@pytest.mark.parametrize("small_rows", [0, 1000])
def test_scans_grow_with_depth_and_not_with_nodes(small_rows, monkeypatch):
    monkeypatch.setattr(binning, "SMALL_TABLE_ROWS", small_rows)
    relation = duckdb.sql(
        "SELECT hash(i) / 1e9 AS a, hash(i, 1) / 1e9 AS b, hash(i, 2) % 3 AS y "
        "FROM range(999) t (i)"
    )
    scans, original = [], queries.Engine.run
    monkeypatch.setattr(queries.Engine, "run", lambda *call: scans.append(1) or original(*call))
    model = id3gen.learn(relation, "y", prune=False, max_depth=9, count_in="database")
    assert model.n_leaves > 30
    assert len(scans) <= (4 + 9 if small_rows else 6 + 2 * 9)


@engines.on("postgres")
def test_the_choice_is_shown_and_can_be_overruled(engine, monkeypatch):
    options = {"db": engine.url, "table": engine.load(FEATURES, ROWS * 2), "target": "y"}
    assert "--count-in database" in id3gen.learn(**options).remarks[0]
    monkeypatch.setattr(sizes, "memory_size", lambda: 1000)
    assert id3gen.learn(**options).remarks[0].startswith("Counted 1,200 rows in PostgreSQL")
    assert id3gen.learn(**options, count_in="memory").remarks[0].startswith("Fetched 1,200 rows")


@engines.on(*QUICK, "mariadb")
@pytest.mark.parametrize("small_rows", [0, 1000])
@pytest.mark.parametrize("target", ["y", "a"])
def test_folds_hold_out_every_row_once(engine, target, small_rows, monkeypatch):
    monkeypatch.setattr("id3gen.indatabase.source.SMALL_TABLE_ROWS", small_rows)
    # Ten kinds of row: were copies kept together, each would be new to the tree that tests it.
    rows = [{"a": n % 10 / 4, "b": f"b{n % 10}", "y": "uv"[n % 2]} for n in range(300)]
    options = {**COUNTED, "ignore": "id,a" if target == "y" else "id"}
    table = engine.load(FEATURES, rows)
    result = id3gen.cross_validate(engine.db, target, table=table, folds=3, **options)
    assert result.rows == 300
    assert result.best.score == pytest.approx(1)
    assert result.baseline < 0.6


def test_folds_of_distinct_rows_measure_what_memory_measures():
    relation = duckdb.sql(
        "SELECT hash(i) % 1000 / 10 + i / 1e6 AS x, x + hash(i, 1) % 50 > 70 AS y "
        "FROM range(40000) t (i)"
    )
    counted, held = (
        id3gen.cross_validate(relation, "y", folds=2, max_depth=2, count_in=place)
        for place in ("database", "memory")
    )
    assert counted.rows == 40_000
    assert counted.best.score == pytest.approx(held.best.score, abs=0.01)


@engines.on("postgres")
def test_all_scans_see_one_snapshot(engine):
    table = engine.load(FEATURES, ROWS)
    emptying = meddling(lambda: engine.execute(f"DELETE FROM {table}"))
    model = id3gen.learn(engine.url, "y", table=table, criterion=emptying, **COUNTED)
    assert model.tree.nodes == id3gen.learn(ROWS, "y", criterion=meddling(int)).tree.nodes
    assert engine.rows(f"SELECT count(*) FROM {table}") == [(0,)]


def test_rows_that_change_are_refused():
    connection = duckdb.connect()
    query = "SELECT i % 50 AS x, random() < i % 50 / 50 AS y FROM range(5000) t (i)"
    with pytest.raises(Id3genError, match="changed from one scan to the next"):
        id3gen.learn(connection, "y", query=query, count_in="database")


@engines.on(*QUICK)
def test_the_callers_transaction_is_left_as_it_was(engine):
    table = engine.load(FEATURES, ROWS)
    engine.execute("BEGIN")
    try:
        engine.execute(f"DELETE FROM {table} WHERE id >= 500")
        assert id3gen.learn(engine.raw, "y", table=table, **COUNTED).tree.nodes[0].rows == 500
        assert engine.rows(f"SELECT count(*) FROM {table}") == [(500,)]
    finally:
        engine.execute("ROLLBACK")
    assert engine.rows(f"SELECT count(*) FROM {table}") == [(600,)]


def interrupt():
    raise KeyboardInterrupt


def test_a_relation_leaves_nothing_behind():
    connection = duckdb.connect()
    relation = connection.sql("SELECT i % 9 AS x, i % 9 > 3 AS y FROM range(90) t (i)")
    assert id3gen.learn(relation, "y", count_in="database").n_leaves == 2
    with pytest.raises(KeyboardInterrupt):
        id3gen.learn(relation, "y", criterion=meddling(interrupt), count_in="database")
    assert connection.sql("SELECT * FROM duckdb_views() WHERE NOT internal").fetchall() == []
    connection.execute("BEGIN")  # Fails if a transaction was left open.


@engines.on("postgres")
def test_select_rights_are_enough_and_the_password_stays_secret(engine, tmp_path):
    table, role = engine.load(FEATURES, ROWS), engine.fresh_name("reader")
    engine.execute(f"CREATE ROLE {role} LOGIN; GRANT SELECT ON {table} TO {role}")
    engine.execute("REVOKE TEMPORARY ON DATABASE postgres FROM PUBLIC")
    url = engine.url.replace("tester", f"{role}:s3cret")
    common = ["--db", url, "--count-in", "database"]
    built = run(
        "build", *common, "--table", table, "--target", "y", "--form", "select", "-o", tmp_path
    )
    assert built.exit_code == 0, built.output
    assert "Accuracy on unseen rows" in built.stdout
    # The SQL is for this database and this table, and was verified there.
    assert "PostgreSQL" in built.stderr.partition("Wrote")[2]
    assert len(engine.rows((tmp_path / "rules.sql").read_text())) == 600
    judged = run("evaluate", tmp_path / "tree.json", *common, "--table", table, "--json")
    assert json.loads(judged.stdout)["accuracy"] == 1
    failed = run("learn", *common, "--table", "absent", "--target", "y")
    assert (failed.exit_code, failed.stderr.count("\n")) == (2, 1)
    written = [path.read_text() for path in tmp_path.iterdir() if path.is_file()]
    assert "s3cret" not in "".join([built.output, judged.output, failed.output, *written])


@engines.on("postgres")
def test_a_lost_connection_leaves_earlier_output_whole(engine, tmp_path):
    table, out = engine.load(FEATURES, ROWS), tmp_path / "tree.json"
    out.write_text("earlier")
    # The server ends the session in the first scan that reads the column.
    query = f"SELECT y, a, pg_terminate_backend(pg_backend_pid()) AS b FROM {table}"
    result = run(
        "learn",
        "--db",
        engine.url,
        "--query",
        query,
        "--target",
        "y",
        "--count-in",
        "database",
        "-o",
        out,
    )
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
    assert "connection" in result.stderr
    assert out.read_text() == "earlier"


@engines.on("postgres")
def test_ctrl_c_ends_the_query(engine):
    query = (
        "SELECT i AS x, i % 2 AS y FROM generate_series(1, 9) AS i WHERE pg_sleep(60) IS NOT NULL"
    )
    command = [sys.executable, "-m", "id3gen", "learn", "--db", engine.url, "--query", query]
    sleeping = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
    with subprocess.Popen(
        [*command, "--target", "y"], stderr=subprocess.PIPE, text=True
    ) as process:
        while process.poll() is None and engine.rows(sleeping) == [(0,)]:
            time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode not in (0, 2)
    assert engine.rows(sleeping) == [(0,)]


@engines.on("sqlite")
def test_no_output_replaces_the_database(engine):
    table, path = engine.load(FEATURES, ROWS), Path(engine.url.removeprefix("sqlite:///"))
    result = run("learn", "--db", engine.url, "--table", table, "--target", "y", "-o", path)
    assert "is an input of this command" in result.stderr
    assert path.read_bytes().startswith(b"SQLite")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "one source of rows"),
        ({"data": "a.csv", "db": "duckdb://"}, "one source of rows"),
        ({"data": "a.csv", "table": "t"}, "Give it with --db"),
        ({"db": "duckdb://"}, "--table NAME or --query SQL"),
        ({"db": "duckdb://", "table": "t", "query": "SELECT 1"}, "--table NAME or --query SQL"),
        ({"data": duckdb.connect()}, "--table NAME or --query SQL"),
        ({"db": "duckdb://", "table": "t", "count_in": "databse"}, "Did you mean 'database'"),
        ({"db": "duckdb://", "table": "t", "sheet": "s"}, "--sheet is for xlsx"),
    ],
)
def test_bad_usage(options, message):
    with pytest.raises(Id3genError, match=message):
        id3gen.learn(target="y", **options)
