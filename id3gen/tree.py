"""A decision tree as immutable, plain data. docs/learning.md says what a tree means."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

# Dates and timestamps are held as `isoformat()` text without a zone, which sorts as they do.
Value = bool | int | float | str
ColumnType = Literal["number", "integer", "text", "boolean", "date", "timestamp"]
Task = Literal["classification", "regression"]


class _Record(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    pass


class Feature(_Record, frozen=True):
    """An input column. Text and booleans are always categorical; any other type can be."""

    name: str
    type: ColumnType
    categorical: bool = False
    #: Every value seen in training, sorted. Left empty where the tree never tests the feature.
    categories: tuple[Value, ...] = ()
    #: Whether any training value was missing.
    gaps: bool = False
    #: Whether timestamps are instants, written in UTC, rather than wall-clock times.
    utc: bool = False


class ThresholdTest(_Record, frozen=True, tag="threshold", tag_field="kind"):
    """Branch 0 takes values `<= threshold` and branch 1 takes the larger ones."""

    feature: str
    threshold: int | float | str
    #: The branch that missing values take.
    missing: int


class CategoryTest(_Record, frozen=True, tag="category", tag_field="kind"):
    """Branch i takes the values in `groups[i]`. A branch for the two cases below may have none."""

    feature: str
    groups: tuple[tuple[Value, ...], ...]
    #: The branch that missing values take.
    missing: int
    #: The branch that values in no group take.
    unseen: int


class MissingTest(_Record, frozen=True, tag="missing", tag_field="kind"):
    """Branch 0 takes rows that have a value and branch 1 takes those that lack one."""

    feature: str

    @property
    def missing(self) -> int:
        return 1


Test = ThresholdTest | CategoryTest | MissingTest


class Node(_Record, frozen=True):
    """A leaf, or a test with one child for each branch."""

    #: A class label, or the mean in regression.
    prediction: Value
    #: Training rows that came here. Like `counts`, these are real rows and never weights.
    rows: int = 0
    #: Training rows of each class, in the order of `Tree.classes`. Empty in regression.
    counts: tuple[int, ...] = ()
    #: Class shares, stated only where they are not `counts / rows`, as with weights.
    probabilities: tuple[float, ...] = ()
    #: The standard deviation of the target among the rows, in regression.
    deviation: float = 0.0
    test: Test | None = None
    #: Positions in `Tree.nodes`.
    children: tuple[int, ...] = ()
    #: The impurity that the test removes, weighted by the node's share of the table.
    gain: float = 0.0
    #: A leaf that holds a multiway test's majority answer for unseen values, and no training rows.
    fallback: bool = False

    @property
    def shares(self) -> tuple[float, ...]:
        """The probability of each class."""
        return self.probabilities or tuple(count / self.rows for count in self.counts)


class Training(_Record, frozen=True):
    """How a tree was made. Nothing here changes what it predicts."""

    algorithm: str
    criterion: str = ""
    criterion_parameters: dict[str, Value] = {}
    #: The learning options that were given, by their Python names.
    options: dict[str, object] = {}


class Tree(_Record, frozen=True):
    """A whole model. `nodes` is flat and in preorder, so depth never needs recursion."""

    target: str
    features: tuple[Feature, ...]
    #: The labels, sorted and all of one type. Empty in regression.
    classes: tuple[Value, ...]
    nodes: tuple[Node, ...]
    training: Training
    #: Texts that stood for a missing value in training, so that scoring reads files alike.
    missing_markers: tuple[str, ...] = ()

    @property
    def task(self) -> Task:
        return "classification" if self.classes else "regression"

    @property
    def n_leaves(self) -> int:
        """The number of leaves, not counting fallbacks."""
        return sum(node.test is None and not node.fallback for node in self.nodes)

    @property
    def depth(self) -> int:
        return max(depth for _, depth in self.walk())

    def walk(self) -> Iterator[tuple[Node, int]]:
        """Yield each node with its depth, in preorder."""
        depths = [0] * len(self.nodes)
        for node, depth in zip(self.nodes, depths, strict=True):
            for child in node.children:
                depths[child] = depth + 1
            yield node, depth

    def rule_numbers(self) -> dict[int, int]:
        """Map each leaf's position in `nodes` to its rule number, counted from 1."""
        leaves = (position for position, node in enumerate(self.nodes) if node.test is None)
        return {position: number for number, position in enumerate(leaves, start=1)}

    def tested_features(self) -> tuple[Feature, ...]:
        """The features that some node tests, in column order."""
        tested = {node.test.feature for node in self.nodes if node.test}
        return tuple(feature for feature in self.features if feature.name in tested)
