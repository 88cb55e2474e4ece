"""Restates scikit-learn's split of a derived column as a test of the original one."""

from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass
from math import inf, nextafter
from typing import Any

import numpy as np

from ..errors import Id3genError, listed
from ..tree import CategoryTest, ColumnType, Feature, MissingTest, Test, ThresholdTest, Value
from .folding import GAPS, Derived, Source, Special

_LARGEST = float(np.finfo(np.float32).max)
_CONVERSIONS: dict[str, Any] = {"text": str, "boolean": bool, "integer": int, "number": float}


@dataclass(frozen=True)
class Split:
    column: Derived
    threshold: float
    #: The branch that NaN takes, and the one with more rows. 0 is the left one.
    nan_branch: int
    larger_branch: int

    @property
    def expects_gaps(self) -> bool:
        """A fitted tree keeps no record of gaps, but without them NaN joins the most rows."""
        learned = self.nan_branch != self.larger_branch or self.threshold >= _LARGEST
        imputed = not GAPS.isdisjoint(self.column.outputs)
        return imputed or (learned and self.column.default is Special.ITSELF)

    def branch(self, original: Hashable) -> int:
        output = self.column.output(original)
        if output in GAPS:
            return self.nan_branch
        if output is Special.REJECTED:
            return self.larger_branch
        return int(float(np.float32(output)) > self.threshold)


def float32_boundary(threshold: float) -> float:
    """Give the largest float64 that is still `<= threshold` once rounded to float32."""
    below = np.float32(threshold)
    if float(below) > threshold:
        below = np.nextafter(below, np.float32(-inf))
    middle = (float(below) + float(np.nextafter(below, np.float32(inf)))) / 2
    # A tie rounds to whichever neighbour is even.
    return middle if np.float32(middle) == below else nextafter(middle, -inf)


def feature_of(source: Source, splits: list[Split], booleans: Collection[str]) -> Feature:
    """Type an original column by how the tree's splits use it."""
    name = source.name
    numeric = [split for split in splits if split.column.default is Special.ITSELF]
    named = {key for split in splits for key in split.column.outputs} | source.known
    values = named - set(Special)
    gaps = bool(source.known & GAPS) or any(split.expects_gaps for split in splits)
    if name in booleans:
        return Feature(name, "boolean", True, (False, True), gaps)
    by_value = any(split.column.outputs.keys() - set(Special) for split in splits)
    if not by_value and (numeric or not values):
        return Feature(name, "number", gaps=gaps)
    if numeric:
        raise Id3genError(
            f"from_sklearn cannot treat {name!r} both as a number and as categories. Encode it "
            "only one way, and give SimpleImputer no missing_values but NaN for numbers."
        )
    kind = _type_of(name, values)
    return Feature(name, kind, True, _as_type(kind, values) if splits else (), gaps)


def restated(split: Split, feature: Feature) -> tuple[Test, bool]:
    """Give the test, and whether its branches are in the opposite order to scikit-learn's."""
    name, known = feature.name, split.column.source.known
    missing = split.branch(Special.NONE if Special.NONE in known else Special.NAN)
    ambiguous = known >= GAPS and missing != split.branch(Special.NAN)
    itself = split.column.default is Special.ITSELF
    test: Test
    if feature.categorical:
        unseen = split.larger_branch if itself else split.branch(Special.UNSEEN)
        groups: tuple[list[Value], list[Value]] = ([], [])
        # A one-hot column names a value or two. The others go where unseen values go.
        brief = not itself and split.branch(object()) == unseen
        named = [key for key in split.column.outputs if isinstance(key, Value)]
        for value in _as_type(feature.type, named) if brief else feature.categories:
            groups[split.branch(value)].append(value)
        test, swapped = CategoryTest(name, tuple(map(tuple, groups)), missing, unseen), False
        ambiguous |= not all(groups[side] or side in (missing, unseen) for side in (0, 1))
    elif itself and split.threshold < _LARGEST:
        test, swapped = ThresholdTest(name, float32_boundary(split.threshold), missing), False
    else:
        test, swapped = MissingTest(name), missing == 0
    if ambiguous:
        raise Id3genError(
            f"The tree tells None from NaN in {name!r}, and id3gen counts both as missing. "
            "Use one of them for gaps, and fit again."
        )
    return test, swapped


def _type_of(name: str, values: set[Hashable]) -> ColumnType:
    if all(isinstance(value, str) for value in values):
        return "text"
    if all(isinstance(value, bool) for value in values):
        return "boolean"
    numbers = [value for value in values if isinstance(value, int | float)]
    if len(numbers) < len(values):
        raise Id3genError(
            f"from_sklearn needs the categories of {name!r} to be all text, all numbers or all "
            f"booleans, but they are {listed(sorted(values, key=repr), 4)}."
        )
    return "integer" if all(float(number).is_integer() for number in numbers) else "number"


def _as_type(kind: ColumnType, values: Iterable[Any]) -> tuple[Value, ...]:
    return tuple(sorted(map(_CONVERSIONS[kind], values)))
