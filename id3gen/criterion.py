"""What a split criterion is, and what it is shown."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from .tree import Task, Value

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True)
class Splits:
    """A batch of candidate splits, from any number of nodes and features.

    The arrays are read-only. Branches may be empty, and their order means nothing.
    """

    #: Weighted rows by (candidate, branch, class). In regression there is one class.
    counts: NDArray[np.float64]
    #: For each candidate, the position in `feature_names` of the feature that it tests.
    feature_index: NDArray[np.int32]
    feature_names: tuple[str, ...]
    #: The class labels, in the order of the last axis of `counts`. Empty in regression.
    classes: tuple[Value, ...]
    #: The whole table's weighted rows by class.
    class_totals: NDArray[np.float64]
    #: In regression, weighted sums by (candidate, branch) of the target less the table's mean.
    sums: NDArray[np.float64] | None = None

    @property
    def features(self) -> NDArray[np.str_]:
        """The name of the feature that each candidate tests."""
        import numpy as np

        return np.array(self.feature_names)[self.feature_index]


@dataclass(frozen=True)
class Criterion:
    """A named function that scores every candidate in a `Splits`. Higher is better.

    A score of minus infinity vetoes a candidate. Keyword parameters of the function are set
    with `--criterion 'name:key=value'`.
    """

    name: str
    score: Callable[..., ArrayLike]
    task: Task = "classification"
