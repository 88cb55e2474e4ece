"""A typed table in memory, as a source of counts."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from ...routing import leaf_positions
from ...tables.columns import Column, TrainingTable
from ...tree import Tree
from ..native import each_in_shares
from ..source import CELLS, Bins, Cells, Extent, Flags, Floats, FoldResult, Grid, Overview, Scale
from .column_kernels import fill_cells
from .encoding import read_only
from .growth import MemoryGrowth


class MemorySource:
    def __init__(self, table: TrainingTable) -> None:
        self._table = table
        self._rows = len(table.target.values)
        self.features = [column.feature for column in table.columns]
        self._extents: dict[int, Extent] | None = None

    @cached_property
    def overview(self) -> Overview:
        target, weights = self._table.target, self._table.weights
        overview = Overview(self._rows, target.feature)
        if not target.feature.categorical:
            extremes = float(target.values.min()), float(target.values.max())
            overview = replace(overview, target_range=extremes)
        if weights is not None:
            whole = bool((weights == np.floor(weights)).all())
            overview = replace(overview, largest_weight=float(weights.max()), whole_weights=whole)
        return overview

    def extents(self) -> dict[int, Extent]:
        if self._extents is None:
            ordered = [i for i, feature in enumerate(self.features) if not feature.categorical]
            found = zip(ordered, each_in_shares(self._extent, ordered, self._rows), strict=True)
            self._extents = {i: extent for i, extent in found if extent}
        return self._extents

    def count_distinct(self, features: Sequence[int]) -> list[int]:
        return [len(self.features[i].categories or self._distinct(i)) for i in features]

    def keep(self, features: Sequence[int]) -> "MemorySource":
        if len(features) == len(self.features):
            return self
        columns = tuple(self._table.columns[i] for i in features)
        return MemorySource(replace(self._table, columns=columns))

    def distinct(self, features: Sequence[int]) -> list[Floats]:
        return [self._distinct(i) for i in features]

    def cells(self, grids: Sequence[Grid]) -> list[Cells]:
        return each_in_shares(self._cells, grids, self._rows)

    def growth(self, bins: Bins, scale: Scale) -> MemoryGrowth:
        return MemoryGrowth(self._table, bins, scale)

    def without_fold(self, fold: int, folds: int) -> "MemorySource":
        return self.only(~self.in_fold(fold, folds))

    def test_on_fold(self, tree: Tree, fold: int, folds: int) -> FoldResult:
        tested = {feature.name for feature in tree.tested_features()}
        needed = [i for i, feature in enumerate(self.features) if feature.name in tested]
        return self.keep(needed).only(self.in_fold(fold, folds)).test(tree)

    def in_fold(self, fold: int, folds: int) -> Flags:
        inside: Flags = self._ranks % folds == fold
        return inside

    def only(self, chosen: Flags) -> "MemorySource":
        table, (rows,) = self._table, chosen.nonzero()
        target, *columns = each_in_shares(
            lambda column: Column(column.feature, column.values.take(rows)),
            (table.target, *table.columns),
            len(rows),
        )
        weights = None if table.weights is None else table.weights[rows]
        return MemorySource(replace(table, columns=tuple(columns), target=target, weights=weights))

    def test(self, tree: Tree) -> FoldResult:
        table = self._table
        actual = table.target.values
        leaves = leaf_positions(tree, {c.feature.name: c for c in table.columns}, len(actual))
        weights = np.ones(len(actual)) if table.weights is None else table.weights
        codes = {label: code for code, label in enumerate(tree.classes)}
        answers = np.array([codes.get(node.prediction, node.prediction) for node in tree.nodes])
        losses = (
            weights @ (answer != actual if codes else (answer - actual) ** 2)
            for answer in (answers[leaves], answers[0])
        )
        return FoldResult(len(actual), float(weights.sum()), *map(float, losses))

    @cached_property
    def _ranks(self) -> np.typing.NDArray[np.int32]:
        """Number the rows at random within each class, so that folds share the classes evenly."""
        shuffled = np.random.default_rng(0).permutation(self._rows)
        if self._table.target.feature.categorical:
            shuffled = shuffled[self._table.target.values[shuffled].argsort(kind="stable")]
        ranks = np.empty(self._rows, np.int32)
        ranks[shuffled] = np.arange(self._rows)
        return ranks

    def _extent(self, feature: int) -> Extent | None:
        values = self._table.columns[feature].values
        low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
        if -np.inf < low <= high < np.inf:
            return Extent(low, high)
        finite = values[np.isfinite(values)]
        return Extent(float(finite.min()), float(finite.max())) if len(finite) else None

    def _distinct(self, feature: int) -> Floats:
        values: Floats = np.sort(self._table.columns[feature].values)
        values = values[: values.searchsorted(np.nan)]
        new = np.ones(len(values), np.bool_)
        np.not_equal(values[1:], values[:-1], out=new[1:])
        return values[new]

    def _cells(self, grid: Grid) -> Cells:
        bounds, rows = np.tile([np.inf, -np.inf], (CELLS, 1)), np.zeros(CELLS, np.int64)
        values = read_only(self._table.columns[grid.feature].values)
        fill_cells(values, grid.least, grid.most, grid.origin, grid.density, bounds, rows)
        occupied = rows > 0
        return Cells(bounds[occupied, 0], bounds[occupied, 1], rows[occupied])
