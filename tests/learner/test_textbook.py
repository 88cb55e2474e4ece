from pathlib import Path

import polars as pl
import pytest
from click.testing import CliRunner

import id3gen
from id3gen.cli import main

TEXTBOOK = Path(__file__).parents[2] / "examples" / "textbook"
FIGURES = {
    "loan": (
        0.9709505944546686,
        [0.0830074999, 0.3236501982, 0.4199730940, 0.3629895625],
        [0.0523719014, 0.3524465495, 0.4325380678, 0.2318538813],
    ),
    "voice": (0.954434002924965, [0.0487949407, 0.2044340029], [0.0487949407, 0.2519900349]),
    "fish": (0.9709505944546686, [0.4199730940, 0.1709505945], [0.4325380678, 0.2367972595]),
}
NO_ASTIGMATISM = {
    "young": "soft",
    "pre-presbyopic": "soft",
    "presbyopic": {"spectacle-prescrip": {"myope": "none", "hypermetrope": "soft"}},
}
ASTIGMATISM = {
    "myope": "hard",
    "hypermetrope": {"age": {"young": "hard", "pre-presbyopic": "none", "presbyopic": "none"}},
}
TREES = {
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
    "lenses": {
        "tear-prod-rate": {
            "reduced": "none",
            "normal": {
                "astigmatism": {
                    "no": {"age": NO_ASTIGMATISM},
                    "yes": {"spectacle-prescrip": ASTIGMATISM},
                }
            },
        }
    },
}


def learn(name, **options):
    path = TEXTBOOK / f"{name}.csv"
    return id3gen.learn(path, target=pl.read_csv(path).columns[-1], **options)


@pytest.mark.parametrize("name", FIGURES)
def test_public_measures(name):
    *features, labels = pl.read_csv(TEXTBOOK / f"{name}.csv")
    entropy, gains, ratios = FIGURES[name]
    assert id3gen.entropy(labels) == pytest.approx(entropy, abs=1e-15)
    assert [id3gen.information_gain(f, labels) for f in features] == pytest.approx(gains, abs=1e-10)
    assert [id3gen.gain_ratio(f, labels) for f in features] == pytest.approx(ratios, abs=1e-10)


@pytest.mark.parametrize("name", FIGURES)
@pytest.mark.parametrize("criterion", ["information_gain", "gain_ratio"])
def test_trace_shows_the_hand_calculation(name, criterion):
    path = TEXTBOOK / f"{name}.csv"
    options = ["--algorithm", "id3", "--criterion", criterion, "--trace"]
    arguments = ["learn", str(path), "--target", pl.read_csv(path).columns[-1], *options]
    root = CliRunner().invoke(main, arguments).stdout.split("\n\n")[0]
    entropy, gains, ratios = FIGURES[name]
    for figure in (entropy, *(gains if criterion == "information_gain" else ratios)):
        assert f"{figure:.10f}".rstrip("0") in root


@pytest.mark.parametrize("name", TREES)
def test_id3_trees(name):
    assert learn(name, algorithm="id3").to_dict() == TREES[name]


def test_the_default_finds_the_loan_tree():
    tested = [node.test.feature for node in learn("loan").tree.nodes if node.test]
    assert tested == ["是否有房", "工作与否"]


def test_c45_finds_the_known_iris_tree():
    tests = [node.test for node in learn("iris", algorithm="c4.5").tree.nodes if node.test]
    assert [(test.feature, test.threshold) for test in tests] == [
        ("petal_width", 0.8),
        ("petal_width", 1.75),
        ("petal_length", 4.95),
        ("petal_width", 1.55),
    ]


def test_min_gain_stops_id3():
    assert learn("loan", algorithm="id3", min_gain=0.42).to_dict() == 1
    assert learn("loan", algorithm="id3", min_gain=0.41).n_leaves == 3


def test_id3_takes_the_majority_where_nothing_gains():
    rows = [{"a": a, "y": y} for a in "pq" for y in ("no", "yes", "yes")]
    assert id3gen.learn(rows, target="y", algorithm="id3").to_dict() == "yes"


@pytest.mark.filterwarnings("ignore:.*unseen")
def test_an_unseen_value_gets_the_majority_of_a_multiway_node():
    row = {"age": "young", "spectacle-prescrip": "myope", "tear-prod-rate": "normal"}
    model = learn("lenses", algorithm="id3")
    assert model.predict([row | {"astigmatism": "unknown"}])[0] == "soft"
    assert model.n_leaves == 9


def test_importances_are_shares_of_gain():
    importances = learn("loan", algorithm="id3").feature_importances
    assert importances["是否有房"] == pytest.approx(0.4199730940 / 0.9709505945)
    assert importances["年龄大小"] == 0
    assert sum(importances.values()) == pytest.approx(1)
