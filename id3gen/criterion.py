"""What a split criterion is, and what it is shown."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, wraps
from typing import TYPE_CHECKING, get_args

from .errors import Id3genError, unknown_name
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
    #: In regression, weighted sums by (candidate, branch) of the target less `origin`.
    sums: NDArray[np.float64] | None = None
    #: What each candidate's complexity costs the whole node, in bits (in regression, in squared
    #: error). Zero without pruning. The learner never subtracts it from a score; a criterion may.
    charge: NDArray[np.float64] | float = 0.0
    origin: float = 0.0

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

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not callable(self.score):
            raise Id3genError("A Criterion takes a name and then a function.")
        if not self.name or ":" in self.name or self.name != self.name.strip():
            raise Id3genError(
                f"A criterion cannot be named {self.name!r}. Use a word without a colon."
            )
        if self.task not in get_args(Task):
            raise unknown_name("task", str(self.task), get_args(Task))

    @property
    def description(self) -> str:
        """The first line of the function's docstring."""
        return (_unwrapped(self.score).__doc__ or "").strip().partition("\n")[0]

    @classmethod
    def from_impurity(cls, impurity: Callable[..., float], name: str = "") -> Criterion:
        """Score a split by the fall in `impurity`, each branch weighted by its rows.

        `impurity` gets one node's class counts, a 1-D array with a positive sum, and any
        parameters. It runs once a node, so it is easier to write than a criterion, and slower.
        """
        if not callable(impurity):
            raise Id3genError("Criterion.from_impurity takes a function and then, if any, a name.")

        @wraps(impurity)
        def fall(splits: Splits, /, **parameters: Value) -> NDArray[np.float64]:
            measure = partial(impurity, **parameters)
            sizes = splits.counts.sum(axis=2)
            left = (sizes * _of_each_node(measure, splits.counts)).sum(axis=1) / sizes.sum(axis=1)
            return _of_each_node(measure, splits.counts.sum(axis=1)) - left  # type: ignore[no-any-return]

        fall.__doc__ = _unwrapped(impurity).__doc__
        return cls(name or name_of(impurity), fall)


def name_of(function: Callable[..., object]) -> str:
    """Name a function, lambda, partial or callable object."""
    inner = _unwrapped(function)
    return str(getattr(inner, "__name__", type(inner).__name__)).strip("<>")


def _unwrapped(function: Callable[..., object]) -> Callable[..., object]:
    return function.func if isinstance(function, partial) else function


def _of_each_node(
    measure: Callable[[NDArray[np.float64]], float], counts: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Apply `measure` along the last axis, once for each distinct node that has rows."""
    import numpy as np

    nodes = np.ascontiguousarray(counts).reshape(-1, counts.shape[-1])
    keys = nodes.view(f"V{nodes.shape[1] * nodes.itemsize}").ravel()
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    distinct = nodes[first]
    values = np.zeros(len(distinct))
    for position in np.flatnonzero(distinct.sum(axis=1) > 0):
        value = measure(distinct[position])
        if value is None or np.ndim(value):
            raise Id3genError(f"Its impurity function gave {value!r}. Return one number.")
        values[position] = value
    return values[inverse].reshape(counts.shape[:-1])
