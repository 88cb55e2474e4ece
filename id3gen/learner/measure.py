"""What whole-number statistics mean: sizes, impurity and answers, for each of the two tasks."""

from abc import ABC, abstractmethod
from math import ceil, frexp, ldexp, log
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..criterion import Splits
from ..errors import Id3genError
from ..information import total_bits
from ..settings import Settings
from .source import Flags, Floats, Ints, Overview, Scale
from .stakes import class_weights, cost_matrix

_LARGEST = 1e50


def scale_for(overview: Overview) -> Scale:
    """Pick powers of two that keep every sum inside 62 bits and lose as little as they can."""
    heaviest = overview.largest_weight or 1.0
    low, high = overview.target_range
    sizes = {"the weights": heaviest, repr(overview.target.name): max(-low, high) or 1.0}
    for name, size in sizes.items():
        if not 1 / _LARGEST <= size <= _LARGEST:
            raise Id3genError(
                f"The largest value of {name} is {size:g} in size, and squares of it cannot be "
                f"added up. Rescale it to between {1 / _LARGEST:g} and {_LARGEST:g}."
            )
    most = heaviest * overview.rows
    weight = 1.0 if overview.whole_weights and most < 2**61 else _room_for(most)
    reach = (high - low) / 2 or 1.0
    return Scale(weight, (low + high) / 2, _room_for(most * reach), _room_for(most * reach**2))


def _room_for(most: float) -> float:
    return ldexp(1.0, 61 - frexp(most)[1])


class Measure(ABC):
    """Reads arrays whose last axis is a vector of statistics."""

    #: How many leading statistics add up to a size.
    sized: int
    #: Turn the leading statistics into what a criterion sees.
    factors: Floats

    def __init__(self, overview: Overview, scale: Scale, root: Ints) -> None:
        # Whole weights stand for repeated rows. Others have no such unit, so they average one row.
        size = int(self.sizes(root))
        self.row_size = scale.weight if overview.whole_weights else size / overview.rows
        self.rows = size / self.row_size

    def sizes(self, stats: Ints) -> Ints:
        sizes: Ints = stats[..., : self.sized].sum(axis=-1)
        return sizes

    def size_of(self, rows: float) -> int:
        return 1 if rows <= 1 else min(ceil(rows * self.row_size), 2**62)

    def weighted(self, stats: Ints) -> Floats:
        return stats[..., : len(self.factors)] * self.factors

    def gains(self, totals: Ints, children: Ints, first_child: Ints) -> Floats:
        """Give the impurity that each test removes, and exactly 0 where its branches are alike."""
        firsts, widths = first_child[:-1], first_child[1:] - first_child[:-1]
        parts = self._departures(children, totals.repeat(widths, axis=0))
        gains: Floats = np.add.reduceat(parts, firsts) if len(firsts) else np.zeros(0)
        return gains

    @abstractmethod
    def _departures(self, children: Ints, parents: Ints) -> Floats:
        """Give each child's part of its test's gain."""

    @abstractmethod
    def impurity(self, stats: Ints) -> Floats:
        """Give the total over the rows: entropy in bits, or squared error."""

    @abstractmethod
    def mixed(self, stats: Ints) -> Flags:
        """Tell which nodes a test might improve."""

    @abstractmethod
    def bit_price(self, stats: Ints) -> Floats:
        """Give the impurity that is worth one bit of a test's description, at each node."""

    @abstractmethod
    def splits(
        self, block: Floats, features: NDArray[np.int32], names: tuple[str, ...], charge: Floats
    ) -> Splits:
        """Present weighted statistics by (branch, statistic, candidate) to a criterion."""


class ClassMeasure(Measure):
    def __init__(self, overview: Overview, scale: Scale, root: Ints, settings: Settings) -> None:
        self.classes = overview.target.categories
        self.sized = len(self.classes)
        super().__init__(overview, scale, root)
        totals = root / self.row_size
        #: Weights that probabilities are stated with.
        self.class_weights = class_weights(settings.class_weight, self.classes, totals)
        # Growth heeds costs by weighting each class with the mean cost of missing it.
        costs = cost_matrix(settings.costs, self.classes)
        stakes = costs.sum(axis=1) / max(self.sized - 1, 1) if settings.costs else np.ones(1)
        stakes = np.maximum(stakes, stakes.max() * 1e-9)
        weights = self.class_weights * stakes
        self.even = bool((weights == weights[0]).all())
        self._weights = (
            np.ones(self.sized) if self.even else weights * self.rows / (weights @ totals)
        )
        self._weights = np.maximum(self._weights, 1e-12)
        self._costs = costs / stakes[:, None] if settings.costs else None
        self.factors = self._weights / self.row_size
        self._class_totals = _frozen(self.weighted(root))

    def losses(self, stats: Ints) -> Floats:
        """Give the weighted errors, or cost, of predicting each class."""
        counts = self.weighted(stats)
        if self._costs is None:
            losses: Floats = counts.sum(axis=-1, keepdims=True) - counts
        else:
            losses = counts @ self._costs
        return losses

    def labels(self, stats: Ints) -> Ints:
        """Give the cheapest class. A tie goes to the table's commoner class, then to the first."""
        losses = self.losses(stats)
        tied = losses <= losses.min(axis=1, keepdims=True) * (1 + 1e-12)
        labels: Ints = np.where(tied, self._class_totals, -1.0).argmax(axis=1)
        return labels

    def impurity(self, stats: Ints) -> Floats:
        return total_bits(self.weighted(stats))

    def mixed(self, stats: Ints) -> Flags:
        mixed: Flags = stats.max(axis=-1) < stats.sum(axis=-1)
        return mixed

    def bit_price(self, stats: Ints) -> Floats:
        """A heavy row is still one observation, so it buys no more bits than a light one."""
        if self.even:
            return np.ones(len(stats))
        counts = self.weighted(stats)
        price: Floats = counts @ self._weights / counts.sum(axis=-1)
        return price

    def splits(
        self, block: Floats, features: NDArray[np.int32], names: tuple[str, ...], charge: Floats
    ) -> Splits:
        counts = _frozen(block.transpose(2, 0, 1))
        return Splits(
            counts, _frozen(features), names, self.classes, self._class_totals,
            charge=_frozen(charge),
        )  # fmt: skip

    def _departures(self, children: Ints, parents: Ints) -> Floats:
        own, whole = self.weighted(children), self.weighted(parents)
        expected = whole * (own.sum(axis=1) / whole.sum(axis=1))[:, None]
        ratios = np.divide(own, expected, out=np.ones_like(own), where=own > 0)
        ratios[abs(ratios - 1) < 1e-12] = 1
        parts: Floats = (own * np.log2(ratios)).sum(axis=1)
        return parts


class MeanMeasure(Measure):
    sized = 1

    def __init__(self, overview: Overview, scale: Scale, root: Ints) -> None:
        super().__init__(overview, scale, root)
        self._origin = scale.origin
        per_weight = scale.weight / self.row_size
        self.factors = np.array([1 / self.row_size, per_weight / scale.sum])
        self._square_factor = per_weight / scale.square
        self._class_totals = _frozen(np.array([self.rows]))

    def impurity(self, stats: Ints) -> Floats:
        weights, sums = np.moveaxis(self.weighted(stats), -1, 0)
        errors: Floats = stats[..., 2] * self._square_factor - sums * sums / weights
        return errors.clip(min=0)

    def mixed(self, stats: Ints) -> Flags:
        # Squares are too coarse to prove a node constant. Such a node finds no gain instead.
        return np.ones(len(stats), np.bool_)

    def bit_price(self, stats: Ints) -> Floats:
        """Under normal errors, a fall of 2 ln 2 variances in squared error saves one bit."""
        variances: Floats = self.impurity(stats) / (stats[:, 0] * self.factors[0])
        return 2 * log(2) * variances

    def splits(
        self, block: Floats, features: NDArray[np.int32], names: tuple[str, ...], charge: Floats
    ) -> Splits:
        stats = _frozen(block.transpose(2, 0, 1))
        return Splits(
            stats[:, :, :1], _frozen(features), names, (), self._class_totals,
            sums=stats[:, :, 1], charge=_frozen(charge), origin=self._origin,
        )  # fmt: skip

    def _departures(self, children: Ints, parents: Ints) -> Floats:
        own, whole = self.weighted(children), self.weighted(parents)
        mean = whole[:, 1] / whole[:, 0]
        shift = own[:, 1] / own[:, 0] - mean
        # Rounding each row's amount can move equal means this far apart.
        noise = 4 * self.factors[1] + 1e-15 * abs(mean)
        parts: Floats = np.where(abs(shift) > noise, own[:, 0] * shift * shift, 0.0)
        return parts


def measure_for(overview: Overview, scale: Scale, root: Ints, settings: Settings) -> Measure:
    if overview.target.categorical:
        return ClassMeasure(overview, scale, root, settings)
    if settings.class_weight or settings.costs:
        raise Id3genError(
            "Class weights and costs need classes, but this is regression. "
            "Leave them out, or set --task classification."
        )
    return MeanMeasure(overview, scale, root)


def _frozen(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array
