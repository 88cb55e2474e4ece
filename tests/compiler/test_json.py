"""JSON rules follow their published schema, and the evaluator holds them to one match a row."""

import json
from importlib.resources import files

import pytest
from generated import written
from jsonschema import Draft202012Validator

from id3gen.compiler import compile_tree
from id3gen.testing.trees import awkward_trees, random_tree
from id3gen.verification import verify

TREES = awkward_trees()
SCHEMA = json.loads((files("id3gen_plugins.targets.json") / "rules.schema.json").read_text())
VALIDATOR = Draft202012Validator(SCHEMA)


def document(tree, **options):
    return json.loads(compile_tree(tree, "json", **options), parse_constant=pytest.fail)


def test_every_file_follows_the_schema():
    VALIDATOR.check_schema(SCHEMA)
    for tree in [*TREES.values(), *map(random_tree, range(20))]:
        output = "probability,rule" if tree.classes and tree.n_leaves < 20 else "label"
        VALIDATOR.validate(document(tree, output=output))


@pytest.mark.parametrize(
    "change", [{"op": "<"}, {"op": "in"}, {"op": "is missing"}, {"missing": None}]
)
def test_the_schema_and_the_evaluator_refuse_a_bad_condition(change, tmp_path):
    rules = document(TREES["weighted"])
    rules["rules"][0]["when"][0].update(change)
    assert not VALIDATOR.is_valid(rules)
    (tmp_path / "rules.json").write_text(json.dumps(rules))
    assert verify(TREES["weighted"], tmp_path / "rules.json")[0].failed


def test_a_rule_reads_as_designed():
    assert document(TREES["weighted"], output="label,probability")["rules"][0] == {
        "id": 1,
        "when": [{"feature": "x", "op": "<=", "value": 1.5, "missing": True}],
        "then": "B",
        "probability": {"A": 0.25, "B": 0.75},
        "support": 9,
        "confidence": 0.2222,
    }


@pytest.mark.parametrize(
    ("edit", "complaint"),
    [
        (lambda rules: rules.pop(), "no rule matches"),
        (lambda rules: rules.append(rules[0]), "more than one rule matches"),
        (lambda rules: rules[0]["when"][0].update(feature="z"), "tests 'z', which the tree"),
    ],
)
def test_exactly_one_rule_must_match(edit, complaint, tmp_path):
    tree = TREES["weighted"]
    path = written(tmp_path, tree, "json")
    rules = json.loads(path.read_text())
    edit(rules["rules"])
    path.write_text(json.dumps(rules))
    (verdict,) = verify(tree, path)
    assert verdict.failed
    assert complaint in verdict.report()
