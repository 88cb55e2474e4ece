"""Checks the options of a review whose table is optional."""

from collections.abc import Iterable

from ..errors import Id3genError, unknown_name
from ..tables import READING_OPTIONS


def check_table_options(data: object, given: Iterable[str], own: Iterable[str]) -> None:
    """Refuse a misspelt option, and one for reading a table when there is none to read."""
    known = (*own, *READING_OPTIONS)
    for name in given:
        if name not in known:
            raise unknown_name("option", name, known)
        if data is None:
            raise Id3genError(f"The option {name!r} is for reading a table. Give one as --data.")
