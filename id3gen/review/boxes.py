"""What a picture of a tree says and in which colours, whatever draws it."""

from dataclasses import dataclass
from textwrap import wrap

from ..errors import counted
from ..tree import Tree
from .branches import Branch
from .layout import shortened, width
from .wording import number_text, percent, printable, region_text, requirement_text

#: Told apart with any common kind of colour blindness. Further classes reuse them.
_COLOURS = ("#d9730d", "#1f78b4", "#1b9e77", "#b5519c", "#b59a00", "#56b4e9", "#7f5f3f", "#6a51a3")
NEUTRAL = "#8792a2"
_LOW, _HIGH = "#a9cbe8", "#0b4a80"
_LONGEST_TITLE = 24
_LONGEST_LINE = 22
_MOST_LINES = 3


@dataclass(frozen=True, slots=True)
class Box:
    """One test or leaf. Its text is plain, with no control characters, and still needs escaping."""

    #: Its position among the boxes, which are in preorder.
    id: int
    parent: int | None
    #: What brings a row here from the parent, such as "Age <= 30".
    condition: str
    #: The same without the feature's name, in short lines.
    edge: tuple[str, ...]
    #: The feature that is tested, or the answer.
    title: str
    #: None in a test.
    rule: int | None
    #: Such as "306 rows" and "63% correct". Empty where they are not known.
    support: str
    quality: str
    #: The answer's colour, and a pale one to put text on.
    colour: str
    fill: str
    #: The colour and share of each class among the training rows.
    shares: tuple[tuple[str, float], ...]

    @property
    def detail(self) -> str:
        return " · ".join(filter(None, (f"rule {self.rule}" if self.rule else "", self.support)))

    @property
    def caption(self) -> list[str]:
        """The lines inside the box."""
        return [line for line in (self.title, self.detail, self.quality) if line]


def class_colour(index: int) -> str:
    return _COLOURS[index % len(_COLOURS)]


def boxes(tree: Tree, branches: list[Branch]) -> list[Box]:
    ids = {branch: position for position, branch in enumerate(branches)}
    colours = _answer_colours(tree, [branch for branch in branches if branch.leaf])
    made = []
    for branch in branches:
        colour = colours.get(branch, NEUTRAL)
        title = branch.label if branch.leaf else printable(branch.feature.name)
        shares = ((class_colour(i), n / branch.rows) for i, n in enumerate(branch.counts) if n)
        box = Box(
            id=ids[branch],
            parent=ids[branch.parent] if branch.parent else None,
            condition=region_text(*branch.test) if branch.parent else "All rows",
            edge=_wrapped(requirement_text(*branch.test)) if branch.parent else (),
            title=shortened(title, _LONGEST_TITLE),
            rule=branch.first_rule if branch.leaf else None,
            support=counted(branch.rows, "row") if branch.rows else "",
            quality=_quality(branch),
            colour=colour,
            fill=_mixed("#ffffff", colour, 0.14) if branch.leaf else "#ffffff",
            shares=tuple(shares),
        )
        made.append(box)
    return made


def _quality(branch: Branch) -> str:
    if not (branch.leaf and branch.rows):
        return ""
    if branch.counts:
        return f"{percent(branch.answer.confidence)} correct"
    return f"± {number_text(branch.leaf.deviation)}"


def _answer_colours(tree: Tree, leaves: list[Branch]) -> dict[Branch, str]:
    if tree.classes:
        colours = {label: class_colour(index) for index, label in enumerate(tree.classes)}
        return {leaf: colours[leaf.answer.label] for leaf in leaves}
    ranked = sorted(leaves, key=lambda leaf: leaf.answer.label)
    return {leaf: _mixed(_LOW, _HIGH, rank / len(ranked)) for rank, leaf in enumerate(ranked, 1)}


def _mixed(first: str, second: str, share: float) -> str:
    channels = zip(bytes.fromhex(first[1:]), bytes.fromhex(second[1:]), strict=True)
    return "#" + bytes(round(a + (b - a) * share) for a, b in channels).hex()


def _wrapped(text: str) -> tuple[str, ...]:
    characters = max(_LONGEST_LINE * len(text) // width(text), 1)
    lines = wrap(text, characters, break_on_hyphens=False)
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES - 1 :] = [lines[_MOST_LINES - 1] + "…"]
    return tuple(lines)
