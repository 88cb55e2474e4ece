"""The counts that every figure of an evaluation comes from, wherever the rows are kept."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ..tree import Value


class Moments(NamedTuple):
    """The rows of one rule, and their errors: the actual value less the rule's prediction.

    Summing errors rather than values keeps the digits of a large target, such as a timestamp.
    """

    rows: int
    error: float
    squared_error: float


@dataclass(frozen=True)
class Tally:
    """The rows that have a target, by the number of the rule that decides them."""

    #: In classification, the rows of each (rule, actual label). A label may be new to the tree.
    counts: Mapping[tuple[int, Value], int] = field(default_factory=dict)
    #: In regression.
    moments: Mapping[int, Moments] = field(default_factory=dict)
    #: The rows left out because they lack a target.
    unlabelled: int = 0
    #: By column, how often each category that training never saw occurs.
    unseen: Mapping[str, Mapping[Value, int]] = field(default_factory=dict)
    #: What the user should know about how the rows were read, a sentence each.
    remarks: tuple[str, ...] = ()
