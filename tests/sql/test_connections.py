"""Connections only read, and keep passwords to themselves."""

import sys
import traceback

import pytest
from engines import on
from scoring import cut, sql_for, verdict_on

from id3gen import Feature, Id3genError
from id3gen.database import QueryError, connect
from id3gen.database.urls import parse_url
from id3gen.sql import Address

X = Feature("x", "number")
SECRET = "p@ss/w#rd?1"


def test_columns_are_described(engine):
    types = ("number", "integer", "text", "boolean", "date", "timestamp")
    table = engine.load([Feature(f"a_{name}", name) for name in types], [])
    with connect(engine.db) as database:
        assert database.dialect.name == engine.name
        assert [column.kind for column in database.columns(table)] == ["integer", *types]


@on("sqlite", "postgres", "mysql", "mariadb", "clickhouse")
def test_a_url_gives_a_connection_that_cannot_write(engine):
    table = engine.load([X], [])
    with connect(engine.url) as database, pytest.raises(QueryError, match=r"(?i)read.?only"):
        database.rows(f"INSERT INTO {table} VALUES (1, 1)")


def test_a_duckdb_file_is_opened_read_only(tmp_path):
    import duckdb

    duckdb.connect(tmp_path / "loans.duckdb").close()
    with (
        connect(tmp_path / "loans.duckdb") as database,
        pytest.raises(QueryError, match="read-only"),
    ):
        database.rows("CREATE TABLE t (x INT)")


@pytest.mark.parametrize("scheme", ["sqlite", "duckdb"])
def test_a_file_that_is_not_there_is_not_created(scheme, tmp_path):
    with pytest.raises(Id3genError, match="Cannot connect"):
        connect(f"{scheme}:///{tmp_path}/loans.db")
    assert not list(tmp_path.iterdir())


@on("postgres", "mysql", "mariadb")
def test_the_right_to_select_is_enough(engine, tmp_path, monkeypatch):
    tree, table = cut(X, 1.5), engine.load([X], [{"x": 1.0}])
    if engine.name == "postgres":
        user = "reader"
        engine.execute("CREATE USER reader; REVOKE TEMP ON DATABASE postgres FROM PUBLIC")
    else:
        user = "reader@localhost"
        engine.execute(f"CREATE USER {user} IDENTIFIED BY '{SECRET}'")
    engine.execute(f"GRANT SELECT ON {table} TO {user}")
    monkeypatch.setenv("ID3GEN_DB_PASSWORD", SECRET)
    url = engine.url.replace("tester@", "reader@").replace("root@", "reader@")
    for form in "view", "column":
        code = sql_for(engine, tree, form=form, table=table)
        assert verdict_on(code, tree, tmp_path, db=url, table=table).passed


@on("postgres", "mariadb")
def test_no_message_holds_the_password(engine):
    scheme, _, place = engine.url.replace("://", "@").split("@")
    server = place.partition("/")[0]
    for url in (
        f"{scheme}://nobody:{SECRET}@{place}",
        f"{scheme}://nobody:{SECRET}@{server}x/db",
        f"{scheme}://nobody@{place}?password={SECRET}",
        f"{scheme}://nobody:{SECRET}@{place}?{SECRET.replace('?', '%3F')}=1",
        f"{scheme}x://nobody:{SECRET}@{place}",
        f"user=nobody password={SECRET}",
    ):
        with pytest.raises(Id3genError) as caught:
            connect(url)
        assert "w#rd" not in "".join(traceback.format_exception(caught.value))


@on("sqlite", "duckdb", "postgres", "mariadb")
def test_a_borrowed_connection_keeps_its_transaction_and_stays_open(engine):
    table = engine.load([X], [])
    engine.execute("BEGIN")
    engine.execute(f"INSERT INTO {table} VALUES (0, 1)")
    with connect(engine.raw) as database, database.snapshot():
        assert len(database.rows(f"SELECT * FROM {table}")) == 1
    engine.execute("COMMIT")
    assert len(engine.rows(f"SELECT * FROM {table}")) == 1


@on("postgres", "mysql", "mariadb")
def test_a_snapshot_does_not_see_later_rows(engine):
    table = engine.load([X], [])
    with connect(engine.url) as database:
        with database.snapshot():
            assert database.rows(f"SELECT * FROM {table}") == []
            engine.execute(f"INSERT INTO {table} VALUES (0, 1)")
            assert database.rows(f"SELECT * FROM {table}") == []
        assert len(database.rows(f"SELECT * FROM {table}")) == 1


@on("mariadb")
def test_the_server_decides_between_mysql_and_mariadb(engine):
    with connect(engine.url.replace("mariadb:", "mysql+pymysql:")) as database:
        assert database.engine.startswith("MariaDB 1")


def test_a_missing_driver_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "duckdb", None)
    with pytest.raises(Id3genError, match=r'pip install "\.\[duckdb\]"'):
        connect("duckdb://")


def test_urls(monkeypatch):
    monkeypatch.delenv("ID3GEN_DB_PASSWORD", raising=False)
    assert parse_url("postgresql+psycopg://a%40b:c%2F@d@[::1]:5/e?sslmode=require") == (
        "postgresql",
        Address("::1", 5, "a@b", "c/@d", "e", {"sslmode": "require"}),
    )
    assert parse_url("sqlite:////data/a@b.db") == ("sqlite", Address(database="/data/a@b.db"))
