import numpy as np
import polars as pl
import pytest

import id3gen
from id3gen import Id3genError, Model, from_dict
from id3gen.testing.trees import awkward_trees, chain_tree

YOUNG = {"young": "hard", "pre-presbyopic": "none", "presbyopic": "none"}
OLD = {"spectacle-prescrip": {"myope": "none", "hypermetrope": "soft"}}
ASTIGMATISM = {
    "no": {"age": {"young": "soft", "pre-presbyopic": "soft", "presbyopic": OLD}},
    "yes": {"spectacle-prescrip": {"myope": "hard", "hypermetrope": {"age": YOUNG}}},
}
TEXTBOOK = {
    "loan": {"是否有房": {0: {"工作与否": {0: 0, 1: 1}}, 1: 1}},
    "voice": {"声音": {"粗": {"头发": {"短": "男", "长": "女"}}, "细": "女"}},
    "fish": {"no surfacing": {0: "no", 1: {"flippers": {0: "no", 1: "yes"}}}},
    "weather": {
        "outlook": {
            "overcast": "yes",
            "rainy": {"windy": {False: "yes", True: "no"}},
            "sunny": {"humidity": {"high": "no", "normal": "yes"}},
        }
    },
    "lenses": {"tear-prod-rate": {"reduced": "none", "normal": {"astigmatism": ASTIGMATISM}}},
}


@pytest.mark.parametrize("name", TEXTBOOK)
def test_textbook_trees_both_ways(name, examples):
    path = examples / f"textbook/{name}.csv"
    target = pl.read_csv(path).columns[-1]
    learned = id3gen.learn(path, target, algorithm="id3")
    imported = from_dict(TEXTBOOK[name], target)
    assert learned.to_dict() == imported.to_dict() == TEXTBOOK[name]
    assert imported.predict(path).tolist() == learned.predict(path).tolist()


def test_keys_of_thresholds_sets_and_gaps():
    trees = awkward_trees()
    assert Model(trees["missing_branch"]).to_dict() == {
        "colour": {"red": "A", "blue": "B", None: "C"}
    }
    assert Model(trees["missing_number"]).to_dict() == {
        "x": {"is present": {"x": {"<= 1.5 or missing": "A", "> 1.5": "C"}}, None: "B"}
    }


def test_a_learned_tree_survives_the_round_trip(credit_model, credit):
    rows = credit[:3000]
    assert from_dict(credit_model.to_dict()).to_dict() == credit_model.to_dict()
    assert (from_dict(credit_model.to_dict()).predict(rows) == credit_model.predict(rows)).all()


def test_unknown_and_missing_values_get_the_commonest_label():
    model = from_dict({"colour": {"blue": "B", "red": "Z", "pink": "Z"}})
    with pytest.warns(id3gen.UnseenValueWarning, match="green"):
        assert model.predict([{"colour": "green"}, {"colour": None}]).tolist() == ["Z", "Z"]


def test_numpy_scalars_become_plain_values():
    model = from_dict({np.str_("a"): {np.int64(0): np.str_("no"), np.int64(1): np.str_("yes")}})
    assert repr(model.to_dict()) == "{'a': {0: 'no', 1: 'yes'}}"


def test_age_bands_are_categories():
    model = from_dict({"age": {"<=30": "no", ">30": "yes"}})
    assert model.predict([{"age": ">30"}]).tolist() == ["yes"]


def test_a_bare_label_is_a_tree():
    assert from_dict("yes").predict([{"a": 1}]).tolist() == ["yes"]


def test_depth_needs_no_recursion():
    assert from_dict(Model(chain_tree(1500)).to_dict()).depth == 1500


@pytest.mark.parametrize(
    ("nested", "message"),
    [
        ({}, "Each test must be"),
        ({"a": {1: "x"}, "b": {1: "y"}}, "'a', 'b'"),
        ({"a": {}}, "no branches"),
        ({"a": {1: None}}, "empty"),
        ({"a": {1: ["x"]}}, "a list"),
        ({"a": {1: "x", 2: 3}}, "labels mix types"),
        ({"a": {1: "x", "b": "y"}}, "keys of 'a' mix types"),
        ({"a": {1: {"a": {"<= 1": "x", "> 1": "y"}}}}, "both by value and by threshold"),
    ],
)
def test_bad_dictionaries_are_refused(nested, message):
    with pytest.raises(Id3genError, match=message):
        from_dict(nested)


def test_a_dictionary_that_holds_itself_is_refused():
    nested = {"a": {}}
    nested["a"][1] = nested
    with pytest.raises(Id3genError, match="loop"):
        from_dict(nested)
