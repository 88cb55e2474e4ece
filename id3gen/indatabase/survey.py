"""Types a table in an engine for learning, by the rules that type one in memory.

Those rules are run on a few values that stand for each column, so none is stated again here.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from msgspec.structs import replace

from ..errors import Id3genError, counted
from ..learner.source import Source
from ..limits import MAX_CLASSES
from ..tables.columns import Column
from ..tables.plan import Plan, plan_of
from ..tables.reading import Reading
from ..tables.table import Place
from ..tables.training import (
    feature_column,
    marker_remarks,
    read_labels,
    read_weights,
    target_column,
)
from .census import Census, Levels, Profile, profiles, witnesses
from .fields import Field
from .opened import EngineRows
from .queries import Rows
from .relation import Relation
from .source import DatabaseSource
from .variables import Variable, category_variable, ordered_variable
from .workers import BlockCensus, Blocks, BlockSource, worker_fault

_SLOWER = (
    "Counted in SQL, since {}. With id3gen and PyArrow on every worker, "
    "counting is several times faster."
)


def planned(rows: EngineRows, target: str, options: Mapping[str, Any]) -> tuple[Relation, Plan]:
    """Find the columns that the options name, and give the rows with those columns typed."""
    plan = plan_of(rows.header, target, **options)
    readers = dict.fromkeys(used_columns(plan), partial(_typed_column, plan=plan))
    return rows.typed(readers, plan.target, plan.weight), plan


@contextmanager
def surveyed(
    relation: Relation, plan: Plan
) -> Iterator[tuple[Source, Sequence[Variable], list[str]]]:
    """Give the rows that have a target and a weight above zero, their features, and remarks."""
    if not relation.n_rows:
        raise Id3genError(f"{relation.label} has no rows, so there is nothing to learn.")
    rows, fields = relation.fields(used_columns(plan))
    rows, labelled = _usable(rows, fields, plan, relation.reading)
    engine = relation.engine
    workers = engine.counting.workers(engine.connection.raw)
    fault = workers and worker_fault(engine, workers)
    if workers and not fault:
        with closing(Blocks(rows, workers, list(fields.values()))) as blocks:
            typed, remarks = _typed(BlockCensus(blocks), fields, plan, relation, labelled)
            yield BlockSource.over(blocks, typed), typed.variables, remarks
        return
    source, remarks = _typed(Census(rows), fields, plan, relation, labelled)
    yield source, source.variables, remarks + ([_SLOWER.format(fault)] if fault else [])


def used_columns(plan: Plan) -> tuple[str, ...]:
    return (plan.target, *plan.features, *([plan.weight] if plan.weight else []))


def _usable(
    rows: Rows, fields: Mapping[str, Field], plan: Plan, reading: Reading
) -> tuple[Rows, int | None]:
    """Leave out rows without a target or weight. With weights, count those that have a target."""
    rows = rows.where(f"{fields[plan.target].sql} IS NOT NULL")
    if not plan.weight:
        return rows, None
    weight = fields[plan.weight]
    labelled, found = profiles(rows, [weight])
    _require_rows(labelled, plan)
    read_weights(witnesses(rows, weight, found.get(weight)).place(reading).table, weight.name)
    return rows.where(f"{weight.sql} > 0"), labelled


def _typed(
    census: Census,
    fields: Mapping[str, Field],
    plan: Plan,
    relation: Relation,
    labelled: int | None,
) -> tuple[DatabaseSource, list[str]]:
    n_rows, found = census.profiles(list(fields.values()))
    _require_rows(n_rows, plan)
    remarks = []
    if unlabelled := relation.n_rows - (labelled or n_rows):
        rows_text = counted(unlabelled, "row")
        remarks.append(f"Left out {rows_text} without a value for the target {plan.target!r}.")
    if labelled and labelled > n_rows:
        remarks.append(f"Left out {counted(labelled - n_rows, 'row')} of weight 0.")
    typist = _Typist(census, plan, relation.reading, found, remarks)
    target, *variables = typist.variables([fields[n] for n in (plan.target, *plan.features)])
    if target.unlisted:
        raise Id3genError(
            f"The target {plan.target!r} has {target.unlisted:,} different values, and the limit "
            f"is {MAX_CLASSES:,} classes. For quantities, use --task regression."
        )
    weight = fields[plan.weight] if plan.weight else None
    source = DatabaseSource(census.rows, target, weight, variables, n_rows, found)
    return source, remarks + marker_remarks(relation.reading.missing)


def _require_rows(n_rows: int, plan: Plan) -> None:
    if not n_rows:
        raise Id3genError(f"The target {plan.target!r} has no value in any row.")


def _typed_column(place: Place, plan: Plan) -> Column:
    if place.name != plan.target:
        return feature_column(place, plan.features.get(place.name, "--numeric"))
    labels = read_labels(place, plan.task)
    (present,) = np.nonzero(~labels.absent())
    labelled = Place(place.table.take(present), place.name, place.markers, place.remarks)
    column = target_column(labels.take(present), labelled, plan.task)
    gap = len(column.feature.categories) if column.feature.categorical else np.nan
    values = np.full(place.table.n_rows, gap)
    values[present] = column.values
    return Column(column.feature, values)


@dataclass
class _Typist:
    census: Census
    plan: Plan
    reading: Reading
    profiles: dict[Field, Profile]
    remarks: list[str]

    def variables(self, fields: list[Field]) -> list[Variable]:
        """Type each field from its extremes, then list the values of the categorical ones."""
        rows = self.census.rows
        samples = [witnesses(rows, field, self.profiles.get(field)) for field in fields]
        features = [_typed_column(each.place(self.reading), self.plan).feature for each in samples]
        pairs = zip(samples, features, strict=True)
        coded = [s.field for s, feature in pairs if feature.categorical or s.field.kind == "text"]
        listed = self.census.levels(coded)
        variables = []
        for field, sample, feature in zip(fields, samples, features, strict=True):
            levels = listed.get(sample.field)
            if levels is None:
                profile = self.profiles[field]
                variables.append(ordered_variable(rows.engine, feature, field, profile))
            elif isinstance(levels, Levels):
                variables.append(self._from_levels(levels))
            else:
                unlisted = replace(feature, categories=())
                variables.append(Variable(unlisted, sample.field, unlisted=levels))
        return variables

    def _from_levels(self, levels: Levels) -> Variable:
        place = levels.place(self.reading)
        column = _typed_column(place, self.plan)
        self.remarks += place.remarks
        if column.feature.categorical:
            return category_variable(levels, column)
        # Text with nothing but gaps is typed as numbers.
        nothing = self.census.rows.engine.dialect.as_double.format("NULL")
        return Variable(column.feature, Field(place.name, "number", nothing, False))
