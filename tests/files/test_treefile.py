import json
from copy import deepcopy
from importlib.resources import files

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from id3gen import Feature, Id3genError, Model, Tree
from id3gen.limits import MAX_DEPTH
from id3gen.testing.trees import awkward_trees, random_tree
from id3gen.tree import CategoryTest, Node, ThresholdTest, Training
from id3gen.treefile import read_tree, tree_schema, tree_to_json, validate

TREE = Tree(
    "y",
    (Feature("n", "number"), Feature("c", "text", True, ("p", "q")), Feature("d", "date")),
    ("a", "b"),
    (
        Node("a", 4, (2, 2), test=ThresholdTest("n", 4e-9, 0), children=(1, 2)),
        Node("a", 1, (1, 0)),
        Node("b", 3, (1, 2), test=CategoryTest("c", (("p",), ("q",)), 0, 1), children=(3, 4)),
        Node("b", 1, (0, 1)),
        Node("a", 2, (1, 1), test=ThresholdTest("d", "2024-01-31", 1), children=(5, 6)),
        Node("a", 1, (1, 0)),
        Node("b", 1, (0, 1)),
    ),
    Training("compact"),
)
TEXT = tree_to_json(TREE)
FIELDS = json.loads(TEXT)
CODE = "0 or __import__('os').abort()"


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("trees") / "tree.json"

    def read(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_tree(path)

    return read


def edited(path, value):
    fields = inner = deepcopy(FIELDS)
    for key in path[:-1]:
        inner = inner[key]
    inner[path[-1]] = value
    return json.dumps(fields)


def chain(depth):
    nodes = []
    for level in range(depth):
        test = ThresholdTest("n", level, 0)
        nodes += [Node(0.5, test=test, children=(2 * level + 1, 2 * level + 2)), Node(1.5)]
    return replace(TREE, classes=(), nodes=(*nodes, Node(2.5)))


def test_trees_come_back_as_they_were_saved(load):
    for tree in (TREE, *awkward_trees().values(), *map(random_tree, range(30)), chain(MAX_DEPTH)):
        assert repr(load(tree_to_json(tree))) == repr(tree)


def test_each_node_has_a_line():
    lines = TEXT.splitlines()
    assert lines[1:3] == ['  "format": "id3gen-tree",', '  "version": 1,']
    assert '    {"prediction": "a", "rows": 1, "counts": [1, 0]},' in lines


def test_a_byte_order_mark_is_no_damage(load):
    assert load(TEXT.encode("utf-8-sig")) == TREE


def test_the_published_schema_is_current_and_fits():
    schema = json.loads(files("id3gen").joinpath("tree.schema.json").read_text("utf-8"))
    assert schema == json.loads(json.dumps(tree_schema())), "Save tree_schema() there again."
    jsonschema.validate(FIELDS, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(json.loads(edited(("nodes", 0, "rows"), "4")), schema)


def test_a_file_cut_short_anywhere_is_refused(load):
    for length in range(1, len(TEXT) - 1, 7):
        with pytest.raises(Id3genError, match="cut short"):
            load(TEXT[:length])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("a,b\n1,2\n", "is not a tree"),
        (b"\x80\x04pickle", "is not a tree"),
        ('{"format": "id3gen-rules"}', "compiled rules"),
        ('{"format": "id3gen-tree", "version": 2, "forest": []}', "newer id3gen.*Upgrade"),
        ('{"format": ' + "[" * 100_000, "damaged"),
        (TEXT.encode().replace(b'"y"', b'"\xff"'), "damaged"),
        (TEXT.replace("4e-9", "1e999"), "damaged"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_other_files_are_refused(content, message, load):
    with pytest.raises(Id3genError, match=message):
        load(content)


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (("nodes",), [], "no nodes"),
        (("nodes", 2, "children"), [3, 0], "cycle"),
        (("nodes", 0, "children"), [1, 99], "absent"),
        (("nodes", 0, "children"), [2, 1], "preorder"),
        (("nodes", 4, "children"), [5, 6, 6], "two branches lead"),
        (("nodes", 4, "children"), [5], "no branch leads to node 6"),
        (("nodes", 0, "test"), None, "neither a leaf"),
        (("nodes", 0, "test", "threshold"), CODE, "node 0 compares the number 'n'"),
        (("nodes", 0, "test", "threshold"), float("nan"), "damaged"),
        (("nodes", 4, "test", "threshold"), "20240131", "compares the date"),
        (("nodes", 0, "test", "missing"), 2, "missing values"),
        (("nodes", 0, "test", "feature"), "z", "not among the features"),
        (("nodes", 0, "test", "feature"), "c", "threshold on the categorical"),
        (("nodes", 2, "test", "groups"), [["p"], ["p"]], "twice"),
        (("nodes", 2, "test", "groups"), [["p"], ["r"]], "not a category"),
        (("nodes", 2, "test", "unseen"), -1, "unseen values"),
        (("nodes", 1, "prediction"), CODE, "not among the classes"),
        (("nodes", 1, "rows"), CODE, r"Expected `int`.*nodes\[1\].rows"),
        (("nodes", 1, "counts"), [1], "for each class"),
        (("nodes", 1, "counts"), [2, 0], "add up"),
        (("nodes", 1, "probabilities"), [0.5, 0.6], "add up to 1"),
        (("nodes", 1, "colour"), "red", "unknown field"),
        (("classes",), ["b", "a"], "sorted"),
        (("classes",), [], "does not predict a number"),
        (("features", 0, "type"), CODE, "Invalid enum"),
        (("features", 1, "categories"), ["p", 1], "cannot have the category 1"),
        (("features", 1, "name"), "n", "same name"),
    ],
)
def test_an_unsound_edit_is_refused(path, value, message, load):
    with pytest.raises(Id3genError, match=message):
        load(edited(path, value))


def test_depth_has_a_limit():
    with pytest.raises(Id3genError, match="limit is 10,000"):
        validate(chain(MAX_DEPTH + 1))


@pytest.mark.parametrize("prediction", [float("nan"), float("inf"), "1", object()])
def test_an_unsound_tree_is_not_saved(prediction):
    with pytest.raises(Id3genError, match="not valid"):
        tree_to_json(replace(TREE, classes=(), nodes=(Node(prediction),)))


def paths(value, path=()):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield (*path, key)
            yield from paths(value[key], (*path, key))


VALUES = st.recursive(
    st.sampled_from([None, True, 0, 1, 2, -1, 0.5, 10**30, 10**400, "a", "c", "p", "integer"])
    | st.sampled_from(['"""\nraise SystemExit\n"""', "\nraise SystemExit\n", "\\", "\0"]),
    lambda inner: st.lists(inner, max_size=3),
    max_leaves=4,
)


@settings(max_examples=500, derandomize=True, deadline=None)
@given(st.sampled_from(list(paths(FIELDS))), VALUES)
def test_any_edit_is_refused_or_compiles_to_code_that_only_predicts(load, path, value):
    try:
        model = Model(load(edited(path, value)))
    except Id3genError as error:
        assert "\n" not in str(error)
        return
    module = {"__name__": "rules"}
    exec(model.compile("python"), module)
    row = {"n": 1.0, "c": "p", "d": None}
    assert module["predict"](row) == model.predict([row])[0]
