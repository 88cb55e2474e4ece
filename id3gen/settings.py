"""The options of learning, checked, and the three algorithms as presets over them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from math import isfinite
from numbers import Integral, Real
from typing import Any, Literal, get_args

from .criterion import Criterion
from .errors import Id3genError, unknown_name
from .tree import Task

Goal = Literal["label", "probability"]


@dataclass(frozen=True)
class Preset:
    criteria: Mapping[Task, str]
    #: Whether a category test has a branch for each value, rather than two sets of values.
    multiway: bool = False
    all_categorical: bool = False
    #: Whether to go on where no test gains anything, in case the next level does.
    crosses_plateaus: bool = False
    prunes: bool = True
    #: C4.5's least branch sizes, and its guards on gain ratio.
    safeguards: bool = False
    #: The chance that a leaf's error rate is above what pruning takes it to be.
    confidence: float = 0.25
    #: Whether pruning also puts a price on the tree's size.
    frugal: bool = False


PRESETS = {
    "compact": Preset(
        {"classification": "net_gain", "regression": "net_squared_error"},
        crosses_plateaus=True,
        confidence=0.1,
        frugal=True,
    ),
    "id3": Preset(
        {"classification": "information_gain", "regression": "squared_error"},
        multiway=True,
        all_categorical=True,
        prunes=False,
    ),
    "c4.5": Preset(
        {"classification": "gain_ratio", "regression": "net_squared_error"},
        multiway=True,
        safeguards=True,
    ),
}


@dataclass(frozen=True)
class Settings:
    """What shapes a tree. docs/learning.md describes each option."""

    algorithm: str = "compact"
    criterion: str | Criterion | Callable[..., Any] | None = None
    max_depth: int | None = None
    max_leaves: int | None = None
    min_samples_leaf: int | None = None
    min_samples_split: int = 2
    min_gain: float | None = None
    prune: bool = True
    prune_for: Goal | None = None
    class_weight: str | Mapping[Any, float] | None = None
    costs: str | Mapping[Any, Any] | None = None

    def __post_init__(self) -> None:
        _check_choice("algorithm", self.algorithm, tuple(PRESETS))
        if self.prune_for is not None:
            _check_choice("pruning goal", self.prune_for, get_args(Goal))
        least = {"max_depth": 0, "max_leaves": 1, "min_samples_leaf": 1, "min_samples_split": 2}
        for name, bound in least.items():
            value = getattr(self, name)
            if value is not None and (not _is(value, Integral) or value < bound):
                raise _bad(name, value, f"a whole number of {bound} or more")
        if self.min_gain is not None and not (_is(self.min_gain, Real) and isfinite(self.min_gain)):
            raise _bad("min_gain", self.min_gain, "a finite number")
        if self.prune not in (True, False):
            raise Id3genError(f"prune cannot be {self.prune!r}. Give True or False.")

    @property
    def preset(self) -> Preset:
        return PRESETS[self.algorithm]

    @property
    def pruned(self) -> bool:
        return bool(self.prune) and self.preset.prunes

    @property
    def frugal(self) -> bool:
        return self.pruned and self.preset.frugal


SETTING_NAMES = tuple(field.name for field in fields(Settings))


def _is(value: object, kind: type) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool)


def _check_choice(kind: str, value: object, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise unknown_name(kind, str(value), choices)


def _bad(name: str, value: object, wanted: str) -> Id3genError:
    return Id3genError(f"{name} (--{name.replace('_', '-')}) cannot be {value!r}. Give {wanted}.")
