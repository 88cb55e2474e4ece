"""Lays results out as JSON, or as columns of text in which a Chinese character counts as two."""

from collections.abc import Sequence
from typing import Any
from unicodedata import category, east_asian_width

import msgspec

#: A longer cell pushes its own line out, rather than making every line as long.
_WIDEST_COLUMN = 72


def width(text: str) -> int:
    if text.isascii():
        return len(text)
    wide = sum(east_asian_width(char) in "WF" for char in text)
    return len(text) + wide - sum(category(char) in ("Mn", "Me") for char in text)


def shortened(text: str, most: int) -> str:
    if width(text) <= most:
        return text
    text = text[: most - 1]
    while width(text) >= most:
        text = text[:-1]
    return text + "…"


def aligned(rows: Sequence[Sequence[str]], sides: str) -> list[str]:
    """Give one line a row. `sides` has "<" or ">" for each column.

    A row of one cell is a heading, which takes no part in the columns.
    """
    sizes = [[width(cell) for cell in row] for row in rows]
    widths = [0] * len(sides)
    for row_sizes in sizes:
        if len(row_sizes) > 1:
            for column, size in enumerate(row_sizes):
                widths[column] = max(widths[column], min(size, _WIDEST_COLUMN))
    lines = []
    for row, row_sizes in zip(rows, sizes, strict=True):
        cells = [
            cell + " " * (wanted - size) if side == "<" else " " * (wanted - size) + cell
            for cell, size, wanted, side in zip(row, row_sizes, widths, sides, strict=False)
            if wanted
        ]
        lines.append("  ".join(cells).rstrip() if len(row) > 1 else row[0])
    return lines


def paragraphs(*blocks: Sequence[str]) -> str:
    """Join blocks of lines with a blank line between, leaving out the empty ones."""
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def json_text(result: object) -> str:
    return msgspec.json.format(msgspec.json.encode(result, enc_hook=str)).decode() + "\n"


class Result(msgspec.Struct, frozen=True):
    """What a review gives. Printing it gives the command's text, and `to_dict` its JSON."""

    def to_dict(self) -> dict[str, Any]:
        fields: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(self, enc_hook=str))
        return fields

    def text(self) -> str:
        raise NotImplementedError

    def __str__(self) -> str:
        return self.text().rstrip("\n")

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))
