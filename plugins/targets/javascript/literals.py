"""Spells values so that JavaScript and JSON both read them back exactly."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal

from id3gen import Id3genError, Tree
from id3gen.compiler import to_json

from .blocks import Block

Value = bool | int | float | str

_LARGEST_SAFE_INTEGER = 2**53 - 1
_LINE_WIDTH = 90


def literal(value: Value) -> str:
    if isinstance(value, float):
        return _number(value)
    # Either would change where an HTML parser ends a script element that holds the code.
    return to_json(value).replace("</", r"<\/").replace("<!--", r"<\u0021--")


def key(label: Value) -> str:
    """Give `String(label)`, so that `probabilities[label]` finds a label's probability."""
    return label if isinstance(label, str) else literal(label)


def in_lines(values: Iterable[Value]) -> Iterator[Sequence[str]]:
    """Spell values, and group them into lines of a readable length."""
    line: list[str] = []
    width = 0
    for text in map(literal, values):
        if line and width + len(text) > _LINE_WIDTH:
            yield line
            line, width = [], 0
        line.append(text)
        width += len(text) + len(", ")
    yield line


def refuse_unsafe_integers(language: str, tree: Tree, blocks: Iterable[Block]) -> None:
    """Refuse labels and categories that would be read as a neighbouring integer."""
    columns: list[tuple[str, Sequence[Value]]] = [(tree.target, tree.classes)]
    for block in blocks:
        for arm in block.arms:
            if isinstance(arm.condition.value, tuple):
                columns.append((arm.condition.feature.name, arm.condition.value))
    for name, values in columns:
        for value in values:
            if isinstance(value, int) and abs(value) > _LARGEST_SAFE_INTEGER:
                raise Id3genError(
                    f"{language} cannot hold the value {value} of {name!r} exactly: its integers "
                    "end at 2^53. Make that column text and learn again, or use another target."
                )


def _number(value: float) -> str:
    """Spell a double as JavaScript does: 30 for 30.0, 0.00001 for 1e-05 and 1e-7 for 1e-07."""
    digits = Decimal(repr(value + 0.0).removesuffix(".0"))
    return format(digits, "f" if value == 0 or 1e-6 <= abs(value) < 1e21 else "e")


FILTERS: dict[str, Callable[..., object]] = {"literal": literal, "key": key, "in_lines": in_lines}
