"""The blocks on an engine's workers, as a source of counts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import add, attrgetter, methodcaller

import numpy as np

from ...learner.memory import MemorySource
from ...learner.source import Bins, Cells, Extent, Floats, FoldResult, Grid, Overview, Scale
from ...tree import Feature, Tree
from ..grids import cells_of
from ..source import DatabaseSource, empty_fold
from .blocks import Blocks
from .growth import BlockGrowth
from .tables import BlockTables, Fold


@dataclass(frozen=True)
class BlockSource:
    """A fold keeps the whole table's extremes, which need only contain its own."""

    tables: BlockTables
    overview: Overview

    @classmethod
    def over(cls, blocks: Blocks, typed: DatabaseSource) -> "BlockSource":
        return cls(BlockTables(blocks, typed), typed.overview)

    @property
    def features(self) -> list[Feature]:
        return self.tables.typed.features

    def extents(self) -> dict[int, Extent]:
        return self.tables.typed.extents()

    def count_distinct(self, features: Sequence[int]) -> list[int]:
        return self.tables.typed.count_distinct(features)

    def keep(self, features: Sequence[int]) -> "BlockSource":
        return replace(self, tables=replace(self.tables, typed=self.tables.typed.keep(features)))

    def distinct(self, features: Sequence[int]) -> list[Floats]:
        return self.tables.total(methodcaller("distinct", features), _unions) if features else []

    def cells(self, grids: Sequence[Grid]) -> list[Cells]:
        work, merge = methodcaller("cells", grids), partial(_merged_cells, grids)
        return self.tables.total(work, merge) if grids else []

    def growth(self, bins: Bins, scale: Scale) -> BlockGrowth:
        return BlockGrowth(self.tables, bins, scale)

    def without_fold(self, fold: int, folds: int) -> "BlockSource":
        tables = replace(self.tables, fold=Fold(fold, folds, inside=False))
        n_rows = tables.scan(attrgetter("overview.rows"), add) or 0
        if not 0 < n_rows < self.overview.rows:
            raise empty_fold(folds)
        return BlockSource(tables, replace(self.overview, rows=n_rows))

    def test_on_fold(self, tree: Tree, fold: int, folds: int) -> FoldResult:
        tables = replace(self.tables, fold=Fold(fold, folds, inside=True))
        return tables.total(partial(MemorySource.test, tree=tree), _summed_results)


def _unions(first: list[Floats], second: list[Floats]) -> list[Floats]:
    return list(map(np.union1d, first, second))


def _merged_cells(grids: Sequence[Grid], first: list[Cells], second: list[Cells]) -> list[Cells]:
    merged = []
    for grid, *both in zip(grids, first, second, strict=True):
        low, high, rows = map(np.concatenate, zip(*both, strict=True))
        order = low.argsort(kind="stable")
        (starts,) = np.diff(cells_of(grid, low[order]), prepend=-1).nonzero()
        merged.append(
            Cells(
                low[order[starts]],
                np.maximum.reduceat(high[order], starts),
                np.add.reduceat(rows[order], starts),
            )
        )
    return merged


def _summed_results(first: FoldResult, second: FoldResult) -> FoldResult:
    return FoldResult(*map(add, first, second))
