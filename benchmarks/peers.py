"""One tree from each learner, from a frame in memory. Each gives a function that predicts."""

from collections.abc import Callable

import numpy as np
import pandas as pd

Predictor = Callable[[pd.DataFrame], np.ndarray]
LEAF_ROWS = 20


def ours(table: pd.DataFrame, depth: int | None, **options: object) -> Predictor:
    import id3gen

    weight = "w" if "w" in table else None
    limits = {"max_depth": depth, "min_samples_leaf": LEAF_ROWS, "prune": False}
    model = id3gen.learn(table, target="y", weight=weight, **limits | options)
    return lambda rows: model.predict(rows, unseen="allow")


def lightgbm(table: pd.DataFrame, depth: int | None) -> Predictor:
    import lightgbm as lgb

    x, y, weights = _parts(table)
    classes = _classes(y)
    options = {
        "objective": "multiclass" if classes > 2 else "regression",
        "num_class": classes if classes > 2 else 1,
        "num_leaves": min(2**depth if depth else len(x) // LEAF_ROWS, 131_072),
        "max_depth": depth or -1,
        "min_data_in_leaf": LEAF_ROWS,
        "learning_rate": 1,
        "force_col_wise": True,  # Spares it the timing of both layouts.
        "verbose": -1,
    }
    booster = lgb.train(options, lgb.Dataset(x, y, weight=weights), num_boost_round=1)
    return lambda rows: _labels(booster.predict(_parts(rows)[0]), classes)


def xgboost(table: pd.DataFrame, depth: int | None) -> Predictor:
    import xgboost as xgb

    x, y, weights = _parts(table)
    classes = _classes(y)
    options = {"max_depth": depth or 0, "min_child_weight": LEAF_ROWS, "eta": 1, "lambda": 0}
    if classes > 2:
        y, options = np.eye(classes)[y], options | {"multi_strategy": "multi_output_tree"}
    # One tree for many classes cannot take categories.
    given = _coded if classes > 2 else pd.DataFrame
    data = xgb.QuantileDMatrix(given(x), y, weight=weights, enable_categorical=True)
    booster = xgb.train(options, data, num_boost_round=1)
    return lambda rows: _labels(booster.inplace_predict(given(_parts(rows)[0])), classes)


def scikit_learn(table: pd.DataFrame, depth: int | None) -> Predictor:
    """On ordinal codes, which is the quickest way to give it categories."""
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    x, y, weights = _parts(table)
    kind = DecisionTreeClassifier if _classes(y) else DecisionTreeRegressor
    tree = kind(max_depth=depth, min_samples_leaf=LEAF_ROWS, random_state=0)
    tree.fit(_coded(x), y, weights)
    return lambda rows: tree.predict(_coded(_parts(rows)[0]))


def one_hot_pipeline(x: pd.DataFrame, **limits: object):
    """scikit-learn's tree as people usually give it text columns."""
    from sklearn.compose import make_column_transformer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder
    from sklearn.tree import DecisionTreeClassifier

    encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    text = list(x.select_dtypes(exclude="number"))
    columns = make_column_transformer((encoder, text), remainder="passthrough")
    return make_pipeline(columns, DecisionTreeClassifier(random_state=0, **limits))


def _parts(table: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray, pd.Series | None]:
    x = table.drop(columns=["y", "w"], errors="ignore")
    text = dict.fromkeys(x.select_dtypes("str"), "category")
    return x.astype(text) if text else x, table["y"].to_numpy(), table.get("w")


def _coded(x: pd.DataFrame) -> pd.DataFrame:
    return x.assign(**{name: x[name].cat.codes for name in x.select_dtypes("category")})


def _classes(y: np.ndarray) -> int:
    return 0 if y.dtype.kind == "f" else int(y.max()) + 1


def _labels(scores: np.ndarray, classes: int) -> np.ndarray:
    if classes > 2:
        return scores.argmax(axis=1)
    return scores > 0.5 if classes else scores
