"""Derives from a tree the rows that expose code which does not match it.

A changed condition makes some leaf take rows from beyond one of its bounds. One row a bound is not
enough, since the tree may give that row the same label anyway. So for each bound we search for the
nearest row beyond it that the tree labels differently.
"""

from collections.abc import Iterator
from itertools import cycle, islice, zip_longest
from random import Random

from ..compiler import Row
from ..tree import CategoryTest, ThresholdTest, Tree
from .harvest import suspect_rows
from .space import Axis, Box, Search, Space, highest, lowest, mask_of, places

#: For each feature, a place in its axis.
Point = tuple[int, ...]

_CATEGORIES_PER_LEAF = 24
_SCATTERED_PER_LEAF = 60
_MOST_SCATTERED = 600
_MOST_VALUES = 4_000_000


def probe_rows(tree: Tree, code: str = "") -> list[Row]:
    """Give rows for every leaf, threshold and category, and for the literals in `code`."""
    prober = Prober(tree)
    return prober.rows + prober.suspects(code)


class Prober:
    """Finds a tree's probe rows once, for any number of files."""

    def __init__(self, tree: Tree) -> None:
        self._space = space = Space(tree)
        self._axes = space.axes
        self._random = Random(0)
        anywhere = tuple(self._pick(axis, axis.all) for axis in self._axes)
        self._centres = {leaf: self._within(space.boxes[leaf], anywhere) for leaf in space.leaves}
        points = dict.fromkeys(
            [*self._centres.values(), *self._at_tests(anywhere), *self._scattered()]
        )
        points.update(dict.fromkeys(islice(self._at_leaves(), _MOST_VALUES // (len(anywhere) + 8))))
        names = [axis.feature.name for axis in self._axes]
        columns = [
            map(axis.values.__getitem__, column)
            for axis, column in zip(self._axes, zip(*points, strict=True), strict=True)
        ]
        rows = [dict(zip(names, values, strict=True)) for values in zip(*columns, strict=True)]
        self.rows: list[Row] = [*rows] or [{}]

    def suspects(self, code: str) -> list[Row]:
        """Give the further rows that try the literals in one file."""
        return suspect_rows(self._space, code, self.rows[: len(self._centres)])

    def _at_tests(self, point: Point) -> Iterator[Point]:
        """Try at each test the values that it names, and each of the others at one test."""
        tried = [0] * len(self._axes)
        for position, fork in self._space.forks.items():
            axis, box = self._axes[fork.axis], self._space.boxes[position]
            test = self._space.tree.nodes[position].test
            values = axis.missing
            if isinstance(test, CategoryTest):
                values |= mask_of(axis.places[value] for group in test.groups for value in group)
            elif isinstance(test, ThresholdTest):
                # The threshold is the last of the values up to it, with a neighbour on each side.
                values |= 0b111 << axis.count_up_to(test.threshold) >> 2
            values |= ~tried[fork.axis] & (axis.all if axis.feature.categorical else ~axis.ordinary)
            values &= box.get(fork.axis, axis.all)
            tried[fork.axis] |= values
            point = self._within(box, point)
            yield from (_moved(point, fork.axis, place) for place in places(values))

    def _scattered(self) -> Iterator[Point]:
        """Try each leaf's rows at random, for conditions that the tree does not have."""
        boxes = [self._space.boxes[leaf] for leaf in self._centres]
        for box in islice(cycle(boxes), min(_SCATTERED_PER_LEAF * len(boxes), _MOST_SCATTERED)):
            point = []
            for number, axis in enumerate(self._axes):
                mask = box.get(number, axis.all)
                gap = mask & axis.null and self._random.random() < 0.25
                point.append(self._pick(axis, axis.null if gap else mask))
            yield tuple(point)

    def _at_leaves(self) -> Iterator[Point]:
        """Go round the leaves' bounds from the last tested up, so that a cut falls evenly."""
        boxes = {leaf: self._space.boxes[leaf] for leaf in self._centres}
        for rank, axes in enumerate(zip_longest(*map(reversed, boxes.values()))):
            for (leaf, box), axis in zip(boxes.items(), axes, strict=True):
                if rank == 0:
                    yield from self._inside(box)
                if axis is not None:
                    yield from self._beyond(leaf, box, axis)

    def _inside(self, box: Box) -> Iterator[Point]:
        """Try a leaf's extreme values, several features at a time."""
        edges = []
        for number, axis in enumerate(self._axes):
            mask = box.get(number, axis.all)
            if number not in box:
                chosen = mask & axis.null | 1 << self._pick(axis, mask)
            elif axis.feature.categorical:
                chosen = self._some(axis, mask)
            else:
                usual = mask & axis.ordinary or mask & axis.null or mask
                chosen = mask & axis.null | 1 << lowest(usual) | 1 << highest(usual)
            edges.append([*places(chosen)])
            self._random.shuffle(edges[-1])
        for turn in range(max(map(len, edges))):
            yield tuple(each[turn % len(each)] for each in edges)

    def _beyond(self, leaf: int, box: Box, number: int) -> Iterator[Point]:
        """Step out of a leaf along one feature, to where the answer changes if it does."""
        axis, centre = self._axes[number], self._centres[leaf]
        outside = axis.all & ~box[number]
        loose = self._some(axis, outside) if axis.feature.categorical else outside & axis.missing
        search = Search(self._space, leaf, number, loose)
        for part in search.boxes():
            point = self._within(part, centre)
            yield from (_moved(point, number, place) for place in places(part[number]))
            search.wanted &= ~part[number]
        yield from (_moved(centre, number, place) for place in places(search.wanted))
        if axis.feature.categorical:
            return
        outside &= ~axis.missing
        below = outside & (1 << lowest(box[number])) - 1
        for side, downwards in ((below, True), (outside ^ below, False)):
            if not side:
                continue
            nearest = highest if downwards else lowest
            search, point = Search(self._space, leaf, number, side), centre
            for part in search.boxes(downwards=downwards):
                place = nearest(part[number])
                point = _moved(self._within(part, centre), number, place)
                search.wanted &= -2 << place if downwards else (1 << place) - 1
            yield _moved(point, number, nearest(side))
            if point is not centre and point[number] != nearest(side):
                yield point

    def _some(self, axis: Axis, mask: int) -> int:
        """Keep of a mask its missing values, one unseen value and a fair number of categories."""
        chosen = mask & ~axis.unseen
        if chosen.bit_count() > _CATEGORIES_PER_LEAF:
            sample = mask_of(self._pick(axis, chosen) for _ in range(_CATEGORIES_PER_LEAF))
            chosen &= sample | axis.missing
        if unseen := mask & axis.unseen:
            chosen |= 1 << self._pick(axis, unseen)
        return chosen

    def _within(self, box: Box, point: Point) -> Point:
        """Change as little of a point as puts it in a box."""
        moved = list(point)
        for number, mask in box.items():
            if not mask >> point[number] & 1:
                moved[number] = self._pick(self._axes[number], mask)
        return tuple(moved)

    def _pick(self, axis: Axis, mask: int) -> int:
        mask = mask & axis.ordinary or mask & axis.null or mask
        first = lowest(mask)
        start = first + int(self._random.random() * (mask.bit_length() - first))
        return start + lowest(mask >> start)


def _moved(point: Point, axis: int, place: int) -> Point:
    return (*point[:axis], place, *point[axis + 1 :])
