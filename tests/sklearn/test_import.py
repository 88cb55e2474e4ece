import sqlite3
from math import inf, nextafter
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from id3gen import Id3genError
from id3gen.sklearn import from_sklearn
from id3gen.sklearn.splits import float32_boundary
from id3gen.verification import probe_rows

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

TEXT = ["Home", "Marital", "Records", "Job"]
CODED = [*TEXT, "Time"]


@pytest.fixture(scope="module")
def loans():
    frame = pd.read_csv(Path(__file__).parents[2] / "examples/credit.csv")[:1500]
    frame["Amount"] /= 7
    for seed, name in enumerate(("Home", "Job", "Time")):
        frame.loc[
            frame.sample(frac=0.1, random_state=seed).query("Status == 'bad'").index, name
        ] = np.nan
    return frame.drop(columns="Status"), frame["Status"]


def columns(*parts, remainder="passthrough"):
    return make_column_transformer(*parts, remainder=remainder, sparse_threshold=0)


def lenient(**options):
    return OneHotEncoder(handle_unknown="ignore", **options)


def ordinal(**options):
    return OrdinalEncoder(handle_unknown="use_encoded_value", **options)


MARKER_FILLED = SimpleImputer(missing_values="yes", strategy="constant")
PREPARATIONS = {
    "one-hot": columns((lenient(), CODED)),
    "strict": columns((OneHotEncoder(), TEXT), (OrdinalEncoder(), ["Time"])),
    "drop first": columns((lenient(drop="first"), CODED)),
    "drop binary": columns((lenient(drop="if_binary"), TEXT), ("drop", ["Age"])),
    "infrequent": columns(
        (OneHotEncoder(handle_unknown="infrequent_if_exist", max_categories=4, drop="first"), CODED)
    ),
    "infrequent, ignored": columns((lenient(min_frequency=150), CODED), remainder="drop"),
    "ordinal": columns((ordinal(unknown_value=-1), CODED)),
    "ordinal NaN": columns((ordinal(unknown_value=np.nan, encoded_missing_value=-2), CODED)),
    "ordinal infrequent": columns((ordinal(unknown_value=99, min_frequency=100), CODED)),
    "imputed": columns(
        (make_pipeline(SimpleImputer(strategy="most_frequent"), lenient()), TEXT),
        remainder=SimpleImputer(add_indicator=True),
    ),
    "constant": columns(
        (make_pipeline(SimpleImputer(strategy="constant", add_indicator=True), lenient()), TEXT),
        (SimpleImputer(strategy="median"), make_column_selector(dtype_include="number")),
        (lenient(), []),
    ),
    "imputed afterwards": make_pipeline(
        columns((ordinal(unknown_value=np.nan), TEXT)), "passthrough", SimpleImputer()
    ),
    "marker": columns(
        (make_pipeline(MARKER_FILLED, lenient(sparse_output=False)), ["Records"]),
        (lenient(sparse_output=False), ["Home", "Marital", "Job"]),
    ).set_output(transform="pandas"),
}


def probes(model, X, known_only=False):
    """Give the training rows and the probe rows, but for those that scikit-learn refuses."""
    rows = pd.DataFrame(probe_rows(model.tree)).replace({None: np.nan})
    rows = rows.assign(**{name: X[name].dropna().iloc[0] for name in X if name not in rows})[
        X.columns
    ]
    numbers = [name for name in X if pd.api.types.is_float_dtype(X[name]) or X[name].dtype == int]
    rows = rows.astype(dict.fromkeys(numbers, float))
    rows = rows[~(rows[numbers].abs() > 1e38).any(axis=1)]
    if known_only:
        rows = rows[np.all([rows[name].isin(X[name]) for name in CODED], axis=0)]
    assert len(rows) > model.n_leaves
    return pd.concat([X, rows])


@pytest.mark.parametrize("name", PREPARATIONS)
def test_pipelines_are_folded_exactly(loans, name):
    X, y = loans
    tree = DecisionTreeClassifier(max_leaf_nodes=80, random_state=0)
    pipeline = make_pipeline(PREPARATIONS[name], tree).fit(X, y)
    model = from_sklearn(pipeline)
    rows = probes(model, X, known_only=name in ("strict", "marker"))
    assert model.predict(rows).tolist() == pipeline.predict(rows).tolist()
    assert (model.predict_proba(rows) == pipeline.predict_proba(rows)).all()
    assert model.tree.nodes[0].rows == len(X)
    assert [feature.name for feature in model.tree.features] == list(X)


@pytest.mark.parametrize(
    "tree",
    [
        DecisionTreeRegressor(max_depth=7),
        DecisionTreeRegressor(max_depth=7, splitter="random"),
        DecisionTreeClassifier(max_depth=7, class_weight="balanced", criterion="entropy"),
    ],
)
def test_bare_trees_with_gaps(loans, tree):
    X, y = loans[0].drop(columns=TEXT), (loans[1] == "good").astype(int)
    model = from_sklearn(tree.set_params(random_state=0).fit(X, y))
    rows = probes(model, X)
    assert model.predict(rows).tolist() == tree.predict(rows).tolist()
    assert list(model.feature_importances.values()) == pytest.approx(tree.feature_importances_)


@settings(derandomize=True, max_examples=300)
@given(st.floats(-3e38, 3e38))
@example(0.0)
@example(16777216.5)
@example(-1e-46)
def test_the_boundary_is_where_float32_flips(threshold):
    boundary = float32_boundary(threshold)
    assert float(np.float32(boundary)) <= threshold < float(np.float32(nextafter(boundary, inf)))


def test_generated_sql_tests_the_original_column():
    X = pd.DataFrame({"home": ["rent", "own", "boat"]})
    pipeline = make_pipeline(lenient(), DecisionTreeClassifier()).fit(X, ["bad", "good", "good"])
    model = from_sklearn(pipeline)
    assert model.to_dict() == {"home": {("boat", "own"): "good", "rent": "bad"}}
    query = f"SELECT {model.compile('sql')} FROM (SELECT ? AS home)"
    engine = sqlite3.connect(":memory:")
    answers = [engine.execute(query, [home]).fetchone()[0] for home in ("rent", "tent", None)]
    assert answers == ["bad", "good", "good"]


def test_an_imported_tree_verifies_and_is_reviewed(loans, tmp_path):
    X, y = loans
    tree = DecisionTreeClassifier(max_depth=4, class_weight="balanced")
    pipeline = make_pipeline(PREPARATIONS["imputed"], tree).fit(X, y)
    model = from_sklearn(pipeline, target="Status")
    files = {"python": "rules.py", "sql": "rules.sql", "json": "rules.json"}
    for to, name in files.items():
        (tmp_path / name).write_text(model.compile(to, output="label,probability,rule"))
    assert all(each.passed for each in model.verify([tmp_path / name for name in files.values()]))
    assert model.evaluate(X.assign(Status=y)).accuracy == pytest.approx(pipeline.score(X, y))
    assert "Home" in model.report(data=X.assign(Status=y))


def test_weights_are_never_shown_as_rows(loans):
    X, y = loans[0][["Seniority", "Income"]], loans[1]
    tree = DecisionTreeClassifier(max_depth=2, class_weight="balanced").fit(X, y)
    assert from_sklearn(tree).rules["support"].sum() == 0
    model = from_sklearn(tree, target="Status", data=X.assign(Status=y))
    first = y[model.apply(X) == 1]
    assert model.rules.row(0)[3:5] == (len(first), (first == model.rules["then"][0]).mean())
    assert (model.predict_proba(X) == tree.predict_proba(X)).all()


def test_regression_rows_are_recounted(loans):
    X, y = loans[0][["Seniority", "Amount"]], loans[0]["Price"]
    tree = DecisionTreeRegressor(max_depth=2, criterion="absolute_error").fit(X, y)
    root = from_sklearn(tree, target="Price", data=loans[0]).tree.nodes[0]
    assert (root.rows, root.deviation) == (len(y), pytest.approx(y.std(ddof=0)))


def test_dummy_columns_are_booleans_when_the_data_says_so(loans):
    X = pd.get_dummies(loans[0])
    tree = DecisionTreeClassifier(max_depth=5).fit(X, loans[1])
    assert from_sklearn(tree, data=X).predict(X).tolist() == tree.predict(X).tolist()


def test_a_polars_frames_gaps_are_none(loans):
    X = pl.from_pandas(loans[0])
    tree = DecisionTreeClassifier(max_depth=8)
    pipeline = make_pipeline(columns((lenient(), TEXT)), tree).fit(X, loans[1])
    assert from_sklearn(pipeline).predict(X).tolist() == pipeline.predict(X).tolist()


def test_arrays_are_named_and_searches_unwrapped():
    X, y = np.arange(8.0).reshape(4, 2), [0, 0, 1, 1]
    search = GridSearchCV(DecisionTreeClassifier(), {"max_depth": [1]}, cv=2).fit(X, y)
    assert list(from_sklearn(search).feature_importances) == ["x0", "x1"]
    assert list(from_sklearn(search, feature_names=["a", "b"]).feature_importances) == ["a", "b"]
    with pytest.raises(Id3genError, match="2 different names"):
        from_sklearn(search, feature_names=["a"])


@pytest.mark.parametrize(
    ("steps", "X", "message"),
    [
        ([StandardScaler()], [[0], [1], [2]], "StandardScaler"),
        ([columns((StandardScaler(), [0]))], [[0], [1], [2]], "StandardScaler"),
        ([SimpleImputer(missing_values=-1)], [[-1], [1], [5]], "both as a number and as categ"),
        ([lenient()], np.array([[None], [np.nan], ["a"]], object), "None from NaN"),
    ],
)
def test_what_cannot_be_folded_is_refused_by_name(steps, X, message):
    with pytest.raises(Id3genError, match=message):
        from_sklearn(make_pipeline(*steps, DecisionTreeClassifier()).fit(X, [0, 1, 2]))


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (RandomForestClassifier(), "not a RandomForestClassifier"),
        (DecisionTreeClassifier(), "not fitted"),
        (make_pipeline(lenient(), DecisionTreeClassifier().fit([[0]], [0])), "Encoder is not fit"),
        (DecisionTreeRegressor().fit([[0], [1]], [[0, 1], [1, 2]]), "2 targets"),
    ],
)
def test_other_estimators_are_refused(estimator, message):
    with pytest.raises(Id3genError, match=message):
        from_sklearn(estimator)


def test_a_none_that_slips_past_the_imputer_is_refused():
    X = pd.DataFrame({"plan": pd.Series(["a", "a", "a", "b", None, np.nan], dtype=object)})
    steps = SimpleImputer(strategy="constant"), lenient(), DecisionTreeClassifier(random_state=0)
    with pytest.raises(Id3genError, match="tells None from NaN in 'plan'"):
        from_sklearn(make_pipeline(*steps).fit(X, [0, 0, 0, 0, 1, 0]))
