"""`verify` catches every small edit that alters an answer, and objects to no other.

Whether an edit does is judged by running the edited code here, without the product's runners, on
every combination of the values that the tree or the edit can tell apart.
"""

import json
import math
import operator
import os
import re
import sqlite3
from contextlib import closing
from random import Random

import pytest
from generated import written
from oracle import every_kind_of_row, label_of

from id3gen import Feature
from id3gen.testing.sketches import Leaf, Split, tree_from
from id3gen.tree import CategoryTest, ThresholdTest
from id3gen.verification import verify

#: Set ID3GEN_MUTATION_TREES for a longer run.
SEEDS = range(int(os.environ.get("ID3GEN_MUTATION_TREES", "3")))
FEATURES = Feature("a", "number"), Feature("n", "integer"), Feature("c", "text", True, (*"pqrs",))
FLIPS = {
    " <= ": [" < ", " > "],
    " > ": [" >= ", " <= "],
    " == ": [" != "],
    " = ": [" <> "],
    " <> ": [" = "],
    " != ": [" == "],
    " not in ": [" in "],
    " NOT IN ": [" IN "],
    " in {": [" not in {"],
    " IN (": [" NOT IN ("],
    '"<="': ['">"'],
    '">"': ['"<="'],
    '"in"': ['"not in"'],
    '"not in"': ['"in"'],
    '"missing": true': ['"missing": false'],
    '"missing": false': ['"missing": true'],
    "c is not None and ": [""],
}
THRESHOLD = re.compile(r"(?:(?<=<= )|(?<=> )|(?<=\"value\": ))-?\d[\d.]*(?:e[-+]?\d+)?")


def tree_of_two_labels(seed):
    """With two labels, a row that takes a wrong branch often gets the right answer even so."""
    random = Random(seed)

    def grow(size, ranges):
        name = random.choice([name for name, values in ranges.items() if len(values) > 1])
        if size == 1:
            return Leaf(random.choice("AAB"))
        cut, left = random.randrange(1, len(ranges[name])), random.randrange(1, size)
        low, high = ranges[name][:cut], ranges[name][cut:]
        test = (
            CategoryTest(name, (low, high), random.randrange(2), random.randrange(2))
            if name == "c"
            else ThresholdTest(name, low[-1] + (0.5 if name == "a" else 0), random.randrange(2))
        )
        return Split(
            test, [grow(left, ranges | {name: low}), grow(size - left, ranges | {name: high})]
        )

    return tree_from(
        grow(14, {"a": range(0, 4000, 2), "n": range(0, 4000, 2), "c": (*"pqrs",)}), *FEATURES
    )


def mutants(code):
    """Yield each edited text, with the number that the edit brought in, if any."""
    end = code.find("\n\n\ndef _") if "\n\n\ndef _" in code else len(code)

    def replaced(match, text):
        return code[: match.start()] + text + code[match.end() :]

    def matches(pattern):
        return re.compile(pattern).finditer(code, 0, end)

    for old, news in FLIPS.items():
        for match in matches(re.escape(old)):
            yield from ((replaced(match, new), None) for new in news)
    for match in matches(THRESHOLD):
        value = float(match[0])
        for moved in (math.nextafter(value, -math.inf), value + 1, value - 700, value + 700):
            yield replaced(match, repr(moved)), moved
    for match in matches(r"""["'][pqrs]["'], |, ["'][pqrs]["'](?=[\])}])"""):
        yield replaced(match, ""), None
    for match in matches(r"""(?<=["'])[AB](?=["'])"""):
        yield replaced(match, "A" if match[0] == "B" else "B"), None


def python_answers(code, rows):
    module = {}
    exec(code, module)
    return [module["predict"](row) for row in rows]


def json_answers(code, rows):
    tests = {
        "<=": operator.le,
        ">": operator.gt,
        "in": lambda value, listed: value in listed,
        "not in": lambda value, listed: value not in listed,
        "is missing": lambda value, _: False,
        "is present": lambda value, _: True,
    }

    def holds(it, row):
        value = row[it["feature"]]
        return it["missing"] if value is None else tests[it["op"]](value, it.get("value"))

    rules = json.loads(code)["rules"]
    return [
        "+".join(rule["then"] for rule in rules if all(holds(it, row) for it in rule["when"]))
        for row in rows
    ]


def sql_answers(code, rows):
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("CREATE TABLE t (a REAL, n INTEGER, c TEXT)")
        connection.executemany(
            "INSERT INTO t VALUES (?, ?, ?)", [[*map(row.get, "anc")] for row in rows]
        )
        return [label for (label,) in connection.execute(f"SELECT {code}\nFROM t ORDER BY rowid")]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    ("to", "answers"), [("python", python_answers), ("json", json_answers), ("sql", sql_answers)]
)
def test_verify_fails_exactly_the_edits_that_alter_an_answer(to, answers, seed, tmp_path):
    tree = tree_of_two_labels(seed)
    original = written(tmp_path, tree, to)
    edits = list(mutants(original.read_text()))
    edits = Random(seed).sample(edits, min(len(edits), 50))
    paths = [original.with_stem(f"mutant{index}") for index in range(len(edits))]
    for path, (code, _) in zip(paths, edits, strict=True):
        path.write_text(code)
    caught = 0
    for verdict, (code, moved) in zip(verify(tree, paths), edits, strict=True):
        extra = {} if moved is None else {"a": [moved], "n": [math.floor(moved)]}
        rows = every_kind_of_row(tree, extra)
        try:
            altered = answers(code, rows) != [label_of(tree, row) for row in rows]
        except (SyntaxError, sqlite3.OperationalError):
            altered = True
        assert (verdict.failed, verdict.passed) == (altered, not altered), verdict.path
        caught += altered
    assert caught > 0
