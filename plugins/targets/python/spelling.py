"""How Python spells a tree's values, and how each type of column is read."""

from dataclasses import dataclass
from datetime import date, datetime

from id3gen import Feature


@dataclass(frozen=True)
class Reader:
    """A function of python/readers.py.j2, which checks a value and makes it a plain one."""

    name: str
    #: Tests a value's type. One that passes is plain already, which saves the call.
    plain_test: str | None
    #: Whether it gives NaN for a missing value, rather than None.
    gives_nan: bool = False


_READERS = {
    "number": Reader("_number", "is float", gives_nan=True),
    "text": Reader("_text", "is str"),
    "boolean": Reader("_boolean", "is bool"),
    "date": Reader("_date", "is date"),
    "timestamp": Reader("_timestamp", None),
}
#: Whole numbers often come as floats, as from a pandas column with gaps.
WHOLE_NUMBERS = Reader("_number", "in _NUMBERS", gives_nan=True)


def reader_for(feature: Feature, *, huge: bool) -> Reader:
    """`huge` says that a threshold is past 2**53, where an int compares unlike its float."""
    if feature.utc:
        return Reader("_instant", None)
    if feature.type != "integer":
        return _READERS[feature.type]
    if feature.categorical:
        return Reader("_integer", "is int", gives_nan=True)
    return _READERS["number"] if huge else WHOLE_NUMBERS


def python(value: object, feature: Feature | None = None) -> str:
    """Write a literal. With a feature, the value is one of its thresholds or categories."""
    kind = feature.type if feature else None
    if isinstance(value, str) and kind == "date":
        day = date.fromisoformat(value)
        return f"date({day.year}, {day.month}, {day.day})"
    if isinstance(value, str) and kind == "timestamp":
        return repr(datetime.fromisoformat(value)).removeprefix("datetime.")
    if isinstance(value, int) and kind == "number":
        value = float(value)
    text = repr(value)
    return f'"{text[1:-1]}"' if isinstance(value, str) and '"' not in value else text
