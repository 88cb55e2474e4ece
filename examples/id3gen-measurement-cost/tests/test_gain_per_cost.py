import pytest

import id3gen
from id3gen.testing import check_criterion

ROWS = [
    {"scan": "p", "question": "r", "ill": "no"},
    {"scan": "p", "question": "r", "ill": "no"},
    {"scan": "q", "question": "r", "ill": "yes"},
    {"scan": "q", "question": "s", "ill": "yes"},
]


def features_tested(criterion):
    tree = id3gen.learn(ROWS, "ill", algorithm="id3", criterion=criterion).tree
    return [node.test.feature for node in tree.nodes if node.test]


def test_it_is_a_sound_criterion():
    check_criterion("gain_per_cost:scan=100,cost_limit=50", features=["scan", "question"])


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        ("scan=1", ["scan"]),
        ("scan=100", ["question", "scan"]),
        ("scan=100,cost_power=0", ["scan"]),
        ("scan=100,cost_limit=50", ["question"]),
    ],
)
def test_a_dear_feature_is_measured_last_or_never(parameters, expected):
    assert features_tested(f"gain_per_cost:{parameters}") == expected


@pytest.mark.parametrize(
    ("parameters", "message"), [("scna=2", "No feature named 'scna'"), ("scan=0", "above 0")]
)
def test_a_wrong_cost_is_refused(parameters, message):
    with pytest.raises(id3gen.Id3genError, match=message):
        features_tested(f"gain_per_cost:{parameters}")
