"""Names, values and conditions mean in each engine what they mean in the tree."""

import math
import struct
from datetime import datetime
from random import Random

import pytest
from engines import on
from scoring import cut, pick, sql_for, tree_labels, values_of, verdict_on

from id3gen import Feature, Id3genError
from id3gen.compiler import compile_tree
from id3gen.sql import identifier, literal, row_list
from id3gen.testing.sketches import Leaf, Split, tree_from
from id3gen.testing.trees import AWKWARD_TEXTS
from id3gen.tree import CategoryTest, ThresholdTest

NUMBER, INTEGER = Feature("x", "number"), Feature("x", "integer")


def read_back(engine, values, kind):
    dialect = engine.dialect
    rows = (dialect.row.format(f"{n}, {literal(dialect, v, kind)}") for n, v in enumerate(values))
    return values_of(engine, "v", row_list(dialect, rows, {"id": "integer", "v": kind}, "listed"))


def table_of(engine, column_type, *values):
    table = engine.create(f"id INTEGER, x {column_type}")
    rows = ", ".join(f"({number}, {value})" for number, value in enumerate(values))
    engine.execute(f"INSERT INTO {table} VALUES {rows}")
    return table


def test_doubles_arrive_bit_for_bit(engine):
    random = Random(0)
    n_each = 20_000 if engine.name == "sqlite" else 300
    values = [56.985792, 24.753641, 0.9948195629497427, 5e-324, 1.7976931348623157e308, 1e22]
    values += [round(random.uniform(-100, 100), random.randint(0, 9)) for _ in range(n_each)]
    values += [random.random() for _ in range(n_each)]
    values += filter(math.isfinite, struct.unpack("300d", random.randbytes(2400)))
    assert read_back(engine, values, "number") == values


def test_text_arrives_code_point_for_code_point(engine):
    texts = [*AWKWARD_TEXTS, "\\", "a\r\nb", "\U000e0041", "\x7f\x85", "x\t" * 600]
    texts += ["a\0b"] * (engine.name != "postgres")
    assert read_back(engine, texts, "text") == texts


@on("duckdb", "postgres", "mysql", "mariadb", "clickhouse")
def test_every_keyword_of_the_engine_can_name_a_column(engine):
    listing = {
        "duckdb": "SELECT keyword_name FROM duckdb_keywords()",
        "postgres": "SELECT word FROM pg_get_keywords()",
        "clickhouse": "SELECT keyword FROM system.keywords",
    }.get(engine.name, "SELECT word FROM information_schema.keywords")
    words = sorted({word.lower() for (entry,) in engine.rows(listing) for word in entry.split()})
    source = ", ".join(f"7 AS {engine.dialect.quote_name(word)}" for word in words)
    tests = (f"CASE WHEN {identifier(engine.dialect, w)} IN (7, 8) THEN 1 END" for w in words)
    query = f"SELECT {', '.join(tests)} FROM (SELECT {source}) AS t"
    assert engine.rows(query) == [(1,) * len(words)]


def test_a_column_that_ignores_case_and_spaces_still_gives_three_answers(engine):
    loose = {
        "sqlite": "TEXT COLLATE NOCASE",
        "duckdb": "TEXT COLLATE NOCASE.NOACCENT",
        "postgres": "TEXT COLLATE loose",
        "mysql": "VARCHAR(9) CHARACTER SET latin1",
        "spark": "STRING COLLATE UNICODE_CI_AI",
    }
    if engine.name == "postgres":
        engine.execute(
            "CREATE COLLATION loose"
            " (provider = icu, locale = 'und-u-ks-level1', deterministic = false)"
        )
    test = CategoryTest("x", (("k",), ("K", "é"), ("k ",), ()), missing=3, unseen=3)
    tree = tree_from(Split(test, [*map(Leaf, "ABCD")]), Feature("x", "text", True))
    rows = [{"x": text} for text in ("k", "K", "k ", "é", "e", "É", "K ", None)]
    table = engine.load(tree.features, rows, {"x": loose.get(engine.name)})
    assert values_of(engine, sql_for(engine, tree), table) == [*"ABCBDDDD"]
    query = sql_for(engine, tree, form="select", table=table)
    assert values_of(engine, "prediction", f"({query}) AS q") == [*"ABCBDDDD"]


def test_padding_is_no_part_of_a_value(engine, tmp_path):
    fixed = "FixedString(4)" if engine.name == "clickhouse" else "CHAR(4)"
    tree, table = pick(["a", "c"]), table_of(engine, fixed, "'a'", "'b'")
    code = sql_for(engine, tree)
    assert values_of(engine, code, table) == ["in", "out"]
    assert verdict_on(code, tree, tmp_path, db=engine.db, table=table).passed


@on("duckdb", "postgres", "mysql", "mariadb", "clickhouse")
def test_an_enum_that_lacks_a_category(engine):
    enum = "Enum('a', 'b')"
    if engine.name == "postgres":
        engine.execute(f"CREATE TYPE letter AS {enum}")
        enum = "letter"
    table = table_of(engine, enum, "'a'", "'b'")
    assert values_of(engine, sql_for(engine, pick(["a", "z"])), table) == ["in", "out"]


@on("duckdb", "postgres", "mysql", "mariadb", "clickhouse", "spark")
def test_float32_and_decimal_columns_compare_as_doubles(engine, tmp_path):
    tree = cut(NUMBER, 0.1)
    code = sql_for(engine, tree)
    single = table_of(engine, "REAL" if engine.name == "postgres" else "FLOAT", 0.1, 0.05)
    assert values_of(engine, code, single) == ["high", "low"]
    assert verdict_on(code, tree, tmp_path, db=engine.db, table=single).passed
    decimal = table_of(engine, "DECIMAL(25, 20)", "0.10000000000000000001", "0.11")
    assert values_of(engine, code, decimal) == ["low", "high"]


@on("duckdb", "postgres", "clickhouse", "spark")
def test_nan_is_missing_also_where_an_integer_column_came_as_doubles(engine):
    rows = [{"x": value} for value in (math.nan, None, 30.0, 30.5, -0.0)]
    table = engine.load([NUMBER], rows)
    for tree in cut(INTEGER, 30, missing=0), cut(INTEGER, 30, missing=1), pick([0, 30], "integer"):
        assert values_of(engine, sql_for(engine, tree), table) == tree_labels(tree, rows)


def test_integers_past_float64_round_as_in_the_tree(engine):
    tree, table = cut(INTEGER, 2**53), table_of(engine, "BIGINT", 2**53 + 1, 2**53 + 2)
    assert values_of(engine, sql_for(engine, tree), table) == ["low", "high"]


@on("sqlite", "mysql", "clickhouse")
def test_infinite_categories(engine, tmp_path):
    tree = pick([1.0, math.inf], "number")
    assert verdict_on(sql_for(engine, tree), tree, tmp_path, db=engine.db).passed


@on("sqlite")
def test_sqlite_reads_every_shape_of_date_and_time(engine):
    noon = datetime(2024, 1, 2, 12).isoformat()
    early = ["2024-01-02", "2024-01-02T12:00", "2024-01-02 12:00:00.000"]
    late = ["2024-01-02 12:00:00.000001", "2024-01-02T12:00:01"]
    table = table_of(engine, "TEXT", *map(repr, early + late))
    for utc in False, True:
        tree = cut(Feature("x", "timestamp", utc=utc), noon)
        assert values_of(engine, sql_for(engine, tree), table) == ["low"] * 3 + ["high"] * 2
    assert set(values_of(engine, sql_for(engine, cut(Feature("x", "date"), noon[:10])), table)) == {
        "low"
    }
    zoned = ["2024-01-02T14:00:00+02:00", "2024-01-02T12:00:00Z", "2024-01-02 07:00:00.1-05:00"]
    table = table_of(engine, "TEXT", *map(repr, zoned))
    assert values_of(engine, sql_for(engine, tree), table) == ["low", "low", "high"]


@on("duckdb", "postgres", "spark")
def test_instants_do_not_depend_on_the_session_zone(engine):
    tree = cut(Feature("x", "timestamp", utc=True), "2024-01-02T12:00:00")
    rows = [{"x": datetime(2024, 1, 2, 12, 0, 0, micro)} for micro in (0, 1)]
    table = engine.load(tree.features, rows)
    engine.execute("SET TIME ZONE 'Asia/Tokyo'")
    try:
        assert values_of(engine, sql_for(engine, tree), table) == ["low", "high"]
    finally:
        engine.execute("SET TIME ZONE 'UTC'")


def test_spellings_stay_plain_where_that_is_exact():
    assert "WHEN age <= 30 THEN" in compile_tree(cut(Feature("age", "integer"), 30, 1), "sql")
    assert "WHEN x > 104.25 THEN" in compile_tree(cut(NUMBER, 104.25), "sql")
    homes = pick(["other", "rent"], name="home")
    for options in {"dialect": "clickhouse"}, {"plain": True}:
        assert "WHEN home IN ('other', 'rent') THEN" in compile_tree(homes, "sql", **options)


@pytest.mark.parametrize(
    ("dialect", "name", "fault"),
    [
        ("mysql", "x" * 65, "over 64"),
        ("mariadb", "x ", "white space"),
        ("mariadb", "😀", "emoji"),
        ("spark", "${x}", "variable"),
        ("postgres", "a\0", "NUL"),
    ],
)
def test_names_that_an_engine_cannot_take(dialect, name, fault):
    with pytest.raises(Id3genError, match=fault):
        compile_tree(cut(Feature(name, "number"), 1), "sql", dialect=dialect)


@pytest.mark.parametrize(
    ("dialect", "names"),
    [("sqlite", ("a", "A")), ("mysql", ("é", "É")), ("postgres", ("x" * 63 + "a", "x" * 63 + "b"))],
)
def test_names_that_an_engine_cannot_tell_apart(dialect, names):
    root = Split(ThresholdTest(names[0], 1, 0), [Leaf("a"), Leaf("b")])
    tree = tree_from(root, *(Feature(name, "number") for name in names))
    with pytest.raises(Id3genError, match="cannot tell the columns"):
        compile_tree(tree, "sql", dialect=dialect)
