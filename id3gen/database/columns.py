"""Tells from an engine's name for a type which kind of feature a column holds."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from ..sql import Driver, Kind

_COMMON_KINDS: Mapping[str, Kind | None] = {
    "^enum": "text",
    r"interval|point|range|array|struct|map|tuple|\[\]|^time\b": None,
    "bool": "boolean",
    "int": "integer",
    "float|double|real|dec|numeric": "number",
    "timestamptz|with time zone": "instant",
    "timestamp|datetime": "timestamp",
    "date": "date",
    "char|text|string|clob|uuid": "text",
}


@dataclass(frozen=True)
class TableColumn:
    name: str
    #: As the engine writes it. Empty where it knows none, as for a SQLite expression.
    type: str
    #: None for a type that no feature can have, and for an empty one.
    kind: Kind | None


def table_column(driver: Driver, name: str, type_name: str) -> TableColumn:
    patterns = (*driver.kinds.items(), *_COMMON_KINDS.items())
    kinds = (kind for pattern, kind in patterns if re.search(pattern, type_name.lower()))
    return TableColumn(name, type_name, next(kinds, None))
