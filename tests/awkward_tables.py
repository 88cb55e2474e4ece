"""Tables with gaps and awkward values, and the check that an engine's tree is memory's."""

from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import msgspec
import numpy as np
import pytest

import id3gen
from id3gen import Feature

TEXTS = [
    "a",
    "A",
    "a ",
    "á",
    "a\u0301",
    "",
    "it's",
    "\\",
    "%s",
    "${x}",
    "😀",
    "😁",
    "x\r\ny",
    "{0}",
]
FEATURES = [
    Feature("word", "text"),
    Feature("many", "text"),
    Feature("single", "number"),
    Feature("money", "number"),
    Feature("skewed", "number"),
    Feature("whole", "number"),
    Feature("select", "integer"),
    Feature("Odd `name\" '; --", "integer"),
    Feature("huge", "integer"),
    Feature("flag", "boolean"),
    Feature("day", "date"),
    Feature("moment", "timestamp"),
    Feature("zoned", "timestamp", utc=True),
    Feature("label", "text"),
    Feature("amount", "number"),
    Feature("share", "number"),
]
_CARELESS_TEXT = {
    "sqlite": "TEXT COLLATE NOCASE",
    "duckdb": "TEXT COLLATE NOCASE.NOACCENT",
    "postgres": "TEXT COLLATE careless",
    "spark": "STRING COLLATE UNICODE_CI_AI",
}


def awkward_rows(n_rows, seed=0):
    """Every feature has gaps, and some bearing on `label` and `amount`."""
    random = np.random.default_rng(seed)
    rows = []
    for u, chances in zip(random.random((n_rows, 15)), random.random((n_rows, 16)), strict=True):
        u = u.tolist()
        word, many, day = int(u[0] * len(TEXTS)), int(u[1] * min(90, n_rows / 5)), int(u[10] * 900)
        signal = (word % 3 == 0) + (many % 2) / 2 + (u[2] > 0.3) + u[3] + u[4] + u[5] / 2
        signal += (u[6] + u[7] + u[8] + u[9] + u[11] + u[12]) / 2 + (day > 400) + u[13]
        moment = datetime(1969, 12, 1) + timedelta(microseconds=int(u[11] * 6e12))
        values = [
            TEXTS[word],
            f"shop {many}",
            float(np.float32(u[2] - 0.5)),
            round(u[3] * 2000, 2),
            1e12 if u[4] > 0.999 else 0.0 if u[4] < 0.2 else u[4] ** 9,
            float(int(u[5] * 7)),
            int(u[6] * 5) - 2,
            int(u[7] * 3000) * 10**9,
            2**53 + int(u[8] * 3),
            u[9] > 0.5,
            date(1969, 1, 1) + timedelta(day),
            datetime.max if u[11] > 0.9 else moment,
            datetime(2024, 3, 30) + timedelta(minutes=int(u[12] * 3000)),
            "yes" if signal > 5.6 else "Yes" if signal > 4.8 else "no",
            signal * 10 - 50,
            0.0 if u[14] < 0.05 else u[14] * 3,
        ]
        gaps = [*(chances[:15] < 0.04), False]
        triples = zip(FEATURES, values, gaps, strict=True)
        rows.append({feature.name: None if gap else value for feature, value, gap in triples})
    return rows


def load_awkward(engine, rows):
    """Give the name of a table with these rows, and the same rows as Python would hold them."""
    if engine.name == "postgres":
        engine.execute(
            "CREATE COLLATION IF NOT EXISTS careless "
            "(provider = icu, locale = 'und-u-ks-level1', deterministic = false)"
        )
    types = {"money": "DECIMAL(20, 4)", "single": "REAL" if engine.name == "postgres" else "FLOAT"}
    if careless := _CARELESS_TEXT.get(engine.name):
        types |= {"word": careless, "label": careless}
    table = engine.load(FEATURES, rows, types)
    zone = None if engine.name in ("mysql", "mariadb") else UTC
    held = [
        {
            "id": number,
            **row,
            "money": row["money"] and Decimal(repr(row["money"])),
            "zoned": row["zoned"] and row["zoned"].replace(tzinfo=zone),
        }
        for number, row in enumerate(rows)
    ]
    return table, held


def assert_same_tree(found, expected):
    """Everything must be equal, but for the last digits of a mean."""
    found, expected = (msgspec.to_builtins(model.tree) for model in (found, expected))
    if not expected["classes"]:
        means = [[node.pop("prediction") for node in tree["nodes"]] for tree in (found, expected)]
        assert means[0] == pytest.approx(means[1], rel=1e-10, abs=1e-10)
    for part, wanted in expected.items():
        assert found[part] == wanted, (part, found[part], wanted)


def assert_counted_alike(engine, table, rows, target, **options):
    found = id3gen.learn(engine.db, target, table=table, count_in="database", **options)
    expected = id3gen.learn(rows, target, **options)
    assert_same_tree(found, expected)
    assert found.remarks[0].startswith("Counted ")
    return found
