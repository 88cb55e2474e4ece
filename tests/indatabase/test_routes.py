"""The CASE that routes rows stays shallow, and an engine is spared one that is too long."""

import re
from dataclasses import replace
from itertools import accumulate

import duckdb
import pytest

from id3gen import Id3genError
from id3gen.database import connect
from id3gen.indatabase.queries import Engine, Rows
from id3gen.indatabase.routes import Fork, route


def halving(first_child, threshold):
    return Fork(
        (first_child, first_child + 1), lambda taken: f"x {'>' if 1 in taken else '<='} {threshold}"
    )


def test_a_long_chain_is_one_case():
    forks = {2 * n: halving(2 * n + 1, n) for n in range(2000)}
    sql = route(forks, {2 * n + 1: n for n in range(0, 2000, 2)})
    steps = (1 if word == "CASE" else -1 for word in re.findall("CASE|END", sql))
    assert max(accumulate(steps)) == 1
    found = duckdb.sql(f"SELECT {sql} FROM range(2002) AS t (x) ORDER BY x").fetchall()
    assert found == [(None if x % 2 or x >= 2000 else x,) for x in range(2002)]


def test_a_query_with_too_many_arms_is_refused():
    connection = connect(duckdb.connect())
    counting = replace(connection.dialect.counting, most_arms=lambda raw: 2)
    connection.dialect = replace(connection.dialect, counting=counting)
    rows = Rows(Engine(connection), "range(3) AS t (x)", {"v0": "x"})
    assert rows.keyed("node", "CASE v0 WHEN 0 THEN 0 WHEN 1 THEN 1 END").count() == 2
    with pytest.raises(Id3genError, match=r"too large for DuckDB.*--max-depth"):
        rows.keyed("node", "CASE v0 WHEN 0 THEN 0 WHEN 1 THEN 1 WHEN 2 THEN 2 END").count()
