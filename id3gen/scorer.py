"""Turns what a user gives as `criterion` into a function that the learner can trust."""

from collections.abc import Callable
from dataclasses import FrozenInstanceError, dataclass
from functools import partial
from math import inf, isfinite

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .criterion import Criterion, Splits, name_of
from .discovery import Plugin, describe_exception
from .errors import Id3genError
from .parameters import read_parameters
from .registry import Registry
from .tree import Task, Value

CriterionChoice = str | Criterion | Callable[..., ArrayLike]
_CELLS_SHOWN = 24


@dataclass(frozen=True)
class Scorer:
    """A criterion with its parameters.

    Calling it gives a new array with one score a candidate, each finite or minus infinity.
    """

    criterion: Criterion
    parameters: dict[str, Value]
    #: None where the criterion was handed over directly.
    plugin: Plugin | None = None

    # NumPy's warnings about empty branches are noise: what matters is checked in the result.
    @np.errstate(all="ignore")
    def __call__(self, splits: Splits) -> NDArray[np.float64]:
        try:
            result = self.criterion.score(splits, **self.parameters)
        except Exception as error:
            raise self.fault(_describe_failure(error)) from error
        if type(result) is np.ndarray and result.dtype.kind == "f":
            scores = result.astype(np.float64)
        else:
            scores = self._as_floats(result)
        if scores.shape != splits.counts.shape[:1]:
            raise self.fault(
                f"It returned shape {scores.shape} for counts of shape {splits.counts.shape}. "
                f"Return one score for each candidate, shape ({len(splits.counts)},)."
            )
        # `argmax` stops at NaN too, and costs less than any other pass over the scores.
        if len(scores) and not scores[worst := scores.argmax()] < inf:
            raise self.fault(_describe_score(splits, int(worst), scores[worst]))
        return scores

    def fault(self, problem: str) -> Id3genError:
        """Give an error that names the criterion and its plugin."""
        owner = f" of plugin {self.plugin}" if self.plugin else ""
        return Id3genError(f"Criterion {self.criterion.name!r}{owner}: {problem}")

    def _as_floats(self, result: object) -> NDArray[np.float64]:
        try:
            array = np.asanyarray(result)
        except (TypeError, ValueError):  # Ragged lists, for one.
            array = np.array(None)
        if array.dtype.kind not in "biuf":
            got = f"an array of {array.dtype}" if array is result else type(result).__name__
            raise self.fault(
                f"It returned {'None' if result is None else got}. "
                "Return an array with one real number for each candidate."
            )
        return np.array(np.ma.filled(array.astype(np.float64), np.nan))


def scorer_for(choice: CriterionChoice, task: Task, registry: Registry) -> Scorer:
    """Take a name with any parameters (`tsallis:q=2`), a `Criterion` or a bare function."""
    settings, plugin = "", None
    if isinstance(choice, str):
        name, _, settings = choice.partition(":")
        entry = registry.entry("criterion", name.strip())
        criterion, plugin = entry.item, entry.plugin
    elif isinstance(choice, Criterion):
        criterion = choice
    elif callable(choice):
        criterion = Criterion(name_of(choice), choice, task)
    else:
        raise Id3genError(
            f"The criterion cannot be {choice!r}. Give a name, a function or an id3gen.Criterion."
        )
    bare = Scorer(criterion, {}, plugin)
    if criterion.task != task:
        fitting = [e.item.name for e in registry.entries("criterion") if e.item.task == task]
        raise bare.fault(
            f"It is for {criterion.task}, but the task is {task}. "
            f"Use {' or '.join(fitting)}, or set --task {criterion.task}."
        )
    try:
        parameters = read_parameters(settings, criterion.score)
    except Id3genError as error:
        raise bare.fault(str(error)) from None
    return Scorer(criterion, _bound_parameters(criterion.score) | parameters, plugin)


def _bound_parameters(function: object) -> dict[str, Value]:
    """Give those keywords of a `partial` that tree.json can record."""
    keywords = function.keywords if isinstance(function, partial) else {}
    plain = {k: v.item() if isinstance(v, np.generic) else v for k, v in keywords.items()}
    return {
        name: value
        for name, value in plain.items()
        if type(value) in (bool, int, str) or (type(value) is float and isfinite(value))
    }


def _describe_failure(error: Exception) -> str:
    if isinstance(error, Id3genError):  # The plugin's own words for the user.
        return str(error)
    remedy = "Fix it, or choose another criterion."
    if isinstance(error, FrozenInstanceError) or "read-only" in str(error):
        remedy = "The splits are read-only: work on a copy, such as splits.counts.copy()."
    return f"It raised {describe_exception(error)}. {remedy}"


def _describe_score(splits: Splits, candidate: int, score: float) -> str:
    counts = splits.counts[candidate]
    feature = splits.feature_names[splits.feature_index[candidate]]
    shown = f" with counts {counts.tolist()}" if counts.size <= _CELLS_SHOWN else ""
    return (
        f"It gave {'+inf' if score > 0 else 'NaN'} for a split on {feature!r}{shown}. "
        "Guard each division and logarithm, since branches and classes can be empty, "
        "or return -inf to veto a candidate."
    )
