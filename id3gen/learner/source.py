"""What the learner asks of a table. Memory and databases both answer through this protocol.

Every sum that decides the tree's shape is a whole number, so neither the order of the rows nor
the engine that adds them up can change the tree.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ..tree import Feature, Tree

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Overview:
    """Facts about the rows that have a target and a weight above zero."""

    rows: int
    #: With the classes as its categories, in classification.
    target: Feature
    #: The smallest and largest target, in regression.
    target_range: tuple[float, float] = (0.0, 0.0)
    #: None where rows have no weights.
    largest_weight: float | None = None
    whole_weights: bool = True


@dataclass(frozen=True)
class Scale:
    """How a row with weight `w` and target `y` adds to a vector of whole-number statistics.

    In classification it adds `max(1, floor(w * weight + 0.5))` at its class. In regression the
    vector is that amount, `floor(w * d * sum + 0.5)` and `floor(w * d * d * square + 0.5)`, where
    `d = y - origin`. All arithmetic is float64, from left to right.
    """

    weight: float = 1.0
    origin: float = 0.0
    sum: float = 1.0
    square: float = 1.0


class Extent(NamedTuple):
    """A feature's smallest and largest finite value, on the scale of `Column.values`."""

    low: float
    high: float


class Grid(NamedTuple):
    """Equal cells over a range of one feature.

    A value x with `least <= x <= most` falls in cell `floor((x - origin) * density)`, clipped to
    `0 .. CELLS - 1`. The bounds may be infinite, and so may x.
    """

    feature: int
    least: float
    most: float
    origin: float
    density: float


CELLS = 4096


class Cells(NamedTuple):
    """The occupied cells of a grid, ascending: the smallest and largest value, and the rows."""

    low: Floats
    high: Floats
    rows: Ints


class Bins(NamedTuple):
    """Every feature's bins, end to end. Feature f has those from `first[f]` to `first[f + 1]`.

    A bin holds the values from `low` to `high`, both of which occur in the table. A category is
    a bin whose value is its position in `categories`. Each feature's last bin, with NaN for both
    bounds, holds its missing values.
    """

    first: Ints
    low: Floats
    high: Floats
    ordered: Flags


class Counts(NamedTuple):
    """Statistics by node, feature and bin, for occupied bins only.

    Segment s is one feature at one node. Its entries run from `starts[s]` to `stops[s]`, by
    ascending bin. A source gives every feature of each node: node by node, in column order.
    """

    #: By segment: a position among the level's open nodes.
    nodes: Ints
    features: Ints
    starts: Ints
    stops: Ints
    #: By entry: a position in `low` and `high`, which a source takes from `Bins`.
    bins: NDArray[np.int32]
    stats: Ints
    low: Floats
    high: Floats


class Windows(NamedTuple):
    """Runs of bins, from `first_bin` to `last_bin`, of one feature at one open node each."""

    nodes: Ints
    features: Ints
    first_bin: Ints
    last_bin: Ints


class Values(NamedTuple):
    """Statistics by distinct value, ascending. Window w's run from `starts[w]` to `stops[w]`."""

    starts: Ints
    stops: Ints
    values: Floats
    stats: Ints


class Tests(NamedTuple):
    """Tests on some nodes. Test t's children run from `first_child[t]` to `first_child[t + 1]`."""

    nodes: Ints
    features: Ints
    first_child: Ints
    #: On an ordered feature, values up to `below` take branch 0, and the next one is `above`.
    #: Where only missing values take branch 1, `below` is infinite and `above` is NaN.
    below: Floats
    above: Floats
    #: The branch of missing values, or -1 where the node has none.
    missing: Ints
    #: On a categorical feature, the node's categories and the branch of each.
    first_code: Ints
    codes: Ints
    code_branches: Ints
    #: By child.
    totals: Ints


class Growth(Protocol):
    """The rows of one growing tree, a level at a time. At first the root is the one open node."""

    def counts(self) -> Iterator[Counts]:
        """Count the open nodes, in order, in one batch or in several."""

    def values(self, windows: Windows) -> Values:
        """Count single values where bins are too coarse. Asked at most once for each batch."""

    def split(self, tests: Tests, opened: Flags) -> None:
        """Move to the next level, whose open nodes are the children marked in `opened`."""

    def leaf_summaries(self) -> Floats:
        """Describe the real rows in each leaf, once growth has ended.

        The result has a row for each node: the root, then every level's children in order.
        Only leaves are filled in. In classification the columns count rows by class. In
        regression they are the rows, the sum of `w`, and the sum of `w * y`.
        """


class FoldResult(NamedTuple):
    """Weighted sums over held-out rows, of errors or in regression of squared errors."""

    rows: int
    weight: float
    loss: float
    #: The loss of answering every row with the root's prediction.
    baseline_loss: float


class Source(Protocol):
    """A table that can be counted. Features are named by their position in `features`."""

    @property
    def features(self) -> Sequence[Feature]:
        """The input columns. Their `categories` need only be filled in after `keep`."""

    @property
    def overview(self) -> Overview: ...

    def extents(self) -> dict[int, Extent]:
        """Give the extent of each ordered feature that has a finite value."""

    def count_distinct(self, features: Sequence[int]) -> list[int]:
        """Count each feature's different values, leaving out missing ones."""

    def keep(self, features: Sequence[int]) -> "Source":
        """Give the same rows with these features only."""

    def distinct(self, features: Sequence[int]) -> list[Floats]:
        """List each ordered feature's values, ascending. Asked only of small tables."""

    def cells(self, grids: Sequence[Grid]) -> list[Cells]: ...

    def growth(self, bins: Bins, scale: Scale) -> Growth: ...

    def without_fold(self, fold: int, folds: int) -> "Source":
        """Give the rows outside one of `folds` pseudo-random parts, with the same categories."""

    def test_on_fold(self, tree: Tree, fold: int, folds: int) -> FoldResult: ...
