"""The one error that users can cause, and wording that error messages share."""

from collections.abc import Iterable
from difflib import get_close_matches

_NAMES_LISTED = 12


class Id3genError(ValueError):
    """Bad input or usage. The message names the cause and the remedy."""


def unknown_name(kind: str, name: str, known: Iterable[str], remedy: str = "") -> Id3genError:
    """Describe a name that is not among `known`, with the nearest one as a suggestion."""
    names = list(known)
    by_folded = {each.casefold(): each for each in names}
    # A remedy is worth more than a distant guess.
    if nearest := get_close_matches(name.casefold(), by_folded, 1, 0.75 if remedy else 0.6):
        return Id3genError(f"No {kind} named {name!r}. Did you mean {by_folded[nearest[0]]!r}?")
    return Id3genError(f"No {kind} named {name!r}. {remedy or f'Choose from: {listed(names)}.'}")


def listed(values: Iterable[object], most: int = _NAMES_LISTED) -> str:
    """Join values for a message, cut short where there are many."""
    every = list(values)
    shown = ", ".join(repr(value) for value in every[:most])
    return shown if len(every) <= most else f"{shown} and {len(every) - most:,} more"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
