"""Users' templates: overrides, new languages, filters, and the errors for mistakes in them."""

import ast
import json
import sqlite3

import pytest
from generated import python_module, written
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle import label_of

from id3gen import Id3genError
from id3gen.compiler import comment, compile_tree, identifiers, literal, to_json
from id3gen.testing.trees import AWKWARD_TEXTS, awkward_trees, chain_tree
from id3gen.verification import probe_rows, verify

TREE = awkward_trees()["fallback"]
EXTENDS = '{% extends "builtin/python/module.py.j2" %}\n'
quick = settings(max_examples=200, deadline=None, derandomize=True, database=None)
texts = st.text() | st.sampled_from(AWKWARD_TEXTS)


def save(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def test_extending_blocks_changes_one_target_and_still_verifies(tmp_path):
    save(
        tmp_path / "python/module.py.j2",
        EXTENDS + "{% block header %}\n# SPDX-License-Identifier: MIT\n{% endblock %}\n"
        "{% block function_name %}score{% endblock %}\n",
    )
    path = written(tmp_path, TREE, "python", templates=tmp_path)
    assert path.read_text().startswith('# SPDX-License-Identifier: MIT\n"""')
    assert python_module(TREE, templates=tmp_path)["score"]({"colour": "blue"}) == "B"
    assert verify(TREE, path)[0].passed
    assert compile_tree(TREE, "json", templates=tmp_path) == compile_tree(TREE, "json")
    assert "SPDX" not in compile_tree(TREE)


def test_one_included_file_can_be_replaced(tmp_path):
    save(tmp_path / "python/readers.py.j2", "\n\nfrom our_readers import _text\n")
    code = compile_tree(TREE, templates=tmp_path)
    assert code.endswith("from our_readers import _text\n")
    assert "def predict(row):" in code


def test_a_template_alone_makes_a_language_at_any_depth(tmp_path):
    save(
        tmp_path / "parts.j2",
        "{% macro test(it) %}{{ it.op }} {{ it.value | literal }}{% endmacro %}",
    )
    template = save(
        tmp_path / "case.j2",
        """{% from "parts.j2" import test %}
{% for line in lines %}
{% if line.kind in ("if", "elif") %}
{{ "CASE" if line.kind == "if" }}
WHEN {{ line.condition.feature.name }} {{ test(line.condition) }} THEN
{% elif line.kind == "answer" %}
{{ line.answer.label | literal(quote="'", escape="double") }}
{% else %}
{{ line.kind }}
{% endif %}
{% endfor %}
""",
    )
    assert compile_tree(chain_tree(1500), template=template).count("CASE") == 1500
    tree = chain_tree(10)
    query = f"SELECT {compile_tree(tree, template=template)} FROM (SELECT :a AS a, :b AS b)"
    connection = sqlite3.connect(":memory:")
    for row in probe_rows(tree):
        assert connection.execute(query, row).fetchone() == (label_of(tree, row),)
    connection.close()


def test_the_documented_context(tmp_path):
    template = save(
        tmp_path / "context.j2",
        "{{ tree.target }} {{ features[0].name }} {{ outputs | join }} {{ options.package }}"
        " {{ rules | length }} {{ rules[1].conditions[0].value | json }}"
        " {{ rules[1].answer.label }} {{ (lines | last).kind }}",
    )
    code = compile_tree(TREE, template=template, output="rule", package="shop")
    assert code == 'y colour rule shop 3 ["blue"] B end'


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("\n{% for line in lines %}", "line 2: Unexpected end of template"),
        ("\n\n{{ linez }}", "line 3: 'linez' is undefined"),
        ("{% for line in lines %}\n{{ line.knd }}{% endfor %}", "line 2: .* no attribute 'knd'"),
        ("\n{{ 1 | litteral }}", "line 2: No filter named 'litteral'"),
        ("\n{{ tree.classes | literal }}", "line 2: TypeError: literal takes one"),
        ("\n{{ 1 // (rules | length - 2) }}", "line 2: ZeroDivisionError"),
        ("\n{% include 'gone.j2' %}", "line 2: No template named 'gone.j2'"),
        ("{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}", "line 1: The template recurses"),
    ],
)
def test_a_mistake_is_told_with_its_file_and_line(text, complaint, tmp_path):
    with pytest.raises(Id3genError, match=r"mine\.j2, " + complaint):
        compile_tree(TREE, template=save(tmp_path / "mine.j2", text))


@pytest.mark.parametrize(
    ("name", "text", "complaint"),
    [
        ("python/modul.py.j2", "", "Did you mean 'python/module.py.j2'"),
        ("notes.txt", "", "holds no .j2 file"),
        ("python/module.py.j2", EXTENDS + "{% block heder %}{% endblock %}", "line 2: .*'header'"),
        ("python/module.py.j2", '{% extends "python/module.py.j2" %}', "Extend 'builtin/python"),
        ("python/module.py.j2", '{% extends "builtin/module.py.j2" %}', "line 1: .*Did you mean"),
        ("python/module.py.j2", EXTENDS + "{% block header %}{{ x }}{% endblock %}", "j2, line 2"),
        ("python/readers.py.j2", "\n{% if %}", "readers.py.j2, line 2"),
    ],
)
def test_a_mistake_in_a_folder_is_never_passed_over(name, text, complaint, tmp_path):
    save(tmp_path / name, text)
    with pytest.raises(Id3genError, match=complaint):
        compile_tree(TREE, templates=tmp_path)


@pytest.mark.parametrize("option", ["template", "templates"])
def test_a_path_that_does_not_exist(option, tmp_path):
    with pytest.raises(Id3genError, match=r"No template (file|folder) at"):
        compile_tree(TREE, **{option: tmp_path / "gone"})


@quick
@given(texts)
def test_literals_read_back(text):
    assert json.loads(to_json(text)) == json.loads(literal(text)) == text
    assert ast.literal_eval(literal(text, quote="'")) == text
    assert to_json(text).isprintable()


def test_literal_variants():
    assert literal("it's $5", also="$") == '"it\'s \\$5"'
    assert literal("it's \\", quote="'", escape="double") == "'it''s \\'"
    assert [literal(each, true="TRUE") for each in (True, 1, 1.0, 1e-7)] == [
        "TRUE",
        "1",
        "1.0",
        "1e-07",
    ]


@quick
@given(texts | st.text("*/()${}-?%>]\"'\\\r"))
def test_a_comment_cannot_be_left(text):
    safe = comment(text)
    assert safe.isprintable()
    assert not any(end in safe for end in ("*/", "/*", "*)", "${", "-->", "?>", "]]", '"""', "\\"))


@quick
@given(st.lists(texts, unique=True), st.booleans())
def test_identifiers_are_valid_and_distinct(names, any_script):
    chosen = identifiers(names, {"column"}, any_script).values()
    assert all(name.isidentifier() and (any_script or name.isascii()) for name in chosen)
    module = {}
    exec("".join(f"{name}_ = 1\n" for name in chosen), {}, module)
    assert len(module) == len(names)
    assert "column" not in chosen
