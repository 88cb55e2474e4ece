"""How Python spells a tree's values, and how each type of column is read."""

from dataclasses import dataclass
from datetime import date, datetime

from id3gen import Feature


@dataclass(frozen=True)
class Reader:
    """A function of python/readers.py.j2, which checks a value and makes it a plain one."""

    name: str
    #: A value of exactly this type is plain already, which saves the call.
    plain_type: str | None
    #: Whether it gives NaN for a missing value, rather than None.
    gives_nan: bool = False


_READERS = {
    "number": Reader("_number", "float", gives_nan=True),
    "text": Reader("_text", "str"),
    "boolean": Reader("_boolean", "bool"),
    "date": Reader("_date", "date"),
    "timestamp": Reader("_timestamp", None),
}


def reader_for(feature: Feature, *, huge: bool) -> Reader:
    """`huge` says that a threshold is past 2**53, where an int compares unlike its float."""
    if feature.utc:
        return Reader("_instant", None)
    if feature.type != "integer":
        return _READERS[feature.type]
    if feature.categorical:
        return Reader("_integer", "int", gives_nan=True)
    return Reader("_number", "float" if huge else "int", gives_nan=True)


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
