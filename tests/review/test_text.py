import json
import pickle
import subprocess
import sys

import polars as pl
import pytest

import id3gen
from id3gen import Feature, Model
from id3gen.review import tree_text
from id3gen.review.wording import percent
from id3gen.testing.sketches import Leaf, Split, tree_from
from id3gen.testing.trees import awkward_trees, chain_tree
from id3gen.tree import CategoryTest, ThresholdTest

TREES = awkward_trees()


def loans():
    low, high = Leaf("bad", {"bad": 6, "good": 2}), Leaf("good", {"bad": 1, "good": 2})
    by_years = Split(ThresholdTest("years", 2, 1), [low, high])
    by_income = Split(ThresholdTest("income", 99.5, 0), [by_years, Leaf("good")])
    by_home = CategoryTest("home", (("boat", "rent"), ("own",)), 1, 1)
    return tree_from(
        Split(by_home, [by_income, Leaf("good", {"good": 1200, "bad": 1})]),
        Feature("home", "text", True),
        Feature("income", "number", gaps=True),
        Feature("years", "integer"),
    )


def test_tree_says_where_missing_and_unseen_values_go():
    assert tree_text(loans()).splitlines() == [
        "y: 4 rules from 1,213 rows",
        "├─ home in {boat, rent}",
        "│  ├─ income <= 99.5 or missing",
        "│  │  ├─ years <= 2   → bad   rule 1      8 rows   75% correct",
        "│  │  └─ years > 2 *  → good  rule 2      3 rows   67% correct",
        "│  └─ income > 99.5   → good  rule 3      1 row   100% correct",
        "└─ home = own *+      → good  rule 4  1,201 rows  >99% correct",
        "",
        "* also takes missing values",
        "+ also takes values that training never saw",
    ]


def test_rule_frame_spells_conditions_out():
    assert Model(loans()).rules.row(1, named=True) == {
        "rule": 2,
        "when": "home in {boat, rent} and (income <= 99.5 or missing) and (years > 2 or missing)",
        "then": "good",
        "support": 3,
        "confidence": pytest.approx(2 / 3),
        "lift": pytest.approx((2 / 3) / (1205 / 1213)),
    }


@pytest.mark.parametrize("name", TREES)
def test_no_control_character_reaches_the_terminal(name, run):
    Model(TREES[name]).save("tree.json")
    for options in ([], ["--rules"]):
        assert all(map(str.isprintable, run("show", "tree.json", *options).stdout.split("\n")))
    listed = json.loads(run("show", "tree.json", "--json").stdout)["rules"]
    assert [rule["when"] for rule in listed] == Model(TREES[name]).rules["when"].to_list()


def test_values_that_look_alike_are_told_apart():
    conditions = Model(TREES["awkward_values"]).rules["when"]
    assert conditions.n_unique() == len(conditions)
    assert "= 'k '" in tree_text(TREES["collation"])


def test_long_lists_are_cut_short():
    text = tree_text(TREES["many_categories"])
    assert " more}" in text
    assert len(text) < 500


def test_chinese_lines_up():
    model = id3gen.from_dict({"住房": {"与父母同住": "拒绝", "own": "ok"}})
    assert str(model).splitlines()[1:3] == [
        "├─ 住房 = 与父母同住" + " " * 10 + "→ 拒绝  rule 1",
        "├─ 住房 = own" + " " * 17 + "→ ok    rule 2",
    ]


def test_text_of_a_deep_tree_grows_only_as_the_tree_does():
    short, long = tree_text(chain_tree(150)), tree_text(chain_tree(1500))
    assert long.count("→") == 1501
    assert len(long) < 11 * len(short)


def test_weights_are_not_shown_as_rows():
    rule = Model(TREES["weighted"]).rules.row(0, named=True)
    assert (rule["support"], round(rule["confidence"], 2)) == (9, 0.22)


@pytest.mark.parametrize(
    ("share", "text"), [(0, "0%"), (0.001, "<1%"), (0.5, "50%"), (0.999, ">99%"), (1, "100%")]
)
def test_percentages_never_round_to_none_or_all(share, text):
    assert percent(share) == text


def test_rule_table_keeps_a_formula_as_text(run):
    id3gen.from_dict({"a": {"x": "=1+1", "y": "b"}}).save("tree.json")
    run("show", "tree.json", "-o", "rules.csv")
    assert pl.read_csv("rules.csv")["then"][0] == "'=1+1"


def test_show_loads_nothing_heavy(tmp_path):
    Model(loans()).save(tmp_path / "tree.json")
    command = [sys.executable, "-X", "importtime", "-m", "id3gen", "show", "tree.json"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "id3gen.review.text" in loaded
    assert not loaded & {"numpy", "numba", "polars", "rich", "sklearn"}


def test_model_describes_itself_and_pickles():
    model = Model(loans(), ("A remark.",))
    assert repr(model) == "<id3gen.Model of y: 4 rules from 1,213 rows, depth 3>"
    assert pickle.loads(pickle.dumps(model)) == model


def test_model_verifies_its_own_code(tmp_path):
    model, path = Model(loans()), tmp_path / "rules.py"
    path.write_text(model.compile())
    assert [verdict.passed for verdict in model.verify(path)] == [True]
    path.write_text(model.compile().replace("99.5", "99.6"))
    assert [verdict.passed for verdict in model.verify([path])] == [False]
