"""Keeps samples of generated code where a change to its look shows up in review.

To write them again: python tests/compiler/test_golden.py
"""

from pathlib import Path

import pytest

import id3gen
from id3gen.testing.trees import awkward_trees

GOLDEN = Path(__file__).with_name("golden")
EVERYTHING = "label,probability,rule"
SAMPLES = {
    "credit.py.txt": ("credit", "python", {}),
    "credit.json.txt": ("credit", "json", {}),
    "fallback-all-outputs.py.txt": (
        "fallback",
        "python",
        {"output": EVERYTHING, "unseen": "error"},
    ),
    "fallback-all-outputs.json.txt": ("fallback", "json", {"output": EVERYTHING}),
    "regression.py.txt": ("regression", "python", {}),
    "dates.py.txt": ("dates", "python", {}),
    "deep.py.txt": ("30_deep", "python", {}),
}


def generate(name):
    source, to, options = SAMPLES[name]
    if source == "credit":
        return id3gen.load(GOLDEN / "credit-tree.json").compile(to, **options)
    return id3gen.Model(awkward_trees()[source]).compile(to, **options)


@pytest.mark.parametrize("name", SAMPLES)
def test_code_looks_as_it_did(name):
    assert generate(name) == (GOLDEN / name).read_text(encoding="utf-8")


if __name__ == "__main__":
    for sample in SAMPLES:
        (GOLDEN / sample).write_text(generate(sample), encoding="utf-8")
