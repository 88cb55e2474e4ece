"""The tree as flat tables: of its rules, and of how much each feature matters."""

from __future__ import annotations

from typing import TYPE_CHECKING

from msgspec import Struct

from ..tree import Tree, Value
from .branches import branches, leaf_paths
from .layout import aligned, paragraphs
from .text import headline
from .wording import Wording, answer_text, legend, number_text, percent

if TYPE_CHECKING:
    import polars as pl


class RuleRow(Struct, frozen=True):
    """One rule and its figures in training."""

    rule: int
    when: Wording
    then: Value
    support: int
    #: The share of the supporting rows that have the label. None in regression or with no rows.
    confidence: float | None
    #: The confidence over the label's share of all rows.
    lift: float | None
    #: The standard deviation of the target among the rows, in regression.
    deviation: float | None


def rule_table(tree: Tree) -> list[RuleRow]:
    root = branches(tree)[0]
    totals = dict(zip(tree.classes, root.counts, strict=True))
    table = []
    for branch, path in leaf_paths(root):
        assert branch.leaf
        answer = branch.answer
        lift = lift_of(answer.confidence, totals.get(answer.label, 0), root.rows)
        deviation = branch.leaf.deviation if branch.rows and not tree.classes else None
        figures = (answer.support, answer.confidence, lift, deviation)
        table.append(RuleRow(answer.rule, Wording(path), answer.label, *figures))
    return table


def importances(tree: Tree) -> dict[str, float]:
    gains = dict.fromkeys((feature.name for feature in tree.features), 0.0)
    for node in tree.nodes:
        if node.test:
            gains[node.test.feature] += node.gain
    total = sum(gains.values()) or 1.0
    return {name: gain / total for name, gain in gains.items()}


def lift_of(precision: float | None, label_rows: int, all_rows: int) -> float | None:
    return None if precision is None or not label_rows else precision * all_rows / label_rows


def lift_text(lift: float | None) -> str:
    return "-" if lift is None else f"{lift:.2f}"


def rules_text(tree: Tree) -> str:
    table = rule_table(tree)
    classification = bool(tree.classes)
    figures = ["correct", "lift"] if classification else ["deviation", ""]
    rows = [["rule", "then", "rows", *figures, "when"]]
    for row in table:
        figures = [percent(row.confidence), lift_text(row.lift)]
        if not classification:
            figures = [number_text(row.deviation), ""]
        then = answer_text(row.then, classification)
        rows.append([str(row.rule), then, f"{row.support:,}", *figures, row.when.brief])
    notes = legend([clause for row in table for clause in row.when.clauses])
    return paragraphs([headline(tree)], aligned(rows, "><>>><"), notes)


def rules_frame(tree: Tree) -> pl.DataFrame:
    import polars as pl

    table = rule_table(tree)
    figures = ("confidence", "lift") if tree.classes else ("deviation",)
    columns = {"rule": [row.rule for row in table], "when": [str(row.when) for row in table]}
    for name in ("then", "support", *figures):
        columns[name] = [getattr(row, name) for row in table]
    return pl.DataFrame(columns, schema_overrides=dict.fromkeys(figures, pl.Float64))
