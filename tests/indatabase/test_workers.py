"""Counting on an engine's workers."""

import duckdb
import engines
import pytest
from awkward_tables import assert_counted_alike, assert_same_tree, awkward_rows, load_awkward
from id3gen_plugins.dialects.spark_workers import SparkWorkers

import id3gen
from id3gen import Id3genError
from id3gen.indatabase import levels
from id3gen.indatabase.workers import census
from id3gen.learner import binning

CLASSIFY = {"target": "label", "ignore": ["amount", "share"]}


@engines.on("duckdb")
@pytest.mark.usefixtures("stand_in")
@pytest.mark.parametrize("small_rows", [0, 2000])
@pytest.mark.parametrize(
    "options",
    [
        {**CLASSIFY, "prune": False},
        {**CLASSIFY, "algorithm": "c4.5"},
        {**CLASSIFY, "algorithm": "id3", "max_depth": 3},
        {**CLASSIFY, "missing": ["A", "0", ""], "categorical": ["day", "WHOLE"], "case": "merge"},
        {"target": "label", "ignore": "amount", "weight": "share", "max_leaves": 12},
        {"target": "huge", "prune": False, "max_depth": 3},
        {"target": "amount", "ignore": "label", "weight": "share"},
    ],
    ids=lambda options: ",".join(name for name in options if name != "ignore"),
)
def test_blocks_add_up_to_the_table(engine, options, small_rows, monkeypatch):
    monkeypatch.setattr(binning, "SMALL_TABLE_ROWS", small_rows)
    model = assert_counted_alike(engine, *load_awkward(engine, awkward_rows(1200)), **options)
    assert model.n_leaves > 2
    assert not any("in SQL" in remark for remark in model.remarks)


@pytest.mark.usefixtures("stand_in")
@pytest.mark.parametrize("small_rows", [0, 2000])
def test_extreme_and_absent_values(small_rows, monkeypatch):
    monkeypatch.setattr(binning, "SMALL_TABLE_ROWS", small_rows)
    monkeypatch.setattr(census, "USUAL_LEVELS", 20)
    relation = duckdb.sql(
        """SELECT ['-inf', '-0.0', '0.0', '5e-324', '1e308', 'inf', 'nan'][i % 7 + 1]::DOUBLE AS x,
            CASE WHEN i > 700 THEN i % 5 / 2 END AS late, NULL::TEXT AS empty, 'k' || i AS id,
            'c' || i % 31 AS many, (i % 7 + (i > 700)::INT * (i % 5) + (i % 31 > 9)::INT) % 4 AS y
        FROM range(999) t (i)"""
    )
    counted, held = (
        id3gen.learn(relation, "y", prune=False, count_in=place) for place in ("database", "memory")
    )
    assert_same_tree(counted, held)
    assert {feature.name for feature in held.tree.tested_features()} == {"x", "late", "many"}


@pytest.mark.parametrize("block_rows", [2, 50])
def test_folds_hold_out_every_row_once(block_rows, stand_in, monkeypatch):
    monkeypatch.setattr(stand_in, "block_rows", block_rows)
    relation = duckdb.sql("SELECT i % 4 AS x, i % 4 > 1 AS y FROM range(120) t (i)")
    result = id3gen.cross_validate(relation, "y", folds=4, count_in="database")
    assert (result.rows, result.best.score) == (120, 1)
    assert result.baseline < 0.6


@pytest.mark.parametrize("lasting", [5, 6])
def test_rows_that_come_back_changed_are_refused(lasting, stand_in, monkeypatch):
    monkeypatch.setattr(stand_in, "lasting", lasting)
    query = """SELECT 'a' || floor(random() * 300) AS a, 'b' || floor(random() * 4) AS b,
        CASE WHEN random() > 0.01 THEN floor(random() * 9) END AS c, random() < 0.5 AS y
        FROM range(3000)"""
    options = {"algorithm": "c4.5", "prune": False, "min_samples_leaf": 1, "count_in": "database"}
    with pytest.raises(Id3genError, match=r"^The rows changed from one scan to the next"):
        id3gen.learn(duckdb.connect().execute("SELECT setseed(0.5)"), "y", query=query, **options)


@pytest.mark.usefixtures("stand_in")
def test_a_level_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(levels, "MOST_STATISTICS", 100)
    relation = duckdb.sql("SELECT i % 99 AS x, i % 2 AS y FROM range(999) t (i)")
    with pytest.raises(Id3genError, match=r"^One level of the tree needs over 100 counts"):
        id3gen.learn(relation, "y", count_in="database")


def spark_frame(spark):
    return spark.range(0, 900, numPartitions=3).selectExpr(
        "id % 50 / 7 AS x", "concat('é', id % 3) AS kind", "id % 50 > 20 + id % 3 * 9 AS y"
    )


@engines.on("spark")
def test_spark_keeps_nothing_after_ctrl_c(engine):
    def cached():
        return engine.raw.sparkContext._jsc.getPersistentRDDs().size()

    def interrupt(splits):
        during.append(cached())
        raise KeyboardInterrupt

    before, during = cached(), []
    with pytest.raises(KeyboardInterrupt):
        id3gen.learn(spark_frame(engine.raw), "y", criterion=interrupt, count_in="database")
    assert (during, cached()) == ([before + 1], before)


@engines.on("spark")
def test_spark_with_large_arrow_types(engine):
    frame, setting = spark_frame(engine.raw), "spark.sql.execution.arrow.useLargeVarTypes"
    engine.raw.conf.set(setting, True)
    try:
        counted = id3gen.learn(frame, "y", max_depth=2, count_in="database")
    finally:
        engine.raw.conf.unset(setting)
    assert_same_tree(counted, id3gen.learn(frame.toArrow(), "y", max_depth=2))


@engines.on("spark")
@pytest.mark.parametrize(
    "options",
    [CLASSIFY, {"target": "amount", "ignore": "label", "weight": "share"}],
    ids=["classes", "weighted regression"],
)
def test_spark_counts_in_sql_where_executors_lack_the_package(engine, options, monkeypatch):
    probe = SparkWorkers.version
    monkeypatch.setattr(SparkWorkers, "version", lambda self, _: probe(self, "id3gen-absent"))
    monkeypatch.setattr(binning, "SMALL_TABLE_ROWS", 0)
    table, rows = load_awkward(engine, awkward_rows(1200))
    model = assert_counted_alike(engine, table, rows, **options, max_depth=2)
    assert "Counted in SQL, since the workers' Python lacks id3gen" in " ".join(model.remarks)
