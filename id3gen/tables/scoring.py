"""Reads a table's columns as a model typed them."""

from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from typing import Any

import numpy as np

from ..errors import Id3genError, counted, unknown_name
from ..tree import Feature, Value
from . import cells, extra_rows
from .categories import code_type, folded, without_markers
from .columns import Column, ScoringTable, look_up
from .reading import UNSEEN_CHOICES
from .sources import read_table
from .table import Place, Table, shown
from .values import (
    DAY,
    Coded,
    Ordered,
    Spelled,
    Typed,
    as_coded,
    as_ordered,
    from_floats,
    python_value,
)

_VALUES_SHOWN = 5
_ADD_IT = "The tree tests it, so add it to the table."
_PLURALS = {"text": "text", "integer": "numbers"}


def scoring_table(
    data: object,
    features: Iterable[Feature],
    missing_markers: Sequence[str] = (),
    *,
    unseen: str = "allow",
    **reading: Any,
) -> ScoringTable:
    """Read every row. With `unseen="error"`, a category that training never saw is refused."""
    if unseen not in UNSEEN_CHOICES:
        raise unknown_name("unseen setting", str(unseen), UNSEEN_CHOICES)
    table = read_table(data, **reading)
    wanted = _places(table, features, missing_markers)
    read = table.each(lambda pair: _column(*pair, refuse_unseen=unseen == "error"), wanted)
    remarks = [*table.remarks, *(remark for _, place in wanted for remark in place.remarks)]
    if extra_rows.may_have_extra_rows(table) and (totals := extra_rows.labelled_totals(table)):
        remarks.append(f"{totals[1]} It was scored like the others; --skip-row leaves it out.")
    return ScoringTable(
        {column.feature.name: column for column, _ in read},
        table.n_rows,
        {column.feature.name: counts for column, counts in read if counts},
        tuple(dict.fromkeys(remarks)),
    )


def python_rows(
    data: object,
    features: Iterable[Feature],
    missing_markers: Sequence[str] = (),
    remark: Callable[[list[str]], object] = lambda remarks: None,
    **reading: Any,
) -> list[dict[str, object]]:
    """Give each row as a program would pass it to generated code, with None for gaps."""
    table = read_table(data, **reading)
    rows: list[dict[str, object]] = [{} for _ in range(table.n_rows)]
    for feature, place in _places(table, features, missing_markers):
        coded = as_coded(_values(feature, place))
        levels = [*(_program_value(feature, coded, level) for level in coded.levels), None]
        for row, code in zip(rows, coded.codes.tolist(), strict=True):
            row[feature.name] = levels[code]
        remark(place.remarks)
    return rows


def _program_value(feature: Feature, coded: Coded, level: Any) -> object:
    if feature.type == "number" and (not feature.categorical or float(level) == level):
        return float(level)
    if feature.type == "integer" and isinstance(level, float) and level.is_integer():
        return int(level)
    value = python_value(coded.type, level)
    return value.replace(tzinfo=UTC) if feature.utc and isinstance(value, datetime) else value


def _places(
    table: Table, features: Iterable[Feature], markers: Sequence[str]
) -> list[tuple[Feature, Place]]:
    markers = (*markers, *table.reading.missing)
    # An empty list has no names to look a column up in.
    nameless = not table.n_rows and not table.columns
    places: dict[str, tuple[Feature, Place]] = {}
    features = list(features)
    taken = {name for feature in features for name in table.matches(feature.name)}
    for feature in features:
        name = feature.name if nameless else table.find(feature.name, taken, _ADD_IT)
        if name in places and (other := places[name][0].name) != feature.name:
            raise Id3genError(
                f"The model reads both {other!r} and {feature.name!r}, "
                f"and the table has only {name!r}."
            )
        places[name] = feature, Place(table, name, markers)
    return list(places.values())


def _values(feature: Feature, place: Place) -> Typed:
    if not place.table.n_rows:
        return from_floats(np.empty(0))
    found = place.table.values(place)
    if isinstance(found, Spelled):
        found = cells.as_feature(found, place, feature)
    values = _conformed(without_markers(found, place.markers), feature, place)
    if isinstance(values, Coded) and values.type == "text" and place.table.reading.case == "merge":
        known = set(feature.categories)
        spellings = {folded(str(category)): category for category in feature.categories}
        return values.renamed(
            [text if text in known else spellings.get(folded(text), text) for text in values.levels]
        )
    return values


def _conformed(values: Typed, feature: Feature, place: Place) -> Typed:
    """Check that the values are of the feature's type, or of one that means the same."""
    types = {values.type, feature.type}
    if types <= {"number", "integer"} or (len(types) == 1 and values.utc == feature.utc):
        return values
    absent = values.absent()
    if absent.all():
        return from_floats(np.full(len(absent), np.nan))
    row = int(absent.argmin())
    if types == {"date", "timestamp"} and values.utc == feature.utc:
        moments = as_ordered(values)
        if feature.type == "timestamp":
            return Ordered("timestamp", moments.numbers * DAY, moments.gaps)
        if not (timed := moments.numbers % DAY > 0).any():
            return Ordered("date", moments.numbers / DAY, moments.gaps)
        row = int(timed.argmax())
    found = as_coded(values.take(np.array([row])))
    raise place.error(
        row,
        f"the model needs {_described(feature)} here, not {_described(values)} such as "
        f"{shown(found.levels[found.codes[0]])}. Convert the column.",
    )


def _described(typed: Typed | Feature) -> str:
    if typed.type == "timestamp":
        return f"timestamps {'with' if typed.utc else 'without'} a time zone"
    return _PLURALS.get(typed.type, f"{typed.type}s")


def _column(feature: Feature, place: Place, refuse_unseen: bool) -> tuple[Column, dict[Value, int]]:
    values = _values(feature, place)
    unseen: dict[Value, int] = {}
    if feature.categorical:
        coded = as_coded(values)
        n_known = len(feature.categories)
        known = {category: code for code, category in enumerate(feature.categories)}
        by_level = np.array(
            [*(known.get(level, n_known + 1) for level in coded.levels), n_known],
            code_type(n_known),
        )
        array = look_up(by_level, coded.codes)
        highest = array.max(initial=0)
        if highest > n_known > 0:
            counts = coded.counts() * (by_level[:-1] > n_known)
            ranked = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
            unseen = {coded.levels[position]: int(counts[position]) for position in ranked}
            _report_unseen(unseen, feature, place, int(array.argmax()), refuse_unseen)
        gaps = highest >= n_known
    else:
        ordered = as_ordered(values)
        array, gaps = ordered.numbers, ordered.gaps
    if gaps and not feature.gaps and (absent := values.absent()).any():
        place.remarks.append(
            f"Column {place.name!r} had no gaps in training, and has no value in "
            f"{counted(int(absent.sum()), 'row')} here "
            f"(the first is row {place.table.row_number(int(absent.argmax()))})."
        )
    return Column(feature, array), unseen


def _report_unseen(
    unseen: dict[Value, int], feature: Feature, place: Place, first: int, refuse: bool
) -> None:
    commonest = list(unseen)[:_VALUES_SHOWN]
    examples = ", ".join(f"{shown(value)} ({counted(unseen[value], 'row')})" for value in commonest)
    if len(unseen) > len(commonest):
        examples += f" and {len(unseen) - len(commonest):,} more"
    text = (
        f"Column {place.name!r} has values unseen in training in "
        f"{counted(sum(unseen.values()), 'row')} (the first is row "
        f"{place.table.row_number(first)}): {examples}."
    )
    if feature.type == "text":
        spellings = {folded(str(category)): category for category in feature.categories}
        if alike := [spellings[key] for v in commonest if (key := folded(str(v))) in spellings]:
            text += f" The model knows {shown(alike[0])}; --case merge matches such spellings."
    if refuse:
        raise Id3genError(text)
    place.remarks.append(text)
