from datetime import date, datetime
from itertools import pairwise
from math import inf, isfinite, nextafter

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import id3gen
from id3gen.learner.thresholds import threshold_between
from id3gen.tree import Feature

NUMBER, INTEGER = Feature("x", "number"), Feature("x", "integer")


@pytest.mark.parametrize(
    ("below", "above", "threshold"),
    [
        (104.2, 104.3, 104.25),
        (30, 31, 30),
        (10, 20, 15),
        (91, 112, 100),
        (-3, 2, 0),
        (-31, -30, -31),
        (0.6, 1.0, 0.8),
        (2e-9, 6e-9, 4e-9),
        (1.5, inf, 3),
        (1.0, nextafter(1, 2), 1),
        (date(2024, 1, 1), date(2024, 1, 2), "2024-01-01"),
        (date(1960, 1, 1), date(1960, 1, 5), "1960-01-03"),
        (datetime(2024, 1, 1, 20), datetime(2024, 1, 2, 5), "2024-01-02T00:00:00"),
        (
            datetime(2024, 1, 1, 9, 0, 1),
            datetime(2024, 1, 1, 9, 0, 2),
            "2024-01-01T09:00:01.500000",
        ),
    ],
)
def test_thresholds_are_short_and_inside_the_gap(below, above, threshold):
    rows = [{"x": below, "y": "A"}, {"x": above, "y": "B"}]
    model = id3gen.learn(rows, target="y", prune=False)
    assert model.tree.nodes[0].test.threshold == threshold
    assert list(model.predict(rows)) == ["A", "B"]


@settings(derandomize=True, max_examples=500, database=None)
@given(st.floats(allow_nan=False), st.floats(allow_nan=False))
def test_any_two_doubles_are_told_apart(a, b):
    below, above = sorted((a, b))
    assume(below < above and above > nextafter(-inf, 0))
    threshold = threshold_between(NUMBER, below, above)
    assert isfinite(threshold)
    assert below <= threshold < above


@settings(derandomize=True, max_examples=500, database=None)
@given(st.integers(-(2**53), 2**53), st.integers(1, 10**6))
def test_any_two_integers_are_told_apart(below, gap):
    assume(below + gap <= 2**53)
    assert below <= threshold_between(INTEGER, below, below + gap) < below + gap


def test_a_float32_copy_stays_on_its_side():
    values = np.unique(np.random.default_rng(0).normal(100, 30, 3000).round(2)).tolist()
    for below, above in pairwise(values):
        threshold = threshold_between(NUMBER, below, above)
        assert float(np.float32(below)) < threshold < float(np.float32(above))
