"""Why a row got its answer, in plain words."""

from collections.abc import Iterator, Mapping, Sequence, Sized
from datetime import date
from math import isnan
from typing import TYPE_CHECKING, Any, Literal

from msgspec import Struct

from ..conditions import Region
from ..errors import counted
from ..tree import Feature, Tree, Value
from .branches import Branch, branches, leaf_paths
from .layout import Result
from .wording import (
    answer_text,
    percent,
    printable,
    region_text,
    unmarked,
    value_text,
)

if TYPE_CHECKING:
    import polars as pl


class Reason(Struct, frozen=True, gc=False):
    """What one feature contributed to a row's rule."""

    feature: str
    value: Value | None
    #: What the rule asks of the feature.
    condition: str
    #: Whether the value was missing, or a category that training never saw.
    status: Literal["present", "missing", "unseen"]

    def text(self) -> str:
        name = printable(self.feature)
        if self.value is None:
            if self.condition == f"{name} is missing":
                return self.condition
            condition = self.condition.removesuffix(" or missing")
            return f"{name} is missing, and here missing values go with: {condition}"
        said = f"{name} is {value_text(self.value)}"
        condition = self.condition.removesuffix(" or missing")
        if self.status == "unseen":
            return f"{said}, which training never saw, and here such values go with: {condition}"
        return (
            said if condition == f"{name} = {value_text(self.value)}" else f"{said} ({condition})"
        )


class Explanation(Result, frozen=True):
    #: As messages number it: as a spreadsheet shows a CSV or xlsx file, and otherwise from 1.
    row: int
    target: str
    prediction: Value
    rule: int
    #: The rule's training rows, and the share of them that it gets right.
    support: int
    confidence: float | None
    #: Of the predicted label. None in regression.
    probability: float | None
    reasons: tuple[Reason, ...]

    def text(self) -> str:
        answer = answer_text(self.prediction, self.probability is not None)
        record = counted(self.support, "training row") if self.support else "no training rows"
        if self.confidence is not None:
            record += f", {percent(self.confidence)} correct"
        verdict = f"Row {self.row}: {printable(self.target)} is {answer} by rule {self.rule}"
        reasons = "".join(f"  {reason.text()}\n" for reason in self.reasons)
        return f"{verdict} ({record}){', because' if reasons else ''}\n{reasons}"


def as_one_row(data: Any) -> Mapping[str, object] | None:
    """Give the row that a mapping or a pandas Series holds, or None for a table."""
    row = data.to_dict() if hasattr(data, "iloc") and data.ndim == 1 else data
    if not isinstance(row, Mapping):
        return None
    columns = (each for each in row.values() if isinstance(each, Sized))
    return row if all(isinstance(each, str) for each in columns) else None


def explain_rows(
    tree: Tree, data: object, numbers: Sequence[int] = (), **reading: Any
) -> Iterator[Explanation]:
    """Explain the rows with these numbers, or else every row."""
    import numpy as np

    from ..tables import python_rows, read_table
    from .scoring import route, rules_by_node

    table = read_table(data, **reading)
    if numbers:
        table = table.take(np.array([table.position(number) for number in numbers]))
    leaves, _ = route(tree, table)
    features = tree.tested_features()
    values = python_rows(table, features, tree.missing_markers)
    known = {feature.name: set(feature.categories) for feature in features if feature.categorical}
    paths = {branch.first_rule: (branch, path) for branch, path in leaf_paths(branches(tree)[0])}
    rules = rules_by_node(tree)
    worded: dict[int, list[tuple[str, str]]] = {}
    for position, (leaf, row) in enumerate(zip(leaves.tolist(), values, strict=True)):
        rule = rules[leaf]
        branch, path = paths[rule]
        if rule not in worded:
            worded[rule] = [_worded(feature, region) for feature, region in path]
        reasons = tuple(
            _reason(name, condition, row[name], known.get(name)) for name, condition in worded[rule]
        )
        yield _explanation(tree, table.row_number(position), branch, reasons)


def as_columns(explanations: Sequence[Explanation]) -> "list[pl.Series]":
    import polars as pl

    names = ("row", "prediction", "rule")
    columns = [pl.Series(name, [getattr(each, name) for each in explanations]) for name in names]
    reasons = ["; ".join(reason.text() for reason in each.reasons) for each in explanations]
    return [*columns, pl.Series("because", reasons)]


def _worded(feature: Feature, region: Region) -> tuple[str, str]:
    return feature.name, unmarked(region_text(feature, region))


def _reason(name: str, condition: str, value: Any, known: set[Value] | None) -> Reason:
    if value is None or (isinstance(value, float) and isnan(value)):
        return Reason(name, None, condition, "missing")
    if isinstance(value, date):
        value = value.isoformat().removesuffix("+00:00")
    unseen = known is not None and value not in known
    return Reason(name, value, condition, "unseen" if unseen else "present")


def _explanation(tree: Tree, row: int, leaf: Branch, reasons: tuple[Reason, ...]) -> Explanation:
    answer = leaf.answer
    probability = answer.probabilities[tree.classes.index(answer.label)] if tree.classes else None
    record = (answer.support, answer.confidence, probability)
    return Explanation(row, tree.target, answer.label, answer.rule, *record, reasons)
