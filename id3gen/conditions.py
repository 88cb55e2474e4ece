"""Conditions on one feature: what a branch asks of a row, and what a path has settled."""

from collections.abc import Iterator
from typing import Literal, Self

from msgspec import Struct
from msgspec.structs import replace

from .tree import CategoryTest, Feature, MissingTest, Test, ThresholdTest, Value

Operator = Literal["<=", ">", "in", "not in", "is missing", "is present"]
Bound = int | float | str


class Condition(Struct, frozen=True):
    """One comparison. `missing` says whether a missing value satisfies it."""

    feature: Feature
    op: Operator
    #: A threshold, the sorted values of a set, or None for the two tests of presence.
    value: Bound | tuple[Value, ...] | None
    missing: bool


class Region(Struct, frozen=True):
    """A set of one feature's possible values. The default holds them all."""

    #: Whether it holds the missing value.
    missing: bool = True
    #: Whether it holds any other. If so, the fields below say which.
    present: bool = True
    above: Bound | None = None
    at_most: Bound | None = None
    only: frozenset[Value] | None = None
    excluded: frozenset[Value] = frozenset()

    @property
    def empty(self) -> bool:
        return not (self.missing or self.present)

    def __and__(self, other: Self) -> "Region":
        missing = self.missing and other.missing
        above = max((r.above for r in (self, other) if r.above is not None), default=None)
        at_most = min((r.at_most for r in (self, other) if r.at_most is not None), default=None)
        excluded = self.excluded | other.excluded
        only = None
        if sets := [r.only for r in (self, other) if r.only is not None]:
            only, excluded = frozenset.intersection(*sets) - excluded, frozenset()
        crossed = above is not None and at_most is not None and above >= at_most  # type: ignore[operator]
        if not (self.present and other.present) or crossed or only == frozenset():
            return Region(missing, present=False)
        return Region(missing, True, above, at_most, only, excluded)

    def conditions(self, feature: Feature) -> Iterator[Condition]:
        """Yield the fewest conditions that together describe the region."""
        if not self.present:
            yield Condition(feature, "is missing", None, True)
        elif self == Region(missing=False):
            yield Condition(feature, "is present", None, False)
        if self.above is not None:
            yield Condition(feature, ">", self.above, self.missing)
        if self.at_most is not None:
            yield Condition(feature, "<=", self.at_most, self.missing)
        if self.only is not None:
            yield Condition(feature, "in", tuple(sorted(self.only)), self.missing)
        if self.excluded:
            yield Condition(feature, "not in", tuple(sorted(self.excluded)), self.missing)


def branch_regions(test: Test) -> list[Region]:
    """Give the values that take each branch of a test."""
    match test:
        case ThresholdTest():
            regions = [Region(at_most=test.threshold), Region(above=test.threshold)]
        case MissingTest():
            regions = [Region(), Region(present=False)]
        case CategoryTest():
            regions = [
                Region(only=frozenset(group)) if group else Region(present=False)
                for group in test.groups
            ]
            named = frozenset(value for group in test.groups for value in group)
            regions[test.unseen] = Region(excluded=named.difference(test.groups[test.unseen]))
    return [replace(r, missing=branch == test.missing) for branch, r in enumerate(regions)]
