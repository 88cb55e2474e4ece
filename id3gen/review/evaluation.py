"""How well a tree, and each of its rules, does on rows whose answers are known."""

from collections import Counter
from collections.abc import Mapping
from math import isfinite, sqrt
from statistics import fmean

from msgspec import Struct

from ..errors import Id3genError, counted, listed
from ..tree import Task, Tree, Value
from .layout import Result, aligned, paragraphs
from .metrics import ClassFigures, class_figures, mean_of_known, ratio, regression_figures
from .ruletable import RuleRow, lift_of, lift_text, rule_table
from .tally import Moments, Tally
from .wording import (
    Wording,
    answer_text,
    legend,
    number_text,
    percent,
    printable,
    value_text,
)

THIN_ROWS = 30
_DECAY_POINTS = 0.05
_DECAY_ERROR = 1.25
#: The normal quantile for 95% confidence, one-sided.
_SURE = 1.645
#: With more classes than this, the text names each one's commonest mistake instead of a matrix.
MATRIX_CLASSES = 12
FLAGS = {
    "thin": f"fewer than {THIN_ROWS} rows, here or in training",
    "decayed": "clearly worse here than in training",
}


class RuleFigures(Struct, frozen=True):
    """One rule on one set of rows. Classification has precision and lift, and regression RMSE."""

    support: int
    precision: float | None = None
    lift: float | None = None
    rmse: float | None = None

    def cells(self, task: Task) -> list[str]:
        if task == "regression":
            return [f"{self.support:,}", number_text(self.rmse)]
        return [f"{self.support:,}", percent(self.precision), lift_text(self.lift)]


class RuleEvaluation(Struct, frozen=True):
    rule: int
    when: Wording
    then: Value
    data: RuleFigures
    training: RuleFigures
    thin: bool
    decayed: bool

    @property
    def flags(self) -> list[str]:
        return [name for name in FLAGS if getattr(self, name)]


class Evaluation(Result, frozen=True, kw_only=True):
    """Figures that belong to the other task are None or empty."""

    target: str
    task: Task
    #: The rows that have a target. `unlabelled` counts the others.
    rows: int
    unlabelled: int
    accuracy: float | None = None
    #: The accuracy of always giving the commonest label.
    baseline: float | None = None
    balanced_accuracy: float | None = None
    #: The mean over the classes, each against the rest.
    auc: float | None = None
    rmse: float | None = None
    r2: float | None = None
    classes: tuple[ClassFigures, ...] = ()
    rules: tuple[RuleEvaluation, ...]
    #: By column, how often each category that training never saw occurs.
    unseen: dict[str, dict[str, int]]
    remarks: tuple[str, ...]

    @property
    def confusion(self) -> list[list[int]]:
        """Rows by actual label and columns by predicted label, in the order of `classes`."""
        return [list(each.predicted) for each in self.classes]

    def summary(self) -> list[list[str]]:
        """Give each overall figure's name, value and note."""
        if self.task == "regression":
            return [["RMSE", number_text(self.rmse), ""], ["R²", _fixed(self.r2), ""]]
        commonest = value_text(max(self.classes, key=lambda each: each.rows).label)
        baseline = f"always answering {commonest} gives {percent(self.baseline, 1)}"
        return [
            ["Accuracy", percent(self.accuracy, 1), baseline],
            ["Balanced accuracy", percent(self.balanced_accuracy, 1), ""],
            ["AUC", _fixed(self.auc), ""],
        ]

    def class_table(self) -> list[list[str]]:
        """Give a heading and a row for each label, ending in the confusion matrix."""
        labels = [value_text(each.label) for each in self.classes]
        answers = labels[: len(self.classes[0].predicted)]
        matrix = len(answers) <= MATRIX_CLASSES
        ending = [f"→ {label}" for label in answers] if matrix else ["most often taken for"]
        table = [["actual", "rows", "precision", "recall", *ending]]
        for index, each in enumerate(self.classes):
            ending = [f"{rows:,}" for rows in each.predicted]
            if not matrix:
                wrong = [(n, answers[i]) for i, n in enumerate(each.predicted) if n and i != index]
                ending = ["{1} ({0:,})".format(*max(wrong)) if wrong else "-"]
            shares = [percent(each.precision, 1), percent(each.recall, 1)]
            table.append([labels[index], f"{each.rows:,}", *shares, *ending])
        return table

    def text(self) -> str:
        heading = f"{printable(self.target)} on {counted(self.rows, 'row')}"
        classes = []
        if self.classes:
            table = self.class_table()
            classes = aligned(table, "<" + ">" * (len(table[0]) - 1))
        flags = {flag for rule in self.rules for flag in rule.flags}
        notes = ["Figures in brackets are from training."]
        notes += [f"{name}: {meaning}" for name, meaning in FLAGS.items() if name in flags]
        notes += legend([clause for rule in self.rules for clause in rule.when.clauses])
        summary = aligned(self.summary(), "<><")
        return paragraphs([heading], summary, classes, self._rule_lines(), notes)

    def _rule_lines(self) -> list[str]:
        names = ["rows", "precision", "lift"] if self.classes else ["rows", "RMSE"]
        table = [["rule", "then", *(cell for name in names for cell in (name, "")), "", "when"]]
        for rule in self.rules:
            pairs = zip(rule.data.cells(self.task), rule.training.cells(self.task), strict=True)
            figures = [cell for here, before in pairs for cell in (here, f"({before})")]
            then = answer_text(rule.then, bool(self.classes))
            table.append([str(rule.rule), then, *figures, " ".join(rule.flags), rule.when.brief])
        return aligned(table, "><" + "><" * len(names) + "<<")


def evaluate_tally(tree: Tree, tally: Tally) -> Evaluation:
    """Work out every figure from counts, whether they were made in memory or in a database."""
    rows = sum(tally.counts.values()) + sum(each.rows for each in tally.moments.values())
    if not rows:
        raise Id3genError("No row has a value for the target, so there is nothing to evaluate.")
    remarks = list(tally.remarks)
    if tally.unlabelled:
        remarks.append(f"Left out {counted(tally.unlabelled, 'row')} with no target.")
    figures: dict[str, float | None]
    if tree.classes:
        classes = class_figures(tree, tally.counts)
        if new := [each.label for each in classes[len(tree.classes) :]]:
            remarks.append(
                f"The tree never saw these labels, so it gets them wrong: {listed(new)}."
            )
        correct = sum(each.predicted[i] for i, each in enumerate(classes[: len(tree.classes)]))
        figures = {
            "accuracy": correct / rows,
            "baseline": max(each.rows for each in classes) / rows,
            "balanced_accuracy": mean_of_known([each.recall for each in classes]),
            "auc": mean_of_known([each.auc for each in classes]),
        }
        rules = _labelling_rules(tree, tally.counts, {each.label: each.rows for each in classes})
    else:
        if not all(isfinite(each.squared_error) for each in tally.moments.values()):
            raise Id3genError("The target has infinite or vast values. Leave those rows out.")
        classes = ()
        figures = dict(zip(("rmse", "r2"), regression_figures(tree, tally.moments), strict=True))
        rules = [_regression_rule(row, tally.moments.get(row.rule)) for row in rule_table(tree)]
    if len(rules) > 1 and all(map(_as_in_training, rules)):
        remarks.append(
            "These seem to be the training rows, which flatter a tree. Expect less on new ones."
        )
    return Evaluation(
        target=tree.target,
        task=tree.task,
        rows=rows,
        unlabelled=tally.unlabelled,
        classes=classes,
        rules=tuple(rules),
        unseen={
            name: {str(value): n for value, n in values.items()}
            for name, values in tally.unseen.items()
        },
        remarks=tuple(remarks),
        **figures,
    )


def _as_in_training(rule: RuleEvaluation) -> bool:
    here, before = rule.data, rule.training
    return (here.support, here.precision) == (before.support, before.precision)


def _labelling_rules(
    tree: Tree, counts: Mapping[tuple[int, Value], int], totals: Mapping[Value, int]
) -> list[RuleEvaluation]:
    sizes: Counter[int] = Counter()
    for (rule, _), rows in counts.items():
        sizes[rule] += rows
    all_rows = sizes.total()
    rules = []
    for row in rule_table(tree):
        support = sizes[row.rule]
        precision = ratio(counts.get((row.rule, row.then), 0), support)
        data = RuleFigures(support, precision, lift_of(precision, totals[row.then], all_rows))
        rules.append(_rule(row, data, _lost_precision(row, data)))
    return rules


def _lost_precision(row: RuleRow, data: RuleFigures) -> bool:
    """Whether the drop is large, and beyond chance by the two-proportion test with Yates's term."""
    if row.confidence is None or data.precision is None:
        return False
    drop = row.confidence - data.precision
    pooled = fmean((row.confidence, data.precision), (row.support, data.support))
    spread = 1 / row.support + 1 / data.support
    return drop >= _DECAY_POINTS and drop - spread / 2 > _SURE * sqrt(
        pooled * (1 - pooled) * spread
    )


def _regression_rule(row: RuleRow, moments: Moments | None) -> RuleEvaluation:
    if not (moments and moments.rows):
        return _rule(row, RuleFigures(0), decayed=False)
    rmse = sqrt(moments.squared_error / moments.rows)
    # The floor keeps rounding in a rule that fits exactly from counting as decay.
    allowed = max(_DECAY_ERROR * (row.deviation or 0), 1e-9 * abs(float(row.then)))
    decayed = row.deviation is not None and moments.rows >= THIN_ROWS and rmse > allowed
    return _rule(row, RuleFigures(moments.rows, rmse=rmse), decayed)


def _rule(row: RuleRow, data: RuleFigures, decayed: bool) -> RuleEvaluation:
    training = RuleFigures(row.support, row.confidence, row.lift, row.deviation)
    thin = data.support < THIN_ROWS or 0 < row.support < THIN_ROWS
    return RuleEvaluation(row.rule, row.when, row.then, data, training, thin, decayed)


def _fixed(figure: float | None) -> str:
    return "-" if figure is None else f"{figure:.3f}"
