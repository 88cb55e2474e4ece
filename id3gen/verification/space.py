"""A tree over finitely many values a feature, in which a set of rows is a few bit masks."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from math import nan
from typing import Any

from ..tree import CategoryTest, Feature, Test, ThresholdTest, Tree
from .values import is_ordinary, near_misses, ordered_values, typed

#: For some of the features, by their place in `Space.axes`, a mask of the values allowed.
#: The feature that was tested last comes last.
Box = dict[int, int]

_STEPS_PER_SEARCH = 2000


class Axis:
    """The values to try for one feature. Bit i of a mask stands for `values[i]`."""

    def __init__(self, feature: Feature, thresholds: Iterable[object]) -> None:
        self.feature = feature
        self.places = {category: place for place, category in enumerate(feature.categories)}
        if feature.categorical:
            known = [typed(feature, category) for category in feature.categories]
            self.present = known + near_misses(feature)
        else:
            known = self.present = ordered_values(feature, thresholds)
        self.values: list[Any] = [*self.present, None, *([nan] if feature.type == "number" else [])]
        self.all = (1 << len(self.values)) - 1
        self.missing = self.all >> len(self.present) << len(self.present)
        #: None without NaN. Rows hold NaN only where it is on trial, since some engines drop them.
        self.null = 1 << len(self.present)
        self.unseen = (1 << len(self.present)) - (1 << len(known))
        self.ordinary = mask_of(place for place, value in enumerate(known) if is_ordinary(value))

    def count_up_to(self, threshold: object) -> int:
        return bisect_right(self.present, typed(self.feature, threshold))

    def branch_masks(self, test: Test) -> list[int]:
        present = self.all ^ self.missing
        if isinstance(test, CategoryTest):
            masks = [mask_of(self.places[value] for value in group) for group in test.groups]
            masks[test.unseen] |= present ^ sum(masks)
        elif isinstance(test, ThresholdTest):
            low = (1 << self.count_up_to(test.threshold)) - 1
            masks = [low, present ^ low]
        else:
            masks = [present, 0]
        masks[test.missing] |= self.missing
        return masks


class Fork:
    """A test as one mask for each branch."""

    def __init__(self, axis: int, masks: list[int], children: tuple[int, ...]) -> None:
        self.axis = axis
        self._branches = list(zip(children, masks, strict=True))
        # Without this, a test with thousands of branches would make the searches quadratic.
        self._by_place = (
            {place: branch for branch in self._branches for place in places(branch[1])}
            if len(masks) > 16
            else None
        )

    def divide(self, mask: int) -> list[tuple[int, int]]:
        """Give the children that some of the values reach, each with those values."""
        if self._by_place is None:
            return [(child, part) for child, taken in self._branches if (part := taken & mask)]
        parts = []
        while mask:
            child, taken = self._by_place[lowest(mask)]
            parts.append((child, taken & mask))
            mask &= ~taken
        return parts


class Space:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        thresholds = defaultdict(list)
        for node in tree.nodes:
            if isinstance(node.test, ThresholdTest):
                thresholds[node.test.feature].append(node.test.threshold)
        self.axes = [Axis(each, thresholds[each.name]) for each in tree.tested_features()]
        numbers = {axis.feature.name: number for number, axis in enumerate(self.axes)}
        self.forks: dict[int, Fork] = {}
        self.parents: dict[int, int] = {}
        #: The rows that reach each node, for the nodes that any row reaches.
        self.boxes: dict[int, Box] = {0: {}}
        for position, node in enumerate(tree.nodes):
            if node.test is None or position not in self.boxes:
                continue
            number = numbers[node.test.feature]
            axis, box = self.axes[number], dict(self.boxes[position])
            fork = self.forks[position] = Fork(number, axis.branch_masks(node.test), node.children)
            for child, part in fork.divide(box.pop(number, axis.all)):
                self.boxes[child] = box | {number: part}
                self.parents[child] = position
        self.leaves = [position for position in self.boxes if position not in self.forks]


class Search:
    """Looks beside a leaf, along one feature, for rows to which the tree gives another answer."""

    def __init__(self, space: Space, leaf: int, axis: int, wanted: int) -> None:
        self._space, self._leaf, self._axis = space, leaf, axis
        #: The feature's values that are still of interest. The caller narrows them as it finds.
        self.wanted = wanted

    def boxes(self, *, downwards: bool = False) -> Iterator[Box]:
        """Yield such rows, roughly from the feature's low values up, or else downwards."""
        space, axis = self._space, self._axis
        answer = space.tree.nodes[self._leaf].prediction
        exits = self._exits()
        pending: list[tuple[int, Box]] = []
        for _ in range(_STEPS_PER_SEARCH):
            if not self.wanted or not (item := pending.pop() if pending else next(exits, None)):
                return
            position, box = item
            if not (values := box[axis] & self.wanted):
                continue
            while fork := space.forks.get(position):
                tested = fork.axis
                allowed = values if tested == axis else box.get(tested) or space.axes[tested].all
                parts = fork.divide(allowed)
                if len(parts) > 1:
                    parts = parts if downwards else parts[::-1]
                    pending += [(child, box | {tested: part}) for child, part in parts]
                    break
                position = parts[0][0]
            else:
                if space.tree.nodes[position].prediction != answer:
                    yield box | {axis: values}

    def _exits(self) -> Iterator[tuple[int, Box]]:
        """Yield the branches by which wanted values leave the leaf's path, deepest first."""
        space, axis, position = self._space, self._axis, self._leaf
        box, met = space.boxes[position], 0
        while position:
            position = space.parents[position]
            if (fork := space.forks[position]).axis == axis:
                reach = space.boxes[position].get(axis, self.wanted)
                if leaving := self.wanted & reach & ~met:
                    yield from ((child, box | {axis: part}) for child, part in fork.divide(leaving))
                    met |= leaving


def mask_of(chosen: Iterable[int]) -> int:
    mask = 0
    for place in chosen:
        mask |= 1 << place
    return mask


def lowest(mask: int) -> int:
    return (mask & -mask).bit_length() - 1


def highest(mask: int) -> int:
    return mask.bit_length() - 1


def places(mask: int) -> Iterator[int]:
    while mask:
        yield (place := highest(mask))
        mask ^= 1 << place
