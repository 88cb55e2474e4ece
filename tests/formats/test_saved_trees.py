"""Trees that a release saved must open, whole, in every later one. Never regenerate these files."""

import json
from pathlib import Path

import pytest

import id3gen

TREES = sorted(Path(__file__).parent.glob("version-*/*.json"))
each_tree = pytest.mark.parametrize("path", TREES, ids=lambda p: f"{p.parent.name}/{p.stem}")


def test_every_kind_of_tree_is_kept():
    assert len(TREES) >= 10


@each_tree
def test_a_saved_tree_gives_its_answers(path, tmp_path):
    lines = path.with_suffix(".answers.jsonl").read_text(encoding="utf-8").splitlines()
    answers = [json.loads(line) for line in lines]
    model, rows = id3gen.load(path), tmp_path / "rows.json"
    rows.write_text(json.dumps([answer["row"] for answer in answers]))
    methods = {
        "prediction": model.predict,
        "rule": model.apply,
        "probabilities": model.predict_proba,
    }
    for name in answers[0].keys() - {"row"}:
        assert methods[name](rows, unseen="allow").tolist() == [answer[name] for answer in answers]


@each_tree
def test_a_saved_tree_loses_nothing_and_compiles(path, tmp_path):
    model = id3gen.load(path)
    model.save(tmp_path / "tree.json")
    assert json.loads((tmp_path / "tree.json").read_bytes()) == json.loads(path.read_bytes())
    (tmp_path / "rules.py").write_text(model.compile("python"), encoding="utf-8")
    assert model.verify(tmp_path / "rules.py")[0].passed
