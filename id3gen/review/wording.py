"""Values, conditions and figures as people read them. Every review output words them here."""

import re
from collections.abc import Collection, Sequence
from functools import cached_property
from heapq import nsmallest

from msgspec.structs import replace

from ..conditions import Region
from ..tree import Feature, Value

#: For each tested feature, the values that a row must have. In the order of the tests.
Path = Sequence[tuple[Feature, Region]]

MISSING_MARK = "*"
UNSEEN_MARK = "+"
_LEGEND = {
    MISSING_MARK: "also takes missing values",
    UNSEEN_MARK: "also takes values that training never saw",
}
_VALUES_LISTED = 6
#: Text that would be misread without quotes: as nothing, as a list, as a mark or as a gap.
_NEEDS_QUOTES = re.compile(r"""^$|^\s|[\s*+]$|[,{}'"\\]|\s\s|(^|\s)missing$""")


def printable(text: str) -> str:
    """Spell out control and invisible characters, so that they cannot act on a terminal."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def value_text(value: Value) -> str:
    """Write a category, label or threshold exactly."""
    if isinstance(value, str):
        return value if value.isprintable() and not _NEEDS_QUOTES.search(value) else repr(value)
    return str(value).lower().removesuffix(".0")


def number_text(number: float | None) -> str:
    """Write a measured amount to about four digits."""
    if number is None:
        return "-"
    return f"{number:,.0f}" if 1000 <= abs(number) < 1e15 else f"{number:.4g}"


def answer_text(answer: Value, classification: bool) -> str:
    return value_text(answer) if classification else number_text(float(answer))


def percent(share: float | None, decimals: int = 0) -> str:
    """Write a share, never rounding some to none or most to all."""
    if share is None:
        return "-"
    step = 10.0 ** -(decimals + 2)
    if 0 < share < step / 2:
        return f"<{step:.{decimals}%}"
    if 1 - step / 2 <= share < 1:
        return f">{1 - step:.{decimals}%}"
    return f"{share:.{decimals}%}"


def region_text(feature: Feature, region: Region, *, exact: bool = False) -> str:
    """Word a condition on one feature.

    The usual form cuts long lists short and has the marks of `legend` for the cases that training
    never met. The exact form spells everything out.
    """
    name = printable(feature.name)
    if region.above is not None and region.at_most is not None:
        name = f"{value_text(region.above)} < {name}"
        region = replace(region, above=None)
    return f"{name} {requirement_text(feature, region, exact=exact)}"


def requirement_text(feature: Feature, region: Region, *, exact: bool = False) -> str:
    """Word a condition without its feature's name."""
    if not region.present:
        return "is missing"
    bounds = ((">", region.above), ("<=", region.at_most))
    parts = [f"{op} {value_text(bound)}" for op, bound in bounds if bound is not None]
    marks = ""
    if region.only is not None:
        parts.append(_membership("=", "in", region.only, exact))
    elif not region.excluded:
        parts = parts or ["is present"]
    elif exact or parts or len(feature.categories) > len(region.excluded) + _listed_instead(region):
        parts.append(_membership("!=", "not in", region.excluded, exact))
    elif others := [value for value in feature.categories if value not in region.excluded]:
        parts.append(_membership("=", "in", others, exact))
        marks = "" if feature.type == "boolean" else UNSEEN_MARK
    elif feature.type == "boolean" and region.missing:
        return "is missing"
    else:
        parts.append("is any other value")
    words = " and ".join(parts)
    if region.missing and (exact or feature.gaps):
        words += " or missing"
    elif region.missing:
        marks = MISSING_MARK + marks
    return f"{words} {marks}".rstrip()


class Wording:
    """The conditions of a path. As a string, and in JSON, they are spelled out in full."""

    def __init__(self, path: Path) -> None:
        self._path = path

    @cached_property
    def clauses(self) -> list[str]:
        """One for each feature, in the usual form of `region_text`."""
        return [region_text(feature, region) for feature, region in self._path]

    @property
    def brief(self) -> str:
        return _conjunction(self.clauses)

    def __str__(self) -> str:
        return _conjunction([region_text(*each, exact=True) for each in self._path])

    def __repr__(self) -> str:
        return repr(str(self))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Wording | str) and str(self) == str(other)

    def __hash__(self) -> int:
        return hash(str(self))


def unmarked(clause: str) -> str:
    return clause.rstrip(MISSING_MARK + UNSEEN_MARK).rstrip()


def legend(clauses: Collection[str]) -> list[str]:
    """Explain the marks that end some of these conditions."""
    used = "".join({clause[len(unmarked(clause)) :] for clause in clauses})
    return [f"{mark} {meaning}" for mark, meaning in _LEGEND.items() if mark in used]


def _listed_instead(region: Region) -> int:
    """Give how many values may be listed in place of those that a region excludes."""
    return max(len(region.excluded), _VALUES_LISTED)


def _membership(one: str, several: str, values: Collection[Value], exact: bool) -> str:
    fits = exact or len(values) <= _VALUES_LISTED
    shown = sorted(values) if fits else nsmallest(_VALUES_LISTED - 2, values)
    listing = ", ".join(map(value_text, shown))
    if len(values) == 1:
        return f"{one} {listing}"
    more = "" if fits else f", … {len(values) - len(shown):,} more"
    return f"{several} {{{listing}{more}}}"


def _conjunction(clauses: list[str]) -> str:
    if len(clauses) > 1:
        clauses = [f"({each})" if " or missing" in each else each for each in clauses]
    return " and ".join(clauses) or "always"
