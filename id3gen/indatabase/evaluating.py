"""Counts a table's rows by the rule that decides them, inside its engine."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl
from msgspec import structs

from ..errors import Id3genError, counted, listed
from ..review.scoring import tally_rows, target_feature
from ..review.tally import Moments, Tally
from ..sql import kind_of
from ..tables import scoring_table
from ..tables.columns import Column
from ..tables.reading import Reading
from ..tables.table import Place
from ..tables.values import DAY
from ..tree import Feature, Tree, Value
from .census import Levels, Profile, distinct_levels, profiles, witnesses
from .fields import Field
from .histograms import NODE
from .opened import EngineRows
from .queries import ROWS, Output, Rows
from .relation import Relation
from .routes import route, tree_forks
from .variables import Variable, category_variable, ordered_variable


def tally_engine_rows(tree: Tree, rows: EngineRows, target: str) -> Tally:
    features = [target_feature(tree, target), *tree.tested_features()]
    names = [rows.header.find(feature.name) for feature in features]
    markers = (*tree.missing_markers, *rows.header.reading.missing)
    readers = {
        name: partial(_scored_column, feature=feature, markers=markers)
        for name, feature in zip(names, features, strict=True)
    }
    expected = dict(zip(names, map(kind_of, features), strict=True))
    reading = replace(rows.header.reading, missing=markers)
    relation = replace(rows.typed(readers), reading=reading, expected=expected)
    fetched, choice = relation.placed(names)
    if fetched or not relation.n_rows:
        tally = tally_rows(tree, relation.fetch(names), target)
    else:
        tally = _tally(tree, relation, features, names)
    return replace(tally, remarks=(choice, *tally.remarks))


def _scored_column(place: Place, feature: Feature, markers: Sequence[str] = ()) -> Column:
    """Read a column as a model typed it. Values that it never saw follow its own categories."""
    table = scoring_table(place.table, [feature], markers)
    if unseen := table.unseen.get(feature.name):
        feature = structs.replace(feature, categories=(*feature.categories, *sorted(unseen)))
        table = scoring_table(place.table, [feature], markers)
    return table.columns[feature.name]


def _tally(tree: Tree, relation: Relation, features: list[Feature], names: list[str]) -> Tally:
    """`features` are the target, then those that the tree tests."""
    rows, fields = relation.fields(names)
    unseen: dict[str, dict[Value, int]] = {}
    target, *variables = _variables(
        rows, features, [fields[n] for n in names], relation.reading, unseen
    )
    unseen.pop(target.feature.name, None)
    engine, y, rules = rows.engine, target.field.sql, tree.rule_numbers()
    forks = tree_forks(engine, tree, variables)
    rows = rows.where(f"{y} IS NOT NULL").adding(**{NODE: route(forks, rules)})
    by = [Output(NODE, pl.Int64)]
    counts: Counter[tuple[int, Value]] = Counter()
    moments = {}
    if tree.classes:
        numbers, labels, sizes = rows.select([ROWS], [*by, target.field.output])
        for rule, code, size in zip(numbers, target.codes_of(labels), sizes, strict=True):
            counts[rule, target.feature.categories[code]] += size
    else:
        means = {at: engine.literal(float(tree.nodes[at].prediction)) for at in rules}
        rows = rows.adding(row_error=f"{y} - ({route(forks, means)})")
        sums = [Output(f"sum({sql})", pl.Float64) for sql in ("row_error", "row_error * row_error")]
        numbers, sizes, *errors = rows.select([ROWS, *sums], by)
        moments = {
            rule: Moments(*rest) for rule, *rest in zip(numbers, sizes, *errors, strict=True)
        }
    remarks = tuple(
        f"Column {name!r} has values unseen in training in "
        f"{counted(sum(values.values()), 'row')}: {listed(values, 5)}."
        for name, values in unseen.items()
    )
    return Tally(counts, moments, relation.n_rows - int(sizes.sum()), unseen, remarks)


def _variables(
    rows: Rows,
    features: Sequence[Feature],
    fields: Sequence[Field],
    reading: Reading,
    unseen: dict[str, dict[Value, int]],
) -> list[Variable]:
    """Check each field against its feature, and note in `unseen` the values that are new."""
    _, found = profiles(rows, fields)
    samples = [witnesses(rows, field, found.get(field)) for field in fields]
    pairs = zip(samples, features, strict=True)
    listed_levels = distinct_levels(rows, [s.field for s, feature in pairs if feature.categorical])
    variables = []
    for feature, field, sample in zip(features, fields, samples, strict=True):
        if not feature.categorical:
            variables.append(_ordered(rows, feature, field, sample, found, reading))
            continue
        if not isinstance(levels := listed_levels[sample.field], Levels):
            raise Id3genError(
                f"Column {field.name!r} has {levels:,} different values, too many for categories. "
                "Check that it is the column that the model means."
            )
        column = _scored_column(levels.place(reading), feature)
        variables.append(category_variable(levels, column))
        sizes = np.bincount(column.values, levels.repeats.to_numpy()).astype(np.int64).tolist()
        new = list(zip(column.feature.categories, sizes, strict=False))[len(feature.categories) :]
        if new:
            unseen[feature.name] = dict(Counter(dict(new)).most_common())
    return variables


def _ordered(
    rows: Rows,
    feature: Feature,
    field: Field,
    sample: Levels,
    found: Mapping[Field, Profile],
    reading: Reading,
) -> Variable:
    _scored_column(sample.place(reading), feature)
    variable = ordered_variable(rows.engine, feature, field, found[field])
    if (field.kind == "date") == (feature.type == "date"):
        return variable
    x, day = variable.field.sql, rows.engine.literal(DAY)
    scaled = Field(
        field.name, field.kind, f"({x} {'*' if field.kind == 'date' else '/'} {day})", False
    )
    if feature.type == "date":
        # Only whole days can stand for dates.
        days = Field(field.name, "number", scaled.sql, False)
        if profiles(rows, [days])[1][days].fraction is not None:
            raise Id3genError(
                f"Column {field.name!r}: the model needs dates here, not timestamps. Convert it."
            )
    return Variable(feature, scaled)
