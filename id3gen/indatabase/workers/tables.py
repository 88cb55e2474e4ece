"""Sends work to every block, each as a typed table in memory."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from ...learner.memory import MemorySource
from ...tables.columns import Column, TrainingTable, look_up
from ..source import DatabaseSource
from ..variables import Variable
from .blocks import Block, Blocks, Result, required


class Fold(NamedTuple):
    """The rows in one of `folds` parts, or those outside it."""

    fold: int
    folds: int
    inside: bool


@dataclass(frozen=True)
class BlockTables:
    blocks: Blocks
    #: Says how the fields are typed.
    typed: DatabaseSource
    fold: Fold | None = None

    def scan(
        self, work: Callable[[MemorySource], Result], merge: Callable[[Result, Result], Result]
    ) -> Result | None:
        """Merge what `work` gives for each block that has rows. Both are pickled."""
        variables, weight = [self.typed.target, *self.typed.variables], self.typed.weight
        fields = [*(variable.field for variable in variables), *filter(None, [weight])]
        return self.blocks.scan(fields, partial(_on_table, work, variables, self.fold), merge)

    def total(
        self, work: Callable[[MemorySource], Result], merge: Callable[[Result, Result], Result]
    ) -> Result:
        return required(self.scan(work, merge))


def _on_table(
    work: Callable[[MemorySource], Result],
    variables: list[Variable],
    fold: Fold | None,
    block: Block,
) -> Result | None:
    target, *columns = (_column(block, *each) for each in enumerate(variables))
    weights = block.doubles(-1) if len(block.columns) > len(variables) else None
    source = MemorySource(TrainingTable(tuple(columns), target, weights))
    if fold:
        # Each block starts at another fold, so that tiny blocks still fill them all.
        chosen = source.in_fold((fold.fold + block.number) % fold.folds, fold.folds) == fold.inside
        if not chosen.any():
            return None
        source = source.only(chosen)
    return work(source)


def _column(block: Block, column: int, variable: Variable) -> Column:
    feature = variable.feature
    if not feature.categorical:
        return Column(feature, block.doubles(column))
    keys, positions = block.coded(column)
    codes = variable.codes_of(keys).astype(np.min_scalar_type(len(feature.categories) + 1))
    return Column(feature, look_up(codes, positions))
