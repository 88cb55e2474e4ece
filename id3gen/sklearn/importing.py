"""Turns a fitted scikit-learn tree, alone or at the end of a pipeline, into a model."""

from collections.abc import Sequence
from math import sqrt
from typing import Any

import numpy as np
from msgspec.structs import replace
from sklearn.pipeline import Pipeline
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from ..errors import Id3genError, listed
from ..model import Model
from ..review.recount import recounted
from ..tree import Node, Test, Training, Tree
from ..treefile import validate
from .folding import Derived, Source, fold
from .splits import Split, feature_of, restated

_LEAF = -1


def from_sklearn(
    estimator: Any,
    *,
    target: str = "target",
    feature_names: Sequence[str] | None = None,
    data: Any = None,
) -> Model:
    """Import a tree so that it gives scikit-learn's answer for every row that scikit-learn takes.

    `feature_names` names the columns of a tree that was fitted on an array. `data` is the training
    frame: it shows which columns are booleans and, if it has the target, gives the real row counts.
    """
    *steps, fitted = _steps(getattr(estimator, "best_estimator_", estimator))
    if not steps and isinstance(own := getattr(fitted, "model_", None), Model):
        return own
    _check(fitted)
    sources = [Source(name) for name in _names((*steps, fitted), feature_names)]
    if target in (source.name for source in sources):
        raise Id3genError(f"{target!r} is an input of the tree. Give target= another name.")
    columns = [Derived(source) for source in sources]
    for step in steps:
        columns = fold(step, columns)
    if len(columns) != fitted.n_features_in_:
        raise Id3genError("The pipeline's steps were not fitted together. Fit it as a whole.")

    splits = _splits(fitted.tree_, columns)
    by_source: dict[Source, list[Split]] = {source: [] for source in sources}
    for split in splits.values():
        by_source[split.column.source].append(split)
    types = _column_types(data)
    booleans = {name for name, kind in types.items() if kind.startswith("bool")}
    features = {source: feature_of(source, its, booleans) for source, its in by_source.items()}
    tests = {at: restated(split, features[split.column.source]) for at, split in splits.items()}

    classes = tuple(getattr(fitted, "classes_", np.array([])).tolist())
    training = Training("scikit-learn", str(fitted.criterion))
    tree = Tree(target, tuple(features.values()), classes, _nodes(fitted, tests), training)
    validate(tree)
    return Model(recounted(tree, data) if target in types else tree)


def _steps(estimator: Any) -> list[Any]:
    steps = [estimator]
    while type(steps[-1]) is Pipeline:
        steps += [step for _, step in steps.pop().steps]
    return steps


def _check(fitted: Any) -> None:
    name = type(fitted).__name__
    if not isinstance(fitted, DecisionTreeClassifier | DecisionTreeRegressor):
        raise Id3genError(
            "from_sklearn takes a DecisionTreeClassifier or a DecisionTreeRegressor, alone or at "
            f"the end of a Pipeline, not a {name}."
        )
    if not hasattr(fitted, "tree_"):
        raise Id3genError(f"This {name} is not fitted. Call its fit method first.")
    if fitted.n_outputs_ != 1:
        raise Id3genError(f"This {name} predicts {fitted.n_outputs_} targets. Fit one for each.")


def _names(steps: Sequence[Any], given: Sequence[str] | None) -> list[str]:
    first = next(step for step in steps if hasattr(step, "n_features_in_"))
    count = first.n_features_in_
    if given is None:
        given = getattr(first, "feature_names_in_", [f"x{index}" for index in range(count)])
    names = [str(name) for name in given]
    if len(names) != count or len(set(names)) != count:
        raise Id3genError(f"feature_names needs {count} different names, not {listed(names)}.")
    return names


def _column_types(data: Any) -> dict[str, str]:
    if data is None:
        return {}
    if not hasattr(data, "dtypes"):
        raise Id3genError("data= takes the pandas or Polars frame that the tree was fitted on.")
    pairs = zip(data.columns, data.dtypes, strict=True)
    return {str(name): str(kind).lower() for name, kind in pairs}


def _splits(arrays: Any, columns: list[Derived]) -> dict[int, Split]:
    left, sizes = arrays.children_left, arrays.n_node_samples
    feature, threshold, nan_left = arrays.feature, arrays.threshold, arrays.missing_go_to_left
    return {
        at: Split(
            columns[feature[at]],
            float(threshold[at]),
            nan_branch=int(not nan_left[at]),
            larger_branch=int(2 * sizes[left[at]] <= sizes[at]),
        )
        for at in np.flatnonzero(left != _LEAF).tolist()
    }


def _nodes(fitted: Any, tests: dict[int, tuple[Test, bool]]) -> tuple[Node, ...]:
    """Put the nodes in preorder, which scikit-learn's are not under `max_leaf_nodes`."""
    arrays = fitted.tree_
    pairs = np.column_stack([arrays.children_left, arrays.children_right]).tolist()
    below = {at: pairs[at][::-1] if swapped else pairs[at] for at, (_, swapped) in tests.items()}
    order, pending = [], [0]
    while pending:
        order.append(at := pending.pop())
        pending += reversed(below.get(at, ()))
    positions = {at: position for position, at in enumerate(order)}
    weights = arrays.weighted_n_node_samples
    impurity = (arrays.impurity * weights / weights[0]).tolist()
    nodes = _class_nodes(fitted) if hasattr(fitted, "classes_") else _mean_nodes(fitted)
    for at, (test, _) in tests.items():
        gain = max(impurity[at] - sum(impurity[child] for child in below[at]), 0.0)
        children = tuple(positions[child] for child in below[at])
        nodes[at] = replace(nodes[at], test=test, children=children, gain=gain)
    return tuple(nodes[at] for at in order)


def _class_nodes(fitted: Any) -> list[Node]:
    shares, sizes = fitted.tree_.value[:, 0], fitted.tree_.n_node_samples
    labels = fitted.classes_.take(shares.argmax(axis=1)).tolist()
    counts = np.rint(shares * sizes[:, None]).astype(int)
    if _is_unweighted(fitted) and np.array_equal(counts / sizes[:, None], shares):
        rows = zip(labels, counts.tolist(), strict=True)
        return [Node(label, sum(each), tuple(each)) for label, each in rows]
    rows = zip(labels, shares.tolist(), strict=True)
    return [Node(label, probabilities=tuple(each)) for label, each in rows]


def _mean_nodes(fitted: Any) -> list[Node]:
    arrays = fitted.tree_
    means = arrays.value[:, 0, 0].tolist()
    # Only under this criterion is the impurity the rows' variance.
    if not (_is_unweighted(fitted) and fitted.criterion == "squared_error"):
        return [Node(mean) for mean in means]
    rows = zip(means, arrays.n_node_samples.tolist(), arrays.impurity.tolist(), strict=True)
    return [Node(mean, size, deviation=sqrt(max(variance, 0))) for mean, size, variance in rows]


def _is_unweighted(fitted: Any) -> bool:
    arrays = fitted.tree_
    same_sizes = np.array_equal(arrays.weighted_n_node_samples, arrays.n_node_samples)
    return same_sizes and fitted.class_weight is None
