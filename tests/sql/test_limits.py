"""Deep and large trees change shape to fit an engine, or are refused by name."""

import re
from itertools import accumulate

import pytest
from engines import on
from scoring import sql_for, tree_labels, values_of, verdict_on

from id3gen import Feature, Id3genError
from id3gen.compiler import compile_tree
from id3gen.testing import check_dialect
from id3gen.testing.sketches import Leaf, Split, tree_from
from id3gen.testing.trees import balanced_tree, chain_tree, random_tree
from id3gen.tree import CategoryTest, ThresholdTest
from id3gen.verification import probe_rows


def nesting(code):
    return max(accumulate(1 if word == "CASE" else -1 for word in re.findall("CASE|END", code)))


@pytest.fixture(scope="module")
def large():
    trees = {"chain": chain_tree(1500), "bush": balanced_tree(5000)}
    return {title: (tree, probe_rows(tree)) for title, tree in trees.items()}


@pytest.mark.parametrize("title", ["chain", "bush"])
def test_large_trees_run(engine, large, title):
    tree, probes = large[title]
    rows = [row for row in probes[:: len(probes) // 500] if engine.can_hold(tree.features, row)]
    table = engine.load(tree.features, rows)
    assert values_of(engine, sql_for(engine, tree), table) == tree_labels(tree, rows)


def test_sql_server_gets_fewer_than_ten_levels(large):
    for tree in chain_tree(30), large["chain"][0], large["bush"][0]:
        assert nesting(compile_tree(tree, "sql", dialect="sqlserver")) < 10


def test_a_chain_grows_in_line_with_its_depth(large):
    assert (
        len(compile_tree(large["chain"][0], "sql"))
        < 11 * len(compile_tree(chain_tree(140), "sql")) * 1.1
    )


@on("sqlite")
def test_the_deepest_view_leaves_room_in_the_parser_of_old_sqlite(engine, tmp_path):
    def full(level):
        if level == 10:
            return Leaf("a")
        test = ThresholdTest(f"x{level}", "2024-01-02T12:00:00", level % 2)
        return Split(test, [full(level + 1), full(level + 1)])

    tree = tree_from(full(0), *(Feature(f"x{n}", "timestamp", utc=True) for n in range(10)))
    table = engine.load(tree.features, [dict.fromkeys(f.name for f in tree.features)])
    code = sql_for(engine, tree, form="view", table=table, output="label,rule")
    engine.execute(code)
    assert engine.rows(f"SELECT prediction FROM {table}_predictions") == [("a",)]
    query = code.partition(" AS\n")[2].rstrip(";\n")
    assert engine.rows(f"SELECT prediction FROM (SELECT * FROM ({query}))") == [("a",)]


@on("sqlite")
def test_tests_past_the_last_level_are_joined_with_and(engine, tmp_path):
    tree = balanced_tree(1100)
    code = sql_for(engine, tree, output="rule")
    assert " AND " in code
    assert verdict_on(code, tree, tmp_path).passed


def test_long_lists_are_divided(tmp_path):
    plugin = tmp_path / "short_lists.py"
    plugin.write_text(
        "import dataclasses, id3gen, id3gen.sql\n"
        "from id3gen_plugins.dialects.sqlite import SQLITE\n"
        "@id3gen.hookimpl\n"
        "def id3gen_dialects():\n"
        "    limits = id3gen.sql.Limits(nesting=1, in_list=2)\n"
        "    return [dataclasses.replace(SQLITE, name='short', limits=limits)]\n"
    )
    trees = {str(seed): random_tree(seed) for seed in range(20)} | {"bush": balanced_tree(60)}
    assert ") OR c" in compile_tree(trees["bush"], "sql", dialect="short", plugins=[plugin])
    check_dialect("short", plugins=[plugin], trees=trees)


def test_what_cannot_fit_is_refused(large):
    with pytest.raises(Id3genError, match=r"ClickHouse allows 262,144.*--max-leaves"):
        compile_tree(large["bush"][0], "sql", dialect="clickhouse", output="label,probability")
    with pytest.raises(Id3genError, match=r"MariaDB allows 60,000.*--max-leaves"):
        compile_tree(large["bush"][0], "sql", dialect="mariadb", form="column")
    test = CategoryTest("x", tuple((n,) for n in range(3000)), 0, 0)
    wide = tree_from(Split(test, [*map(Leaf, range(3000))]), Feature("x", "integer", True))
    with pytest.raises(Id3genError, match=r"2,048 WHEN arms.*--max-leaves"):
        compile_tree(wide, "sql", dialect="spark")
    sketch, names = Leaf("a"), [f"x{n}" for n in range(101)]
    for name in names:
        sketch = Split(ThresholdTest(name, 1, 0), [sketch, Leaf("b")])
    many = tree_from(sketch, *(Feature(name, "number") for name in names))
    with pytest.raises(Id3genError, match="at most 100"):
        compile_tree(many, "sql", dialect="postgres", form="function")
