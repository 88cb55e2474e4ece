"""Cross-validates several sets of learning options on the same folds, side by side."""

from collections.abc import Iterable, Mapping
from itertools import product
from math import sqrt
from statistics import stdev
from typing import Any

from msgspec import Struct

from .errors import Id3genError, counted, unknown_name
from .review.layout import Result, aligned, paragraphs
from .review.wording import percent, printable
from .settings import SETTING_NAMES
from .tree import Task


class Candidate(Struct, frozen=True):
    #: The options that set it apart from the others.
    options: dict[str, object]
    #: Accuracy on held-out rows, or R² in regression.
    score: float
    standard_error: float
    mean_leaves: float
    fold_scores: tuple[float, ...]


class Comparison(Result, frozen=True):
    target: str
    task: Task
    rows: int
    folds: int
    #: The score of always giving the commonest label, or the mean.
    baseline: float
    candidates: tuple[Candidate, ...]

    @property
    def best(self) -> Candidate:
        return max(self.candidates, key=lambda each: (each.score, -each.mean_leaves))

    @property
    def smallest_near_best(self) -> Candidate:
        """The candidate with fewest leaves among those within a standard error of the best."""
        floor = self.best.score - self.best.standard_error
        near = (each for each in self.candidates if each.score >= floor)
        return min(near, key=lambda each: (each.mean_leaves, -each.score))

    def text(self) -> str:
        classification = self.task == "classification"

        def figure(score: float) -> str:
            return percent(score, 1) if classification else f"{score:.3f}"

        names = [name.replace("_", "-") for name in self.candidates[0].options]
        table = [[*names, "accuracy" if classification else "R²", "±", "leaves", ""]]
        for each in self.candidates:
            settings = [printable(str(value)) for value in each.options.values()]
            figures = [figure(each.score), figure(each.standard_error), f"{each.mean_leaves:,.1f}"]
            table.append([*settings, *figures, self._note(each)])
        rows = counted(self.rows, "row")
        heading = f"{printable(self.target)}: {self.folds}-fold cross-validation on {rows}"
        guess = "the commonest label" if classification else "the mean"
        notes = [
            f"± is the standard error. Always answering {guess} gives {figure(self.baseline)}."
        ]
        return paragraphs([heading], aligned(table, "<" * len(names) + ">>><"), notes)

    def _note(self, candidate: Candidate) -> str:
        if len(self.candidates) > 1 and candidate is self.best:
            return "best"
        if len(self.candidates) > 1 and candidate is self.smallest_near_best:
            return "smallest within ± of the best"
        return ""


def cross_validate(
    data: object,
    target: str,
    *,
    vary: Mapping[str, Iterable[Any]] | None = None,
    folds: int = 10,
    **options: Any,
) -> Comparison:
    """Measure learning options on held-out rows.

    `vary` gives several values for some options, as in `{"criterion": ["gini", "gain_ratio"]}`,
    and every combination is tried. The other options are those of `learn`.
    """
    from .indatabase import DATABASE_OPTIONS, open_rows
    from .job import prepare
    from .tables import READING_OPTIONS

    grid = {name: _choices(name, values, options) for name, values in (vary or {}).items()}
    opening = [name for name in (*READING_OPTIONS, *DATABASE_OPTIONS) if name in options]
    candidates = []
    with open_rows(data, **{name: options.pop(name) for name in opening}) as table:
        for values in product(*grid.values()):
            chosen = dict(zip(grid, values, strict=True))
            with prepare(table, target, **options | chosen) as job:
                result = job.held_out(folds)
            scores = result.fold_scores
            named = {name: _name(value) for name, value in chosen.items()}
            error = stdev(scores) / sqrt(len(scores))
            candidates.append(Candidate(named, result.score, error, result.mean_leaves, scores))
    task: Task = "classification" if job.source.overview.target.categorical else "regression"
    return Comparison(target, task, result.rows, result.folds, result.baseline, tuple(candidates))


def _choices(name: str, values: Iterable[Any], fixed: Mapping[str, Any]) -> list[Any]:
    if name not in SETTING_NAMES:
        raise unknown_name("option to vary", name, SETTING_NAMES)
    if fixed.get(name) is not None:
        raise Id3genError(f"The option {name!r} is both set and varied. Choose one.")
    choices = list(values) if isinstance(values, Iterable) and not isinstance(values, str) else []
    if not choices:
        raise Id3genError(f"Give {name!r} a list of values to try.")
    return choices


def _name(value: Any) -> object:
    """Let a criterion that was given as an object or a function go by its name."""
    return getattr(value, "name", None) or getattr(value, "__name__", value)
