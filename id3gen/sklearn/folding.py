"""Follows each column through a fitted pipeline, to learn what it says of the original column."""

import warnings
from collections.abc import Hashable
from copy import deepcopy
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, OrdinalEncoder

from ..errors import Id3genError


class Special(Enum):
    #: scikit-learn tells these two apart in a text column.
    NAN = "NaN"
    NONE = "None"
    #: Any value that no encoder learned.
    UNSEEN = "unseen"
    #: As a column's default: the original value, untouched.
    ITSELF = "itself"
    #: The step raises an error, so any answer agrees with it.
    REJECTED = "rejected"


GAPS = frozenset({Special.NAN, Special.NONE})
_FOLDED = (ColumnTransformer, OneHotEncoder, OrdinalEncoder, SimpleImputer)


@dataclass(eq=False)
class Source:
    """An original column."""

    name: str
    #: The values that some encoder learned, and the kinds of gap that some step knows.
    known: set[Hashable] = field(default_factory=set)


@dataclass(frozen=True)
class Derived:
    """A column inside the pipeline, as a function of one original column."""

    source: Source
    outputs: dict[Hashable, Any] = field(default_factory=dict)
    #: The output for every original value that `outputs` does not name.
    default: Any = Special.ITSELF

    def output(self, original: Hashable) -> Any:
        found = self.outputs.get(original, self.default)
        return original if found is Special.ITSELF else found


def fold(step: Any, columns: list[Derived]) -> list[Derived]:
    """Give the columns that come out of a step. A subclass might do anything, so it is refused."""
    kind = type(step)
    if step is None or step == "passthrough" or (kind is FunctionTransformer and not step.func):
        return columns
    if step == "drop" or not columns:
        return []
    if kind is Pipeline:
        for _, each in step.steps:
            columns = fold(each, columns)
        return columns
    if kind in _FOLDED and not hasattr(step, "n_features_in_"):
        raise Id3genError(f"The pipeline's {kind.__name__} is not fitted. Fit the whole pipeline.")
    if kind is ColumnTransformer:
        return _side_by_side(step, columns)
    if kind is SimpleImputer:
        return _imputed(step, columns)
    if kind in (OneHotEncoder, OrdinalEncoder):
        return _encoded(step, columns)
    raise Id3genError(
        f"from_sklearn cannot fold {kind.__name__} back into the original columns. It knows "
        "Pipeline, ColumnTransformer, OneHotEncoder, OrdinalEncoder and SimpleImputer."
    )


def _side_by_side(step: Any, columns: list[Derived]) -> list[Derived]:
    if step.transformer_weights:
        raise Id3genError("from_sklearn cannot fold a ColumnTransformer's transformer_weights.")
    # No public attribute resolves names, masks, slices and selectors to positions.
    inputs = step._transformer_to_input_indices
    parts = (fold(each, [columns[i] for i in inputs[name]]) for name, each, _ in step.transformers_)
    return [column for part in parts for column in part]


def _imputed(step: Any, columns: list[Derived]) -> list[Derived]:
    gaps = GAPS if _is_pandas_gap(step.missing_values) else {_key(step.missing_values)}
    filled = []
    for column, statistic in zip(columns, step.statistics_, strict=True):
        if column.default is Special.ITSELF:
            column.source.known.update(gaps & GAPS)
        fill = _key(statistic)
        # A column that was empty in training is dropped.
        if fill is not Special.NAN or step.keep_empty_features:
            filled.append(_mapped(column, dict.fromkeys(gaps, fill), Special.ITSELF))
    flagged = step.indicator_.features_ if step.add_indicator else ()
    return filled + [_mapped(columns[i], dict.fromkeys(gaps, 1), 0) for i in flagged]


def _encoded(step: Any, columns: list[Derived]) -> list[Derived]:
    """Ask the encoder itself, so that `drop`, infrequent and unknown values need no retelling."""
    encoder = deepcopy(step).set_output(transform="default")
    one_hot = isinstance(encoder, OneHotEncoder)
    if one_hot:
        encoder.sparse_output = True
    strict = encoder.handle_unknown == "error"
    # Each column lists its categories, and is then filled up with a value that is not one.
    longest = max(len(categories) for categories in encoder.categories_)
    samples = np.empty((longest + 1, len(columns)), object)
    for index, categories in enumerate(encoder.categories_):
        samples[:, index] = categories[0] if strict else Special.UNSEEN
        samples[: len(categories), index] = categories
    with warnings.catch_warnings(action="ignore"):
        codes = encoder.transform(samples)
    if one_hot:
        codes = codes.tocsc()
    encoded: list[Derived] = []
    for index, (column, categories) in enumerate(zip(columns, encoder.categories_, strict=True)):
        keys = [_key(category) for category in categories]
        if column.default is Special.ITSELF:
            column.source.known.update(keys)
        if not one_hot:
            unknown = Special.REJECTED if strict else _key(codes[-1, index])
            learned = dict(zip(keys, map(_key, codes[:, index]), strict=False))
            encoded.append(_mapped(column, learned, unknown))
            continue
        for _ in range(_one_hot_width(encoder, index)):
            start, stop = codes.indptr[len(encoded) : len(encoded) + 2]
            hot = set(codes.indices[start:stop].tolist())
            if longest in hot and not strict:
                cold = (key for row, key in enumerate(keys) if row not in hot)
                encoded.append(_mapped(column, dict.fromkeys(cold, 0), 1))
            else:
                encoded.append(_mapped(column, {keys[row]: 1 for row in hot if row < len(keys)}, 0))
    return encoded


def _one_hot_width(encoder: Any, index: int) -> int:
    width = len(encoder.categories_[index])
    infrequent = getattr(encoder, "infrequent_categories_", None)
    if infrequent and infrequent[index] is not None:
        width -= len(infrequent[index]) - 1
    return width - (encoder.drop_idx_ is not None and encoder.drop_idx_[index] is not None)


def _mapped(column: Derived, table: dict[Any, Any], otherwise: Any) -> Derived:
    """Pass a column through a step that gives `table[value]`, or `otherwise`."""

    def after(value: Any) -> Any:
        found = value if value is Special.REJECTED else table.get(value, otherwise)
        return value if found is Special.ITSELF else found

    outputs = {original: after(value) for original, value in column.outputs.items()}
    if column.default is Special.ITSELF:
        return Derived(column.source, table | outputs, otherwise)
    return Derived(column.source, outputs, after(column.default))


def _key(value: Any) -> Hashable:
    if value is None:
        return Special.NONE
    if _is_pandas_gap(value) or value != value:
        return Special.NAN
    # A date stays as it is, for `item` would turn it into a count of nanoseconds.
    is_scalar = isinstance(value, np.generic) and value.dtype.kind not in "Mm"
    plain: Hashable = value.item() if is_scalar else value
    return plain


def _is_pandas_gap(value: object) -> bool:
    return type(value).__name__ == "NAType"
