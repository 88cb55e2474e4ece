"""The options that settle how a table is read."""

import codecs
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from ..errors import Id3genError, unknown_name

_RANGES = {"header_row": (1, 10_000), "first_year": (1000, 9900)}
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


@dataclass(frozen=True)
class Reading:
    """Whatever is left as None is worked out from the table, or refused where it is ambiguous."""

    missing: tuple[str, ...] = ()
    encoding: str | None = None
    sheet: str | None = None
    separator: str | None = None
    decimal: str | None = None
    date_order: str | None = None
    #: The start of the hundred years in which two-digit years fall.
    first_year: int | None = None
    #: The line or sheet row that holds the column names, counted from 1.
    header_row: int | None = None
    #: Lines or sheet rows to leave out, counted from 1, or from the end where negative.
    skip_rows: tuple[int, ...] = ()
    #: Whether rows that look like totals or a second header are data after all.
    keep_rows: bool = False
    #: Whether categories that differ only in letter case are one ("merge") or several ("keep").
    case: str | None = None
    #: Names for the columns of an array or a list of rows.
    columns: tuple[str, ...] = ()


CHOICES = {"decimal": (".", ","), "date_order": ("dmy", "mdy"), "case": ("keep", "merge")}
UNSEEN_CHOICES = ("allow", "error")
READING_OPTIONS = tuple(field.name for field in fields(Reading))
_DEFAULTS = Reading()


def reading_from(options: Mapping[str, Any], base: Reading = _DEFAULTS) -> Reading:
    """Check keyword arguments, of which none may be unknown."""
    if not options:
        return base
    for name in options:
        if name not in READING_OPTIONS:
            raise unknown_name("option", name, READING_OPTIONS)
    given = {name: value for name, value in options.items() if value is not None}
    for name, choices in CHOICES.items():
        if name in given and given[name] not in choices:
            raise unknown_name(f"{name} setting", str(given[name]), choices)
    for name in ("missing", "columns"):
        given[name] = tuple(str(each) for each in several(given.get(name, ())))
    given["skip_rows"] = several(given.get("skip_rows", ()))
    if not all(isinstance(row, int) and row for row in given["skip_rows"]):
        raise Id3genError("--skip-row takes row numbers, counted from 1, or from -1 at the end.")
    for name, (low, high) in _RANGES.items():
        if not isinstance(number := given.get(name, low), int) or not low <= number <= high:
            option = name.replace("_", "-")
            raise Id3genError(f"--{option} takes a number from {low} to {high}, not {number!r}.")
    if "separator" in given:
        given["separator"] = _separator(str(given["separator"]))
    if "encoding" in given:
        _check_encoding(str(given["encoding"]))
    return replace(base, **{name: value for name, value in given.items() if value != ()})


def several(value: Any) -> tuple[Any, ...]:
    """Let one value stand for a list of one, so that a name is never split into letters."""
    if value is None:
        return ()
    return tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else (value,)


def _separator(text: str) -> str:
    separator = _SEPARATOR_NAMES.get(text.lower(), text)
    if len(separator.encode()) != 1 or separator in '"\r\n':
        raise Id3genError(f"--separator takes one ASCII character or 'tab', not {text!r}.")
    return separator


def _check_encoding(name: str) -> None:
    try:
        "".encode(codecs.lookup(name).name)
    except (LookupError, ValueError):
        common = ("utf-8", "utf-16", "gbk", "big5", "shift_jis", "cp1252", "latin-1")
        raise unknown_name("encoding", name, common) from None
