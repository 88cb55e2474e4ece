"""Finds literals in code that the tree does not account for, and makes rows that try them.

No row derived from the tree alone would meet an added `if age == 42`. The reading is rough and
knows no language: a wrong guess only adds a row that was not needed.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import chain, islice, product
from typing import Any

from ..compiler import Row
from ..tree import Feature
from .space import Space
from .values import typed, with_neighbours

_TOKEN = re.compile(
    r"""(?P<comment>(?:\#|--|//).*)
      | (?P<text>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|''|\\.)*'|`[^`]*`)
      | date(?:time)?\((?P<moment>\d+(?:,\s*\d+){2,6})\)
      | (?P<number>-?\d[\d_]*(?:\.\d*)?(?:[eE][-+]?\d+)?)
      | (?P<word>\w+)
      | (?P<comparison>[<>=!\[]=*)
      | (?P<end>[\]:])""",
    re.VERBOSE,
)
_COMPARING_WORDS = {"in", "between", "and", "when"}
_MOST_ROWS = 30_000
_MOST_GUESSED_ROWS = 3_000
_MOST_COMBINATIONS = 27
_LONGEST_TEXT = 200

#: Values to put into a row, by feature name.
Change = tuple[tuple[str, object], ...]


def suspect_rows(space: Space, code: str, centres: Sequence[Row]) -> list[Row]:
    """Put each unexplained literal into `centres`, which hold a row for each leaf."""
    harvest = _Harvest(space)
    for line in dict.fromkeys(map(str.strip, code.split("\n"))):
        harvest.read(line)
    return [
        {**centre, **dict(change)}
        for changes, most in ((harvest.tests, _MOST_ROWS), (harvest.guesses, _MOST_GUESSED_ROWS))
        for centre, change in islice(product(centres, changes), most)
    ]


class _Harvest:
    def __init__(self, space: Space) -> None:
        self._features = [axis.feature for axis in space.axes]
        self._tried = {axis.feature.name: set(axis.present) for axis in space.axes}
        self._explained = _explained(space)
        self._by_spelling: dict[str, list[Feature]] = {}
        for feature in self._features:
            for spelling in {feature.name, _squashed(feature.name) or feature.name}:
                self._by_spelling.setdefault(spelling, []).append(feature)
        #: From literals that a feature is compared with, and from all others. Both keep order.
        self.tests: dict[Change, None] = {}
        self.guesses: dict[Change, None] = {}

    def read(self, line: str) -> None:
        subjects: list[Feature] = []
        tested: dict[str, list[Any]] = {}
        for token, is_literal, compared in _tokens(line):
            mentioned = self._by_spelling.get(token if is_literal else _squashed(token))
            if mentioned or not is_literal:
                subjects = mentioned or subjects
            elif subjects and compared:
                for feature in subjects:
                    tested.setdefault(feature.name, []).extend(_as_values(feature, token))
            elif token not in self._explained:
                for feature in subjects or self._features:
                    for value in _as_values(feature, token):
                        self.guesses[((feature.name, value),)] = None
        if not all(self._tried[name].issuperset(values) for name, values in tested.items()):
            # One line may join several conditions, so their values are also tried together.
            pairs = [[(name, value) for value in each] for name, each in tested.items() if each]
            self.tests.update({(pair,): None for pair in chain(*pairs)})
            self.tests.update(dict.fromkeys(islice(product(*pairs), _MOST_COMBINATIONS)))


def _tokens(line: str) -> Iterator[tuple[Any, bool, bool]]:
    """Yield each word and literal, whether it is a literal, and whether it is compared with."""
    compared = False
    # JSON spells an operator as text, some way before the number.
    spelt_out = '"<=' in line or '">' in line
    for match in _TOKEN.finditer(line):
        kind = match.lastgroup
        text = match[kind or 0]
        if kind in ("comparison", "end"):
            compared = kind == "comparison"
        elif kind == "word":
            compared = text.lower() in _COMPARING_WORDS
            yield text, False, compared
        elif kind == "text":
            yield text[1:-1].replace("''", "'") if text[0] == "'" else text[1:-1], True, compared
        elif kind == "number":
            yield float(text.replace("_", "")), True, compared or spelt_out
        elif kind == "moment":
            with suppress(ValueError, OverflowError):
                parts: list[Any] = [int(part) for part in text.split(",")]
                yield datetime(*parts).isoformat(), True, compared


def _as_values(feature: Feature, literal: float | str) -> list[Any]:
    if isinstance(literal, float):
        fits = feature.type in ("number", "integer") and abs(literal) < 2**53
        return with_neighbours(typed(feature, literal)) if fits else []
    if feature.type == "text":
        return [literal] if len(literal) <= _LONGEST_TEXT and literal.isprintable() else []
    if feature.type in ("date", "timestamp"):
        with suppress(ValueError):
            moment = datetime.fromisoformat(literal).replace(tzinfo=None)
            return with_neighbours(moment.date() if feature.type == "date" else moment)
    return []


def _explained(space: Space) -> set[object]:
    """Give the literals that faithful code may hold anywhere."""
    tree = space.tree
    known: set[object] = {tree.target, *range(len(tree.nodes) + 1)}
    for axis in space.axes:
        known.update(axis.present, axis.feature.categories)
    for node in tree.nodes:
        known.update((node.prediction, node.rows), node.shares)
        known.update(round(count / node.rows, 4) for count in node.counts if count)
    return known


def _squashed(name: str) -> str:
    """Give what is left of a column's name in a variable named after it."""
    return "".join(filter(str.isalnum, name.casefold()))
