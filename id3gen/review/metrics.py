"""Figures for a whole tree, worked out from its counts by rule."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from math import fsum, sqrt
from statistics import fmean

from msgspec import Struct

from ..tree import Node, Tree, Value
from .tally import Moments

Counts = Mapping[tuple[int, Value], int]


class ClassFigures(Struct, frozen=True):
    """One label. A figure is None where no row bears on it."""

    label: Value
    #: The rows that actually have the label.
    rows: int
    precision: float | None
    recall: float | None
    #: This label against the rest.
    auc: float | None
    #: Its row of the confusion matrix: how often each of the tree's classes was predicted.
    predicted: tuple[int, ...]


def leaves_by_rule(tree: Tree) -> dict[int, Node]:
    return {number: tree.nodes[position] for position, number in tree.rule_numbers().items()}


def class_figures(tree: Tree, counts: Counts) -> tuple[ClassFigures, ...]:
    """Describe the tree's classes, and then any labels that it never saw."""
    leaves = leaves_by_rule(tree)
    confusion: dict[Value, Counter[Value]] = {label: Counter() for label in tree.classes}
    predicted: Counter[Value] = Counter()
    sizes: Counter[int] = Counter()
    for (rule, label), rows in counts.items():
        confusion.setdefault(label, Counter())[leaves[rule].prediction] += rows
        predicted[leaves[rule].prediction] += rows
        sizes[rule] += rows
    shares = {rule: leaves[rule].shares for rule in sizes}
    figures = []
    for index, (label, row) in enumerate(confusion.items()):
        auc = None
        if index < len(tree.classes):
            groups = [(shares[r][index], counts.get((r, label), 0), n) for r, n in sizes.items()]
            auc = _auc(groups)
        precision, recall = ratio(row[label], predicted[label]), ratio(row[label], row.total())
        answers = tuple(row[each] for each in tree.classes)
        figures.append(ClassFigures(label, row.total(), precision, recall, auc, answers))
    return tuple(figures)


def mean_of_known(figures: list[float | None]) -> float | None:
    known = [figure for figure in figures if figure is not None]
    return fmean(known) if known else None


def regression_figures(tree: Tree, moments: Mapping[int, Moments]) -> tuple[float, float | None]:
    """Give the RMSE, and R², which a constant target does not have."""
    leaves = leaves_by_rule(tree)
    groups = [(float(leaves[rule].prediction), *each) for rule, each in moments.items() if each[0]]
    rows = sum(n for _, n, _, _ in groups)
    mean = fsum(n * prediction + error for prediction, n, error, _ in groups) / rows
    residual = fsum(squared for *_, squared in groups)
    total = fsum(
        squared - error**2 / n + n * (prediction + error / n - mean) ** 2
        for prediction, n, error, squared in groups
    )
    return sqrt(residual / rows), 1 - residual / total if total > residual * 1e-12 else None


def ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def _auc(groups: list[tuple[float, int, int]]) -> float | None:
    """Give the chance that a positive outscores a negative, from (score, positives, rows)."""
    tied: defaultdict[float, list[int]] = defaultdict(lambda: [0, 0])
    for score, positives, rows in groups:
        tied[score][0] += positives
        tied[score][1] += rows - positives
    wins, lower, all_positives = 0.0, 0, 0
    for _, (positives, negatives) in sorted(tied.items()):
        wins += positives * (lower + negatives / 2)
        lower += negatives
        all_positives += positives
    return ratio(wins, all_positives * lower)
