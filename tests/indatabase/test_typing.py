"""Columns in an engine get the types, remarks and refusals that they get in a frame."""

from datetime import date, datetime
from decimal import Decimal
from math import inf, nan

import duckdb
import engines
import polars as pl
import pytest
from awkward_tables import assert_counted_alike, assert_same_tree

import id3gen
from id3gen import Feature, Id3genError
from id3gen.indatabase import census
from id3gen.learner import binning

QUICK = ("sqlite", "duckdb", "postgres")


def loaded(engine, kind, values, sql_type=None):
    """A table in which each value of `x` has a label of its own."""
    rows = [{"x": x, "y": f"label {n}"} for n, x in enumerate(values)] * 3
    table = engine.load([Feature("x", kind), Feature("y", "text")], rows, {"x": sql_type})
    return table, [{"id": n, **row} for n, row in enumerate(rows)]


@engines.on(*QUICK)
@pytest.mark.parametrize("small_rows", [0, 100], ids=["grids", "values"])
@pytest.mark.parametrize(
    ("kind", "values"),
    [
        ("number", [-inf, -1.5, -0.0, 0.0, 2.0, inf, nan, None]),
        ("number", [-inf, inf]),
        ("number", [-1.7e308, -1.0, 5e-324, 1.7e308]),
        ("number", [0.0, 5e-324, 1e-320, 1e9]),
        ("number", [0.1, 0.10000000000000002, 56.985792, 1e22]),
        ("number", [2.0**53, 4.0]),
        ("number", [None, None]),
        ("integer", [2**53, -(2**53), 0]),
        ("integer", [2**53 + 1, 2**53, None]),
        ("integer", [-(2**63), 2**63 - 1]),
        ("text", [None, None]),
        ("text", ["2024-01-01", "2024-01-02"]),
        ("date", [date.min, date(1969, 12, 31), date.max]),
        ("timestamp", [datetime.min, datetime(1, 1, 1, 0, 0, 0, 33), datetime(2300, 1, 1), None]),
    ],
    ids=str,
)
def test_edge_values(engine, kind, values, small_rows, monkeypatch, request):
    monkeypatch.setattr(binning, "SMALL_TABLE_ROWS", small_rows)
    table, rows = loaded(engine, kind, values)
    frame = pl.DataFrame(rows, schema_overrides={"x": pl.String} if kind == "text" else None)
    options = {"target": "y", "ignore": "id", "prune": False}
    counted = assert_counted_alike(engine, table, frame, **options)
    assert_same_tree(id3gen.learn(engine.db, table=table, **options), counted)
    if engine.name == "duckdb":
        monkeypatch.setattr(request.getfixturevalue("stand_in"), "block_rows", 2)
        assert_counted_alike(engine, table, frame, **options)


@engines.on("duckdb", "postgres")
@pytest.mark.parametrize(
    "values",
    [["1598.66", "0.1", "3"], ["1", "2", None], ["9007199254740993", "2"], ["1e19", "0.5"]],
    ids=str,
)
def test_decimals(engine, values):
    table = engine.create("x DECIMAL(38, 18), y TEXT")
    rows = [{"x": x and Decimal(x), "y": f"label {n}"} for n, x in enumerate(values)]
    for row in rows:
        engine.execute(f"INSERT INTO {table} VALUES ({row['x'] or 'NULL'}, '{row['y']}')")
    counted = assert_counted_alike(engine, table, rows, "y", prune=False)
    assert_same_tree(id3gen.learn(engine.db, "y", table=table, prune=False), counted)


@engines.on("postgres")
def test_char_padding_and_enums(engine):
    engine.execute("CREATE TYPE mood AS ENUM ('sad', 'glad')")
    table = engine.create("x CHAR(4), y mood")
    engine.execute(f"INSERT INTO {table} VALUES ('a', 'sad'), ('bb', 'glad')")
    rows = [{"x": "a", "y": "sad"}, {"x": "bb", "y": "glad"}]
    assert_counted_alike(engine, table, rows, "y", prune=False)


def test_nanoseconds_round_up():
    moments = pl.Series([-1500, -1, 1, 1500], dtype=pl.Datetime("ns"))
    frame = pl.DataFrame({"x": moments, "y": list("abcd")})
    counted = id3gen.learn(duckdb.from_arrow(frame), "y", algorithm="id3", count_in="database")
    assert_same_tree(counted, id3gen.learn(frame, "y", algorithm="id3"))


@engines.on("sqlite")
@pytest.mark.parametrize("count_in", ["memory", "database"])
def test_text_among_numbers_in_sqlite(engine, count_in):
    table, _ = loaded(engine, "number", [1.5, "", 2.5])
    options = {"table": table, "count_in": count_in, "ignore": "id", "prune": False}
    with pytest.raises(Id3genError, match=r"'x' holds number and text values.*--missing"):
        id3gen.learn(engine.db, "y", **options)
    model = id3gen.learn(engine.db, "y", **options, missing=[""])
    assert model.tree.features == (Feature("x", "number", gaps=True),)
    assert model.n_leaves == 3


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ("i AS x, i AS y", {}, "500 different whole numbers"),
        ("i AS x, NULL::TEXT AS y", {}, "has no value in any row"),
        ("i AS x, DATE '2024-01-01' + (i % 2)::INT AS y", {}, "holds dates"),
        ("i AS x, 1 / (i - 3) AS y", {}, "infinity cannot be the target"),
        ("i AS x, 'a' AS y", {"task": "regression"}, "where numbers are needed"),
        ("'a' AS x, i % 2 AS y", {"numeric": "x"}, "where numbers are needed"),
        ("i + (1::BIGINT << 60) AS x, i % 2 AS y", {"numeric": "x"}, r"beyond 2\^53"),
        ("i AS x, i % 2 AS y, i - 1 AS w", {"weight": "w"}, "the weight is -1"),
        ("i AS x, i % 2 AS y, nullif(i, 4) AS w", {"weight": "w"}, "the weight is missing"),
        ("i AS x, i % 2 AS y, 0 AS w", {"weight": "w"}, "Every weight"),
        ("i AS x, i % 2 AS y", {"ignore": "xx"}, "Did you mean 'x'"),
        ("[i] AS x, i % 2 AS y", {}, r"type BIGINT\[\].*--ignore"),
        ("'infinity'::DATE AS x, i % 2 AS y", {}, "year is not between"),
        ("'infinity'::TIMESTAMP AS x, i % 2 AS y", {}, "year is not between"),
        ("i % 2 AS y", {}, "no column to learn from"),
    ],
)
@pytest.mark.parametrize("count_in", ["memory", "database"])
def test_refusals(columns, options, message, count_in):
    relation = duckdb.sql(f"SELECT {columns} FROM range(500) AS t (i)")
    with pytest.raises(Id3genError, match=message):
        id3gen.learn(relation, "y", count_in=count_in, **options)


@pytest.mark.parametrize("count_in", ["memory", "database"])
def test_no_rows(count_in):
    with pytest.raises(Id3genError, match="no rows"):
        id3gen.learn(duckdb.sql("SELECT 1 AS x, 2 AS y WHERE false"), "y", count_in=count_in)


def test_rows_left_out_are_remarked_on():
    relation = duckdb.sql(
        "SELECT i % 7 AS x, nullif(i % 3, 0) AS y, i % 2 AS w, [i] AS list FROM range(600) t (i)"
    )
    model = id3gen.learn(relation, "Y", weight="W", ignore="list", count_in="database")
    assert model.remarks[1:3] == (
        "Left out 200 rows without a value for the target 'y'.",
        "Left out 200 rows of weight 0.",
    )


def test_identifiers_are_counted_and_never_fetched(monkeypatch):
    monkeypatch.setattr(census, "USUAL_LEVELS", 50)
    monkeypatch.setattr(census.distinct_levels, "__defaults__", (100,))
    relation = duckdb.sql(
        "SELECT 'user ' || i AS who, 'k' || i % 60 AS x, i % 60 < 9 AS y FROM range(600) t (i)"
    )
    counted = id3gen.learn(relation, "y", count_in="database")
    assert_same_tree(counted, id3gen.learn(relation.pl(), "y"))
    assert "identifying rows: 'who'" in counted.remarks[1]


@engines.on(*QUICK)
def test_a_tree_deeper_than_any_parser_allows(engine):
    rows = [{"x": x, "y": "ab"[x % 2]} for x in range(60)]
    table = engine.load([Feature("x", "integer"), Feature("y", "text")], rows)
    held = [{"id": row["x"], **row} for row in rows]
    model = assert_counted_alike(engine, table, held, "y", ignore="id", numeric="x", prune=False)
    assert model.tree.depth == 59
