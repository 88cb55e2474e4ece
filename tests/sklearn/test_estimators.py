import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import parametrize_with_checks

import id3gen
from id3gen.sklearn import TreeClassifier, TreeRegressor, from_sklearn

CREDIT = Path(__file__).parents[2] / "examples/credit.csv"


@pytest.fixture(scope="module")
def loans():
    frame = pd.read_csv(CREDIT)
    return frame.drop(columns="Status"), frame["Status"]


@parametrize_with_checks([TreeClassifier(), TreeRegressor()])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("convert", [pd.DataFrame.copy, pl.from_pandas, pa.Table.from_pandas])
def test_frames_are_taken_as_they_are(loans, convert):
    X, y = convert(loans[0]), loans[1]
    fitted = TreeClassifier(max_depth=4).fit(X, y)
    learned = id3gen.learn(CREDIT, "Status", max_depth=4)
    assert fitted.model_.tree.nodes == learned.tree.nodes
    assert fitted.model_.tree.target == "Status"
    assert fitted.predict(X).tolist() == learned.predict(CREDIT).tolist()
    assert fitted.feature_importances_.tolist() == list(learned.feature_importances.values())
    assert from_sklearn(fitted) is fitted.model_


def test_arrays_and_lists_may_mix_text_numbers_and_gaps(loans):
    X, y = loans
    expected = TreeClassifier(max_depth=3).fit(X, y).predict(X)
    for rows in (X.to_numpy(), X.to_numpy().tolist()):
        assert (TreeClassifier(max_depth=3).fit(rows, y).predict(rows) == expected).all()


def test_search_in_a_pipeline_and_pickling(loans):
    X, y = loans
    before = X.copy()
    pipeline = make_pipeline(FunctionTransformer(), TreeClassifier())
    grid = {"treeclassifier__max_depth": [1, 5]}
    search = GridSearchCV(pipeline, grid, cv=3, scoring="roc_auc").fit(X, y)
    assert search.best_params_ == {"treeclassifier__max_depth": 5}
    assert (pickle.loads(pickle.dumps(search)).predict_proba(X) == search.predict_proba(X)).all()
    assert X.equals(before)


def test_regression(loans):
    X, _ = loans
    assert cross_val_score(TreeRegressor(), X.drop(columns="Price"), X["Price"], cv=3).min() > 0.2


def test_the_targets_name_may_be_taken():
    X = pd.DataFrame({"target": [1, 2, 3, 4]})
    fitted = TreeClassifier(prune=False).fit(X, ["a", "a", "b", "b"])
    assert fitted.predict(X).tolist() == ["a", "a", "b", "b"]


def test_a_class_without_weight_keeps_its_column():
    X, y = np.arange(6).reshape(-1, 1), list("aabbcc")
    fitted = TreeClassifier(prune=False).fit(X, y, sample_weight=[1, 1, 0, 0, 1, 1])
    assert fitted.predict_proba([[0], [5]]).tolist() == [[1, 0, 0], [0, 0, 1]]
