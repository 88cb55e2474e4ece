"""Turns what a user gives as `criterion` into a function that the learner can trust."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .criterion import Criterion, Splits
from .registry import Registry
from .tree import Task, Value

CriterionChoice = str | Criterion | Callable[..., ArrayLike]


@dataclass(frozen=True)
class Scorer:
    """A criterion with its parameters. Calling it gives one score a candidate, never NaN."""

    criterion: Criterion
    parameters: dict[str, Value]

    def __call__(self, splits: Splits) -> NDArray[np.float64]:
        return np.asarray(self.criterion.score(splits, **self.parameters), dtype=np.float64)


def scorer_for(choice: CriterionChoice, task: Task, registry: Registry) -> Scorer:
    if isinstance(choice, str):
        return Scorer(registry.criterion(choice), {})
    if isinstance(choice, Criterion):
        return Scorer(choice, {})
    return Scorer(Criterion(choice.__name__, choice, task), {})
