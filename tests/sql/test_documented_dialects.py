"""The dialects that cannot be run here are at least read correctly by sqlglot's parsers."""

import pytest
import sqlglot
from scoring import every_type_tree
from sqlglot import exp

from id3gen.compiler import compile_tree
from id3gen.registry import registry_for
from id3gen.sql import identifier, literal
from id3gen.testing.trees import AWKWARD_NAMES, AWKWARD_TEXTS, awkward_trees
from id3gen.verification import self_check

PARSERS = {"snowflake": "snowflake", "bigquery": "bigquery", "sqlserver": "tsql"}
pytestmark = pytest.mark.parametrize("name", PARSERS)


def parsed(name, code):
    statement = sqlglot.parse_one(code, read=PARSERS[name])
    # sqlglot keeps what it does not understand as an opaque command.
    assert not statement.find(exp.Command)
    return statement


def test_awkward_trees_parse(name):
    for title, tree in awkward_trees().items():
        output = "label,probability,rule" if tree.classes else "label,rule"
        code = compile_tree(tree, "sql", dialect=name, output=output)
        assert len(list(parsed(name, code).find_all(exp.If))) == code.count("WHEN "), title


@pytest.mark.parametrize("form", ["expression", "select", "view", "function", "column"])
def test_every_form_and_its_self_check_parse(name, form, tmp_path):
    if (name, form) == ("bigquery", "column"):
        form = "dbt"  # It has no generated columns.
    tree, path = every_type_tree(), tmp_path / "rules.sql"
    code = compile_tree(tree, "sql", dialect=name, form=form)
    path.write_bytes(code.encode())
    assert form == "dbt" or parsed(name, code)
    assert len(list(parsed(name, self_check(tree, path)).find_all(exp.If))) == code.count("WHEN ")


def test_names_and_texts_are_read_back(name):
    dialect = registry_for().dialect(name)
    # No BigQuery column has a dot in its name, so sqlglot reads a path there.
    for column in (each for each in AWKWARD_NAMES if name != "bigquery" or "." not in each):
        (read,) = parsed(name, f"SELECT {identifier(dialect, column)} FROM t").expressions
        assert read.name.lower() == column.lower()
    for text in filter(str.isprintable, AWKWARD_TEXTS):
        spelled = literal(dialect, text, "text")
        (read,) = parsed(name, f"SELECT {spelled}").expressions
        assert read.name == text
