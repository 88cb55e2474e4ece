"""A table in an engine, as a source of counts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import inf, isinf

import numpy as np
import polars as pl

from ..errors import Id3genError
from ..learner.binning import SMALL_TABLE_ROWS
from ..learner.source import Bins, Cells, Extent, Floats, FoldResult, Grid, Overview, Scale
from ..tree import Feature, Tree
from .census import Levels, Profile, count_distinct, distinct_levels, profiles
from .fields import Field
from .grids import Axis, bin_sql, count_cells
from .growth import DatabaseGrowth
from .histograms import NODE, Counter
from .queries import ROWS, Output, Rows, rows_changed
from .routes import route, tree_forks
from .variables import Variable

_HASH, _RANK = "row_hash", "row_rank"
# With more repeats than this, a row's copies must not all fall in the same fold.
_DISTINCT_SHARE = 0.95


@dataclass(frozen=True)
class DatabaseSource:
    rows: Rows
    target: Variable
    weight: Field | None
    variables: Sequence[Variable]
    n_rows: int
    #: Those that are already known.
    known: Mapping[Field, Profile] = field(default_factory=dict)
    #: The grids that were counted, from coarse to fine.
    _cells: dict[Grid, Cells] = field(default_factory=dict, init=False)

    @cached_property
    def features(self) -> list[Feature]:
        return [variable.feature for variable in self.variables]

    @cached_property
    def overview(self) -> Overview:
        overview = Overview(self.n_rows, self.target.feature)
        if not self.target.feature.categorical:
            overview = replace(overview, target_range=self._axis(self.target.field)[1:])
        if self.weight:
            heaviest, whole = (
                self._axis(self.weight).high,
                self._profiles[self.weight].fraction is None,
            )
            overview = replace(overview, largest_weight=heaviest, whole_weights=whole)
        return overview

    def extents(self) -> dict[int, Extent]:
        return self._extents

    def count_distinct(self, features: Sequence[int]) -> list[int]:
        variables = [self.variables[i] for i in features]
        ordered = [each.field for each in variables if not each.feature.categorical]
        counts = dict(zip(ordered, count_distinct(self.rows, ordered), strict=True))
        return [counts.get(v.field, v.unlisted or len(v.feature.categories)) for v in variables]

    def keep(self, features: Sequence[int]) -> "DatabaseSource":
        return replace(self, variables=[self.variables[i] for i in features], known=self._profiles)

    def distinct(self, features: Sequence[int]) -> list[Floats]:
        fields = [self.variables[i].field for i in features]
        found = distinct_levels(self.rows, fields)
        listed = [levels for each in fields if isinstance(levels := found[each], Levels)]
        if len(listed) < len(fields):
            raise rows_changed()
        return [np.unique(levels.keys.drop_nulls().to_numpy() + 0.0) for levels in listed]

    def cells(self, grids: Sequence[Grid]) -> list[Cells]:
        if new := [grid for grid in grids if grid not in self._cells]:
            axes = [(grid, self._axis(self.variables[grid.feature].field)) for grid in new]
            self._cells.update(zip(new, count_cells(self.rows, axes), strict=True))
        return [self._cells[grid] for grid in grids]

    def counter(self, bins: Bins, scale: Scale) -> Counter:
        by_feature: dict[int, list[tuple[Grid, Cells]]] = {}
        for grid, cells in self._cells.items():
            if len(cells.rows):
                by_feature.setdefault(grid.feature, []).append((grid, cells))
        sql = {}
        for i, counted in by_feature.items():
            highs = bins.high[bins.first[i] : bins.first[i + 1] - 1]
            sql[i] = bin_sql(self.rows.engine, self._axis(self.variables[i].field), highs, counted)
        return Counter(self.rows, self.target, self.weight, self.variables, bins, sql, scale)

    def growth(self, bins: Bins, scale: Scale) -> DatabaseGrowth:
        return DatabaseGrowth(self.counter(bins, scale), self.overview)

    def without_fold(self, fold: int, folds: int) -> "DatabaseSource":
        rows = self._ranked.where(f"{_RANK} % {folds} <> {fold}")
        n_rows, known = profiles(rows, self._measured)
        if not 0 < n_rows < self.n_rows:
            raise empty_fold(folds)
        return replace(self, rows=rows, n_rows=n_rows, known=known)

    def test_on_fold(self, tree: Tree, fold: int, folds: int) -> FoldResult:
        engine, target = self.rows.engine, self.target
        w = self.weight.sql if self.weight else engine.literal(1.0)
        root = tree.nodes[0].prediction
        if tree.classes:
            codes = {label: code for code, label in enumerate(tree.classes)}
            answers = [str(codes[node.prediction]) for node in tree.nodes]
        else:
            answers = [engine.literal(float(node.prediction)) for node in tree.nodes]
        leaves = {position: answers[position] for position in tree.rule_numbers()}
        routed = route(tree_forks(engine, tree, self.variables), leaves)
        rows = self._ranked.where(f"{_RANK} % {folds} = {fold}").adding(**{NODE: routed})
        sums = [ROWS, Output(f"sum({w})", pl.Float64)]
        if not tree.classes:
            errors = (f"({target.field.sql} - {answer})" for answer in (NODE, answers[0]))
            sums += [Output(f"sum({w} * {error} * {error})", pl.Float64) for error in errors]
            return FoldResult(*(each.item() for each in rows.select(sums)))
        by = [Output(NODE, pl.Int64), Output(target.position(engine), pl.Int64)]
        answered, positions, counts, weights = (each.to_numpy() for each in rows.select(sums, by))
        actual = target.position_codes[positions]
        losses = (float(weights @ (actual != answer)) for answer in (answered, codes[root]))
        return FoldResult(int(counts.sum()), float(weights.sum()), *losses)

    @cached_property
    def _ranked(self) -> Rows:
        """Give each row a scattered number that is the same in every scan, and not negative."""
        fields = [self.target.field, *(each.field for each in self.variables)]
        columns = ", ".join(each.sql for each in [*fields, *filter(None, [self.weight])])
        rows = self.rows.keyed(_HASH, self.rows.engine.counting.row_hash.format(columns))
        scattered = f"abs({_HASH} % 1000003)"
        if self.n_rows <= SMALL_TABLE_ROWS:
            # Folds then share the classes evenly, which only matters with few rows.
            classes = f"{fields[0].sql}, " * self.target.feature.categorical
            rank = f"row_number() OVER (ORDER BY {classes}{_HASH}, {columns})"
        elif _distinct_hashes(rows) < self.n_rows * _DISTINCT_SHARE:
            rank = f"{scattered} + row_number() OVER (PARTITION BY {_HASH} ORDER BY {columns})"
        else:
            rank = scattered
        return rows.adding(**{_RANK: rank})

    @cached_property
    def _measured(self) -> list[Field]:
        ordered = [v.field for v in (self.target, *self.variables) if not v.feature.categorical]
        return [*ordered, *filter(None, [self.weight])]

    @cached_property
    def _profiles(self) -> dict[Field, Profile]:
        unknown = [each for each in self._measured if each not in self.known]
        return {**self.known, **(profiles(self.rows, unknown)[1] if unknown else {})}

    @cached_property
    def _extents(self) -> dict[int, Extent]:
        ordered = {i: v.field for i, v in enumerate(self.variables) if not v.feature.categorical}
        found = {i: self._profiles[each] for i, each in ordered.items()}
        finite = {
            i: replace(
                each, sql=f"CASE WHEN abs({x}) < {self.rows.engine.literal(inf)} THEN {x} END"
            )
            for i, each in ordered.items()
            for x in [each.sql]
            if isinf(found[i].low or 0) or isinf(found[i].high or 0)
        }
        if finite:
            again = profiles(self.rows, list(finite.values()))[1]
            found |= {i: again[each] for i, each in finite.items()}
        return {
            i: Extent(each.low + 0.0, each.high + 0.0)
            for i, each in found.items()
            if each.low is not None and each.high is not None
        }

    def _axis(self, of: Field) -> Axis:
        profile = self._profiles[of]
        return Axis(of.sql, profile.low or 0.0, profile.high or 0.0)


def empty_fold(folds: int) -> Id3genError:
    return Id3genError(f"{folds:,} folds leave one of them with no rows. Give fewer.")


def _distinct_hashes(rows: Rows) -> int:
    # Copies of a row share a hash, so a sixteenth of the hashes has a sixteenth of the distinct.
    sample = rows.where(f"{_HASH} % 16 = 0")
    return 16 * int(sample.select([Output(f"count(DISTINCT {_HASH})", pl.Int64)])[0].item())
