"""The JavaScript and JsonLogic targets, run in Node."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from id3gen import Feature, Id3genError
from id3gen.compiler import compile_tree
from id3gen.testing import awkward_trees, check_target, random_tree
from id3gen.testing.sketches import Leaf, Split, tree_from
from id3gen.testing.trees import balanced_tree, chain_tree
from id3gen.tree import CategoryTest, ThresholdTest
from id3gen.verification import verify

NODE_MODULES = Path(__file__).parents[2] / "node_modules"
TREES = awkward_trees()
EXTENSIONS = {"javascript": ".mjs", "jsonlogic": ".logic.json"}


def require(present, remedy):
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(remedy)


@pytest.fixture(params=EXTENSIONS)
def to(request, monkeypatch):
    require(shutil.which("node"), "Node.js is not installed.")
    if request.param == "jsonlogic":
        require((NODE_MODULES / "json-logic-js").exists(), "Run `npm install` for json-logic-js.")
        monkeypatch.setenv("NODE_PATH", str(NODE_MODULES))
    return request.param


def only(target):
    return pytest.mark.parametrize("to", [target], indirect=True)


def cut(name, kind="number", threshold=1.5, low="A", high="B"):
    split = Split(ThresholdTest(name, threshold, 1), [Leaf(low), Leaf(high)])
    return tree_from(split, Feature(name, kind))


def answers(to, tree, rows, **options):
    """Give the result or the error for each row, which is a JavaScript expression."""
    code = compile_tree(tree, to, **options)
    if to == "jsonlogic":
        library = (NODE_MODULES / "json-logic-js" / "logic.js").as_uri()
        code = (
            f"import logic from {json.dumps(library)};"
            f"const predict = (row) => logic.apply(JSON.parse({json.dumps(code)}), row);"
        )
    code += f"""
    console.log(JSON.stringify([{", ".join(rows)}].map((row) => {{
      try {{ return predict(row); }} catch (error) {{ return error.message; }}
    }})));"""
    done = subprocess.run(
        ["node", "--input-type=module"], input=code.encode(), capture_output=True, check=True
    )
    return json.loads(done.stdout)


def test_the_awkward_trees(to):
    beyond = ["dotted_name", "timestamps", "utc_timestamps", "timestamp_categories"]
    check_target(to, refused=beyond if to == "jsonlogic" else ())


def test_random_trees(to):
    trees = {str(seed): random_tree(seed, leaves=30) for seed in range(12)}
    if to == "jsonlogic":
        trees = {
            title: tree
            for title, tree in trees.items()
            if all(feature.type != "timestamp" for feature in tree.features)
        }
    check_target(to, trees=trees)


def test_deep_and_large_trees(to):
    deep = chain_tree(1500)
    check_target(to, trees={"deep": deep, "large": balanced_tree(600)}, outputs=["label"])
    lines = compile_tree(deep, to).splitlines()
    assert max(len(line) - len(line.lstrip()) for line in lines) < 40


def test_a_deep_path_through_multiway_tests(to):
    sketch = Leaf("end")
    for level in range(14):
        groups = (("a",), ("b", "c"), ("d",))
        test = CategoryTest(f"x{level}", groups, missing=level % 2, unseen=level % 3)
        sketch = Split(test, [Leaf(f"a{level}"), Leaf(f"b{level}"), sketch])
    features = [Feature(f"x{level}", "text", categorical=True) for level in range(14)]
    check_target(to, trees={"multiway": tree_from(sketch, *features)})


def test_awkward_numbers_as_labels(to):
    labels = {"huge": (1.2345678901234567e20, 1e21), "tiny": (1e-7, 1e-5), "whole": (-0.0, 3.0)}
    check_target(to, trees={title: cut("x", "number", 1, *two) for title, two in labels.items()})


@only("javascript")
def test_names_that_collide_as_identifiers(to):
    names = ["a b", "aB", "a_b", "a b 2", "readNumber", "missing", "Number", "年", "月", ""]
    sketch = Leaf("none")
    for name in names:
        test = CategoryTest(name, (tuple("abcd"), tuple("efghi")), 1, 1)
        sketch = Split(test, [Leaf(name), sketch])
    features = [Feature(name, "text", categorical=True) for name in names]
    check_target(to, trees={"names": tree_from(sketch, *features)})


@pytest.mark.parametrize(
    ("tree", "name", "wrong"),
    [
        (TREES["null_is_not_zero"], "x", ['"1"', '""', "true", "[]"]),
        (TREES["collation"], "x", ["1", "false", '["k"]']),
        (TREES["booleans"], "x", ["1", '"true"']),
        (TREES["dates"], "x", ['"01/02/2024"', '"2024-02-29T00:00:00"', "new Date(0)", "0"]),
        (cut("constructor"), "constructor", []),
    ],
)
def test_an_absent_or_mistyped_column_never_takes_a_branch(to, tree, name, wrong):
    rows = ["{}", *(f"{{{name}: {value}}}" for value in wrong)]
    for answer in answers(to, tree, rows):
        assert answer is None if to == "jsonlogic" else f'column "{name}"' in answer


def test_nan_is_missing_in_a_text_column(to):
    assert answers(to, TREES["collation"], ["{x: NaN}", "{x: null}"]) == ["missing"] * 2


def test_probabilities_are_named_by_label(to):
    assert answers(to, TREES["one_leaf"], ["{}"], output="probability") == [
        {"label": "yes", "probabilities": {"no": 0.25, "yes": 0.75}}
    ]


@only("javascript")
def test_timestamps_in_any_spelling(to):
    spellings = ["2024-01-02 00:00:00", "2024-01-02T00:00:00.000", "2024-01-02T00:00:00.000001"]
    zoned = ["2024-01-02T02:00:00+02:00", "2024-01-01T19:00:01-05:00"]
    rows = [f'{{x: "{text}"}}' for text in spellings + zoned]
    rows.append("{x: new Date(Date.UTC(2024, 0, 2))}")
    assert answers(to, TREES["utc_timestamps"], rows) == ["c1", "c1", "c2", "c1", "c2", "c1"]
    on_the_wall = answers(to, TREES["timestamps"], rows)
    assert on_the_wall[:3] == ["c1", "c1", "c2"]
    assert all("with no zone" in answer for answer in on_the_wall[3:])


def test_the_code_can_sit_in_a_script_element():
    code = compile_tree(cut("</script>", low="<!--"), "javascript")
    assert "</" not in code and "<!--" not in code


@pytest.mark.parametrize(
    ("target", "tree", "message"),
    [
        ("jsonlogic", cut("disk.gb"), "column 'disk.gb'"),
        ("jsonlogic", cut(""), "column ''"),
        ("jsonlogic", cut("at", "timestamp", "2024-01-02T00:00:00"), "timestamps of 'at'"),
        ("jsonlogic", cut("x", low=0, high=2**53 + 1), "9007199254740993 of 'y'"),
        (
            "javascript",
            tree_from(
                Split(CategoryTest("id", ((2**53 + 1,), (0,)), 1, 1), [Leaf("A"), Leaf("B")]),
                Feature("id", "integer", categorical=True),
            ),
            "9007199254740993 of 'id'",
        ),
    ],
)
def test_what_cannot_be_expressed_is_refused_by_name(target, tree, message):
    with pytest.raises(Id3genError, match=message):
        compile_tree(tree, target)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("1.5", "1.6", "disagreement"), ('"A"', '"B"', "code: 'B'"), ("{", "{(", "does not load")],
)
def test_verify_picks_the_runner_by_extension_and_catches_an_edit(to, tmp_path, old, new, message):
    path = tmp_path / f"rules{EXTENSIONS[to]}"
    path.write_text(compile_tree(cut("x"), to).replace(old, new))
    (verdict,) = verify(cut("x"), [path])
    assert verdict.failed and message in verdict.report()


@only("javascript")
def test_code_that_prints_passes_and_code_that_exits_fails(to, tmp_path):
    path = tmp_path / "rules.mjs"
    for addition, passes in (("console.log('hello');", True), ("process.exit(0);", False)):
        path.write_text(compile_tree(cut("x"), to) + addition)
        assert verify(cut("x"), [path])[0].passed is passes


@only("jsonlogic")
@pytest.mark.parametrize(("variable", "remedy"), [("NODE_PATH", "npm install"), ("PATH", "Node")])
def test_an_absent_engine_is_never_a_pass(to, tmp_path, monkeypatch, variable, remedy):
    path = tmp_path / "rules.logic.json"
    path.write_text(compile_tree(cut("x"), to))
    monkeypatch.setenv(variable, "")
    (verdict,) = verify(cut("x"), [path])
    assert not verdict.passed and remedy in verdict.not_run


@only("javascript")
def test_a_template_can_add_a_header_and_rename_the_function(to, tmp_path):
    (tmp_path / "javascript").mkdir()
    (tmp_path / "javascript" / "module.mjs.j2").write_text(
        '{% extends "builtin/javascript/module.mjs.j2" %}'
        "{% block header %}// MIT\n{% endblock %}{% block function_name %}score{% endblock %}"
    )
    code = compile_tree(cut("x"), to, templates=tmp_path)
    assert code.startswith("// MIT\n") and "export function score(row)" in code
    (tmp_path / "rules.mjs").write_text(code)
    assert verify(cut("x"), tmp_path / "rules.mjs")[0].passed
