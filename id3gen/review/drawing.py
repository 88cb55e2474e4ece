"""Places a tree's boxes: from the top down where that fits a page, or else as an indented list."""

from dataclasses import dataclass, replace
from typing import Literal

from ..tree import Tree
from .boxes import Box, boxes, class_colour
from .branches import branches
from .layout import shortened, width
from .text import headline
from .wording import legend, value_text

_MARGIN = 16
_WIDEST_SPREAD = 1280
_MOST_SPREAD_BOXES = 100
_BOX_GAP, _LINE, _STEM = 20, 14, 12
_TEST_HEIGHT, _LEAF_HEIGHT = 46, 62
_ROW, _INDENT, _LONGEST_CONDITION = 24, 18, 64
_KEY_WIDTH, _MOST_KEYS = 640, 24


@dataclass(frozen=True, slots=True)
class Place:
    """Where a box goes, in pixels: the middle of its top edge, or the start of its row."""

    x: int
    y: int
    width: int
    height: int
    #: The words that go with it: its edge's lines, or its row's condition.
    lines: tuple[str, ...]
    #: How far down the edge from its parent turns towards it.
    turn: int = 0


@dataclass(frozen=True, slots=True)
class Key:
    """One entry of the legend. A note has no colour."""

    x: int
    y: int
    text: str
    colour: str | None


@dataclass(frozen=True)
class Drawing:
    """A picture of a tree. A tool that does its own layout needs only `boxes` and `notes`."""

    title: str
    boxes: list[Box]
    #: What the marks on the conditions mean.
    notes: list[str]
    layout: Literal["spread", "list"]
    places: list[Place]
    keys: list[Key]
    width: int
    height: int
    #: In a list, where the figures start, and how much room the answers need.
    figures_x: int
    answer_width: int


def draw(tree: Tree) -> Drawing:
    """Lay out a picture of a tree."""
    every = boxes(tree, branches(tree))
    notes = legend([box.condition for box in every])
    keys = _keys(tree, notes)
    top = max((key.y + 22 for key in keys), default=_MARGIN)
    answer_width = max(_pixels(box.title, 13) for box in every if box.rule) + 20
    places = _spread(every, top) if len(every) <= _MOST_SPREAD_BOXES else []
    right = max((place.x + _extent(place) // 2 for place in places), default=0)
    spread = 0 < right <= _WIDEST_SPREAD
    figures_x = 0
    if not spread:
        places = _listed(every, top)
        figures_x = max(place.x + place.width for place in places) + 24
        right = figures_x + 350 + answer_width
    spare = max([0, *(key.x + 16 + _pixels(key.text) - right for key in keys)])
    if spread:
        places = [replace(place, x=place.x + spare // 2) for place in places]
    bottom = max(place.y + place.height for place in places)
    sizes = (right + spare + _MARGIN, bottom + _MARGIN, figures_x, answer_width)
    return Drawing(
        headline(tree), every, notes, "spread" if spread else "list", places, keys, *sizes
    )


def _keys(tree: Tree, notes: list[str]) -> list[Key]:
    labels = tree.classes if len(tree.classes) <= _MOST_KEYS else ()
    entries = [(shortened(value_text(each), 24), class_colour(i)) for i, each in enumerate(labels)]
    keys, x, y = [], _MARGIN, _MARGIN + 10
    for text, colour in (*entries, *((note, None) for note in notes)):
        size = _pixels(text) + (32 if colour else 16)
        if x + size > _KEY_WIDTH:
            x, y = _MARGIN, y + 18
        keys.append(Key(x, y, text, colour))
        x += size
    return keys


def _spread(every: list[Box], top: int) -> list[Place]:
    """Push each subtree against its elder siblings, and centre a parent over its children."""
    children: list[list[int]] = [[] for _ in every]
    for box in every:
        if box.parent is not None:
            children[box.parent].append(box.id)
    sized = [_sized(box) for box in every]
    offsets = [0] * len(every)
    # For each subtree, its left and right edge at each level, from the middle of its root.
    contours: dict[int, list[tuple[int, int]]] = {}
    for box in reversed(every):
        joined: list[tuple[int, int]] = []
        for child in children[box.id]:
            contour = contours.pop(child)
            levels = list(zip(joined, contour, strict=False))
            shift = max((ours[1] - theirs[0] + _BOX_GAP for ours, theirs in levels), default=0)
            moved = [(left + shift, right + shift) for left, right in contour]
            both = [(ours[0], theirs[1] + shift) for ours, theirs in levels]
            joined = both + joined[len(both) :] + moved[len(both) :]
            offsets[child] = shift
        middle = offsets[children[box.id][-1]] // 2 if joined else 0
        for child in children[box.id]:
            offsets[child] -= middle
        half = _extent(sized[box.id]) // 2
        contours[box.id] = [(-half, half), *((a - middle, b - middle) for a, b in joined)]

    depths = _depths(every)
    tops, turns = [top], [0]
    for depth in range(1, max(depths) + 1):
        lines = max(len(box.edge) for box in every if depths[box.id] == depth)
        above = max(sized[box.id].height for box in every if depths[box.id] == depth - 1)
        turns.append(tops[-1] + above + _STEM)
        tops.append(turns[-1] + 20 + _LINE * lines)
    places: list[Place] = []
    for box, size in zip(every, sized, strict=True):
        start = _MARGIN - min(left for left, _ in contours[0])
        x = start if box.parent is None else places[box.parent].x + offsets[box.id]
        depth = depths[box.id]
        places.append(replace(size, x=x, y=tops[depth], turn=turns[depth]))
    return places


def _sized(box: Box) -> Place:
    size = max(_pixels(box.title, 14), _pixels(box.detail, 10), _pixels(box.quality, 10), 56) + 16
    return Place(0, 0, size + size % 2, _LEAF_HEIGHT if box.quality else _TEST_HEIGHT, box.edge)


def _extent(place: Place) -> int:
    return max([place.width, *map(_pixels, place.lines)])


def _listed(every: list[Box], top: int) -> list[Place]:
    places = []
    for box, depth in zip(every, _depths(every), strict=True):
        text = shortened(box.condition, _LONGEST_CONDITION)
        x, y = _MARGIN + 4 + _INDENT * depth, top + _ROW * box.id
        places.append(Place(x, y, _pixels(text) + 10, _ROW, (text,), y + _ROW // 2))
    return places


def _depths(every: list[Box]) -> list[int]:
    depths: list[int] = []
    for box in every:
        depths.append(0 if box.parent is None else depths[box.parent] + 1)
    return depths


def _pixels(text: str, size: int = 12) -> int:
    """Estimate how wide text is, generously, because the reader's font is not known."""
    narrow = sum(char in " iljtfr.,:;·'|!" for char in text)
    broad = sum(char.isupper() or char in "mw%<=>@" for char in text)
    return round(size * (0.62 * width(text) - 0.27 * narrow + 0.2 * broad))
