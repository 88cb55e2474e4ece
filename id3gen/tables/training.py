"""Types and encodes a table for learning."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import Id3genError, counted, listed
from ..limits import MAX_CLASSES
from ..tree import Feature
from . import cells, extra_rows
from .categories import learned_column, settle_spellings, without_markers
from .columns import Column, TrainingTable
from .guessing import guess
from .plan import plan_of
from .sources import read_table
from .table import Place, Table, shown
from .values import EXACT_INTEGERS, Coded, Ordered, Spelled, Typed, as_coded, as_ordered

_USUAL_CLASSES = 20
_MOST_CLASSES_UNASKED = 100
_CORRECT_IT = "Correct it, name it as a gap with --missing"


def training_table(
    data: object,
    target: str,
    *,
    task: str | None = None,
    weight: str | None = None,
    ignore: Iterable[str] = (),
    categorical: Iterable[str] = (),
    numeric: Iterable[str] = (),
    all_categorical: bool = False,
    **reading: Any,
) -> TrainingTable:
    """Read the rows that have a target and a weight above zero."""
    table = read_table(data, **reading)
    if not table.n_rows:
        problem = "has a header but no rows" if table.columns else "is empty"
        raise Id3genError(f"{table.source or 'The table'} {problem}, so there is nothing to learn.")
    plan = plan_of(
        table,
        target,
        task=task,
        weight=weight,
        ignore=ignore,
        categorical=categorical,
        numeric=numeric,
        all_categorical=all_categorical,
    )
    remarks = list(table.remarks)
    table, labels = _labelled_rows(table, plan.target, plan.task, remarks)
    weights = None
    if plan.weight is not None:
        weights = read_weights(table, plan.weight)
        if len(kept := weights.nonzero()[0]) < table.n_rows:
            remarks.append(f"Left out {counted(table.n_rows - len(kept), 'row')} of weight 0.")
            table, labels, weights = table.take(kept), labels.take(kept), weights.take(kept)
    target_place = _place(table, plan.target)
    labelled = target_column(labels, target_place, plan.task)
    places = [_place(table, name) for name in plan.features]
    columns = table.each(lambda place: feature_column(place, plan.features[place.name]), places)
    if extra_rows.may_have_extra_rows(table):
        extra_rows.refuse_second_header(table, (*columns, labelled))
        extra_rows.refuse_unlabelled_totals(table, (*columns, labelled))
    markers = table.reading.missing
    remarks += [remark for place in (target_place, *places) for remark in place.remarks]
    remarks += marker_remarks(markers)
    return TrainingTable(tuple(columns), labelled, weights, markers, plan.declared, tuple(remarks))


def marker_remarks(markers: Sequence[str]) -> list[str]:
    advice = "Generated code expects None or NULL there instead."
    return [f"Read {listed(markers)} as missing. {advice}"] if markers else []


def _place(table: Table, name: str) -> Place:
    return Place(table, name, table.reading.missing)


def _labelled_rows(
    table: Table, target: str, task: str | None, remarks: list[str]
) -> tuple[Table, Typed]:
    place = _place(table, target)
    totals = None
    if extra_rows.may_have_extra_rows(table):
        extra_rows.refuse_repeated_header(table)
        totals = extra_rows.labelled_totals(table)
        if totals and (table.columns[target][totals[0]] or "").strip():
            raise extra_rows.not_data(table, *totals)
    labels = read_labels(place, task)
    remarks += place.remarks
    absent = labels.absent()
    if not absent.any():
        return table, labels
    if absent.all():
        raise Id3genError(f"The target {target!r} has no value in any row.")
    if totals:
        remarks.append(totals[1])
    remarks.append(
        f"Left out {counted(int(absent.sum()), 'row')} without a value for the target {target!r} "
        f"(the first is row {table.row_number(int(absent.argmax()))})."
    )
    kept = np.flatnonzero(~absent)
    return table.take(kept), labels.take(kept)


def read_labels(place: Place, task: str | None) -> Typed:
    labels = place.table.values(place)
    if isinstance(labels, Spelled) and task == "regression":
        labels = cells.as_numbers(labels, place, f"{_CORRECT_IT}, or drop --task regression")
    elif isinstance(labels, Spelled):
        remedy = f"{_CORRECT_IT}, or take the values as labels with --task classification"
        labels = guess(labels, place, lenient=task is not None, remedy=remedy, labels=True)
    return without_markers(labels, place.markers)


def read_weights(table: Table, name: str) -> NDArray[np.float64]:
    place = _place(table, name)
    weights = _ordered(place, "Correct it", dates=False).numbers
    if (bad := ~(np.isfinite(weights) & (weights >= 0))).any():
        row = int(bad.argmax())
        found = "missing" if np.isnan(weights[row]) else f"{weights[row]:g}"
        raise place.error(row, f"the weight is {found}. Each must be a finite number, 0 or more.")
    if not weights.any():
        raise Id3genError(f"Every weight in column {name!r} is 0, so there is nothing to learn.")
    return weights


def target_column(labels: Typed, place: Place, task: str | None) -> Column:
    name = place.name
    if task == "regression" or (
        not task and isinstance(labels, Ordered) and labels.type == "number"
    ):
        numbers = _require_order(labels, place, dates=False)
        _refuse_infinity(numbers.numbers, place, "the target")
        return Column(Feature(name, numbers.type), numbers.numbers)
    if labels.type in ("date", "timestamp"):
        if not task:
            raise Id3genError(
                f"The target {name!r} holds dates. Take them as labels with --task classification."
            )
        dated = as_coded(labels)
        labels = Coded("text", dated.levels, dated.codes)
    column = settle_spellings(_category_column(labels, place), place, is_target=True)
    n_classes, repeats = len(column.feature.categories), place.table.repeats
    n_rows = len(column.values) if repeats is None else int(repeats.sum())
    if not task and isinstance(labels, Ordered) and n_classes > _USUAL_CLASSES:
        found = f"The target {name!r} holds {n_classes:,} different whole numbers"
        if n_classes > min(_MOST_CLASSES_UNASKED, n_rows / 5):
            raise Id3genError(
                f"{found}. Say whether they are quantities (--task regression) "
                "or labels (--task classification)."
            )
        place.remarks.append(f"{found}, taken as labels. For quantities, use --task regression.")
    if n_classes > MAX_CLASSES:
        raise Id3genError(
            f"The target {name!r} has {n_classes:,} classes, and the limit is {MAX_CLASSES:,}. "
            "Check that it is the right column, or group the rare classes."
        )
    return column


def feature_column(place: Place, role: str | None) -> Column:
    if role == "--numeric":
        values: Typed = _ordered(place, f"{_CORRECT_IT}, or drop --numeric")
    else:
        found = place.table.values(place)
        if isinstance(found, Spelled):
            remedy = f"{_CORRECT_IT}, read the column as text with --categorical, or --ignore it"
            found = guess(found, place, lenient=role is not None, remedy=remedy)
        values = without_markers(found, place.markers)
    if isinstance(values, Coded) or role == "--categorical":
        return settle_spellings(_category_column(values, place), place)
    feature = Feature(place.name, values.type, False, (), values.gaps, values.utc)
    return Column(feature, values.numbers)


def _category_column(values: Typed, place: Place) -> Column:
    if values.type == "number":
        _refuse_infinity(as_ordered(values).numbers, place, "a category")
    return learned_column(as_coded(values), place.name)


def _ordered(place: Place, remedy: str, dates: bool = True) -> Ordered:
    values = place.table.values(place)
    if isinstance(values, Spelled):
        values = cells.as_numbers(values, place, remedy)
    return _require_order(without_markers(values, place.markers), place, dates)


def _require_order(values: Typed, place: Place, dates: bool) -> Ordered:
    if values.type not in ("number", "integer", *(("date", "timestamp") if dates else ())):
        row = int(values.absent().argmin())
        raise place.error(row, f"the column's type is {values.type}, where numbers are needed.")
    if isinstance(values, Coded) and values.type == "integer":
        large = [at for at, level in enumerate(values.levels) if abs(level) > EXACT_INTEGERS]
        if np.isin(values.codes, large).any():
            row = values.first_row(large)
            raise place.error(
                row,
                f"{shown(values.levels[values.codes[row]])} is beyond 2^53, where numbers no "
                "longer compare exactly. Scale the column down, or let it be categorical.",
            )
    return as_ordered(values)


def _refuse_infinity(numbers: NDArray[np.float64], place: Place, role: str) -> None:
    if (infinite := np.isinf(numbers)).any():
        raise place.error(
            int(infinite.argmax()),
            f"infinity cannot be {role}. Correct it, or name it as a gap with --missing inf.",
        )
