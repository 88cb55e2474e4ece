"""`id3gen.learn` behind scikit-learn's interface."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from ..api import learn
from ..errors import Id3genError
from ..model import Model


@dataclass(kw_only=True, repr=False, eq=False)
class _TreeEstimator(BaseEstimator):  # type: ignore[misc]
    """After `fit`, `model_` is the tree, to compile, verify, review or save."""

    algorithm: str | None = None
    criterion: Any = None
    max_depth: int | None = None
    max_leaves: int | None = None
    min_samples_leaf: int | None = None
    min_samples_split: int | None = None
    min_gain: float | None = None
    prune: bool | None = None
    categorical: Collection[str] | None = None
    numeric: Collection[str] | None = None
    ignore: Collection[str] | None = None
    plugins: Collection[str] | None = None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        check_is_fitted(self)
        shares = self.model_.feature_importances
        return np.array([shares.get(name, 0.0) for name in self._names()])

    def apply(self, X: Any) -> NDArray[np.int64]:
        """Give the number of the rule that decides each row."""
        rows = self._rows(X)
        return self.model_.apply(rows)

    def _learn(self, X: Any, y: Any, sample_weight: Any, task: str) -> None:
        table = self._table(X, reset=True)
        values = self._target(y)
        check_consistent_length(table[self._names()[0]], values)
        options = {name: each for name, each in self.get_params(False).items() if each is not None}
        name = getattr(y, "name", None)
        target = self._unused(name if isinstance(name, str) and name else "target")
        extra = {target: values}
        if sample_weight is not None:
            options["weight"] = self._unused(f"{target} weight")
            extra[options["weight"]] = _weights(sample_weight, len(values))
        if isinstance(table, pl.DataFrame):
            table = table.with_columns(pl.Series(name, each) for name, each in extra.items())
        elif isinstance(table, dict):
            table |= extra
        else:
            table = table.copy(deep=False)
            for name, column in extra.items():
                table[name] = column
        self.model_: Model = learn(table, target, task=task, **options)

    def _target(self, y: Any) -> NDArray[Any]:
        if y is None:
            raise Id3genError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        values = check_array(
            column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y"
        )
        return np.asarray(values)

    def _rows(self, X: Any) -> Any:
        check_is_fitted(self)
        return self._table(X, reset=False)

    def _table(self, X: Any, *, reset: bool) -> Any:
        """Give the columns under their names. A frame keeps its types, text and gaps."""
        if hasattr(X, "column_names"):
            X = pl.DataFrame(X)
        if isinstance(X, pl.DataFrame) or (hasattr(X, "iloc") and X.ndim == 2):
            validate_data(self, X, reset=reset, skip_check_array=True)
            if isinstance(X, pl.DataFrame):
                return X.rename(dict(zip(X.columns, self._names(), strict=True)))
            return X.set_axis(self._names(), axis="columns")
        # NumPy would turn a list's numbers into text if it holds any text.
        mixed = isinstance(X, list) and np.asarray(X).dtype.kind == "U"
        array = validate_data(
            self, X, reset=reset, dtype=object if mixed else None, ensure_all_finite=False
        )
        _check_cells(array)
        return dict(zip(self._names(), array.T, strict=True))

    def _names(self) -> list[str]:
        numbered = (f"x{index}" for index in range(self.n_features_in_))
        return list(getattr(self, "feature_names_in_", numbered))

    def _unused(self, name: str) -> str:
        while name in self._names():
            name += "_"
        return name


@dataclass(kw_only=True, repr=False, eq=False)
class TreeClassifier(ClassifierMixin, _TreeEstimator):  # type: ignore[misc]
    """A small decision tree for labels. Parameters are as in `learn`; None is its default."""

    prune_for: str | None = None
    class_weight: Any = None
    costs: Any = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self._learn(X, y, sample_weight, "classification")
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        rules = self.apply(X)
        leaves = (node for node in self.model_.tree.nodes if node.test is None)
        positions = self._class_positions()
        return self.classes_[[positions[leaf.prediction] for leaf in leaves]].take(rules - 1)

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        rows = self._rows(X)
        known = self.model_.predict_proba(rows)
        # The tree lacks a class whose rows all weighed nothing.
        shares = np.zeros((len(known), len(self.classes_)))
        positions = self._class_positions()
        shares[:, [positions[label] for label in self.model_.classes]] = known
        return shares

    def _target(self, y: Any) -> NDArray[Any]:
        values = super()._target(y)
        check_classification_targets(values)
        self.classes_ = np.unique(values)
        return values

    def _class_positions(self) -> dict[object, int]:
        return {label: position for position, label in enumerate(self.classes_.tolist())}


class TreeRegressor(RegressorMixin, _TreeEstimator):  # type: ignore[misc]
    """A small decision tree for numbers. Parameters are as in `learn`; None is its default."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self._learn(X, y, sample_weight, "regression")
        return self

    def predict(self, X: Any) -> NDArray[np.float64]:
        rows = self._rows(X)
        return self.model_.predict(rows)

    def _target(self, y: Any) -> NDArray[Any]:
        return super()._target(y).astype(np.float64)


def _check_cells(array: NDArray[Any]) -> None:
    """Refuse a cell that holds a collection with the TypeError that scikit-learn's users expect."""
    for kind in set(map(type, array.flat)) if array.dtype == object else ():
        if issubclass(kind, Collection) and not issubclass(kind, str):
            raise TypeError(f"A cell of the argument must be a string or a number, not {kind}.")


def _weights(sample_weight: Any, n_rows: int) -> NDArray[np.float64]:
    weights = np.asarray(sample_weight, dtype=np.float64)
    if weights.shape not in ((), (n_rows,)):
        raise Id3genError(f"sample_weight has the shape {weights.shape}, not ({n_rows},).")
    if not weights.any():
        raise Id3genError("Every sample weight is zero. Give some row a weight above zero.")
    return np.full(n_rows, weights)
