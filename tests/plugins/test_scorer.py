from functools import partial

import numpy as np
import pytest

from id3gen import Criterion, Id3genError, Splits
from id3gen.registry import registry_for
from id3gen.scorer import scorer_for

COUNTS = np.array([[[3.0, 0], [0, 2]], [[3, 2], [0, 0]], [[2, 1], [1, 1]]])
COUNTS.setflags(write=False)
SPLITS = Splits(COUNTS, np.array([0, 1, 0], np.int32), ("a", "b"), ("no", "yes"), np.ones(2))

TUNABLE = """
def tuned(splits, q: float, depth: int = 1, strict=False, label="", scale=1):
    return splits.counts[:, 0, 0] * q

@id3gen.hookimpl
def id3gen_criteria():
    return [id3gen.Criterion("tuned", tuned), id3gen.Criterion("open", lambda s, **any: 1 / 0)]
"""


def scorer(choice, *files, task="classification"):
    return scorer_for(choice, task, registry_for(files))


@pytest.mark.parametrize(
    ("choice", "parameters"),
    [
        ("tuned:q=2", {"q": 2}),
        ("tuned: q = -1e-1 , strict=True,", {"q": -0.1, "strict": True}),
        ("tuned:q=1,label=007,scale=.5", {"q": 1, "label": "007", "scale": 0.5}),
        ("tuned:label='a,b=c',q=1", {"label": "a,b=c", "q": 1}),
        ("open:blood test=3,path=C:\\x,n=nan", {"blood test": 3, "path": "C:\\x", "n": "nan"}),
    ],
)
def test_parameters_are_read_and_typed(plugin_file, choice, parameters):
    assert repr(scorer(choice, plugin_file(TUNABLE)).parameters) == repr(parameters)


def test_parameters_reach_the_function(plugin_file):
    assert scorer("tuned:q=2", plugin_file(TUNABLE))(SPLITS).tolist() == [6, 6, 4]


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ("tuned", "needs the parameter 'q'"),
        ("tuned:q=1,dept=2", "Did you mean 'depth'"),
        ("tuned:q=two", "Give a number"),
        ("tuned:q=1e999", "Give a number"),
        ("tuned:q=1,depth=1.5", "Give a whole number"),
        ("tuned:q=1,strict=no", "Give true or false"),
        ("tuned:2", "key=value"),
        ("tuned:q=1,q=2", "set twice"),
        ("open", "ZeroDivisionError.*line 8"),
    ],
)
def test_mistakes_name_the_plugin(plugin_file, choice, message):
    with pytest.raises(Id3genError, match=rf"of plugin .*mine\.py: .*{message}"):
        scorer(choice, plugin_file(TUNABLE))(SPLITS)


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ("gini:q=2", "takes no parameters"),
        ("ginni", "Did you mean 'gini'"),
        ("squared_error", "is for regression.*Use .*gini"),
        (3, "Give a name, a function"),
        (lambda: 0, "takes no argument"),
        (lambda s: s.counts.sum(axis=2), r"shape \(3, 2\).*shape \(3,\)"),
        (lambda s: 1.0, r"shape \(\)"),
        (lambda s: None, "returned None"),
        (lambda s: ["1", "2", "3"], "one real number"),
        (lambda s: [[1], 2, 3], "one real number"),
        (lambda s: np.ones(3, complex), "complex128"),
        (lambda s: s.counts[:, 1, 1] / s.counts[:, 1, 1], r"NaN for a split on 'b'.*\[3.0, 2.0\]"),
        (lambda s: np.ma.log(s.counts[:, 1, 1]), "NaN for a split on 'b'"),
        (lambda s: 1 / s.counts[:, 1, 1], r"\+inf"),
        (lambda s: s.counts.fill(0), "work on a copy"),
        (lambda s: setattr(s, "counts", 0), "work on a copy"),
        (Criterion.from_impurity(lambda counts: counts), "Return one number"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_bad_criteria_are_refused_with_a_remedy(choice, message):
    with pytest.raises(Id3genError, match=message):
        scorer(choice)(SPLITS)


def test_vetoes_lists_and_integers_become_a_fresh_float_array():
    assert scorer(lambda s: [1, -np.inf, 0])(SPLITS).tolist() == [1, -np.inf, 0]
    assert scorer(lambda s: s.feature_index)(SPLITS).dtype == np.float64
    assert not np.shares_memory(scorer(lambda s: s.counts[:, 0, 0])(SPLITS), COUNTS)


def scaled(splits, by, table=None):
    return splits.counts[:, 0, 0] * by


class Doubled:
    def __call__(self, splits):
        return scaled(splits, 2)


@pytest.mark.parametrize(
    ("choice", "name", "parameters"),
    [
        (lambda splits: scaled(splits, 2), "lambda", {}),
        (partial(scaled, by=np.float64(2), table=object()), "scaled", {"by": 2.0}),
        (Doubled(), "Doubled", {}),
        (Doubled().__call__, "__call__", {}),
    ],
)
def test_any_callable_is_a_criterion(choice, name, parameters):
    made = scorer(choice)
    assert (made.criterion.name, made.parameters) == (name, parameters)
    assert made(SPLITS).tolist() == [6, 6, 4]
