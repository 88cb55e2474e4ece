"""Reads a column so that Python sees the values that the engine compares."""

from datetime import UTC, date, datetime, timedelta
from typing import Any

from .dialect import Dialect, Kind

_EPOCH = datetime(1970, 1, 1)


def reader(dialect: Dialect, column: str, kind: Kind) -> str:
    """Give what to select for a column. Drivers would round a float32, or keep CHAR's padding."""
    readers = {"number": dialect.as_double, **(dialect.driver.readers if dialect.driver else {})}
    return readers.get(kind, "{0}").format(column)


def python_value(value: Any, kind: Kind) -> object:
    """Turn what `reader` selected into the kind's Python type. Instants become naive UTC."""
    if value is None or value != value:
        return None
    match kind:
        case "number":
            return float(value)
        case "integer":
            return int(value) if value % 1 == 0 else float(value)
        case "boolean":
            return bool(value) if value in (0, 1) else value
        case "text":
            return str(value)
        case "date":
            return date.fromisoformat(str(value)[:10])
    if isinstance(value, int):
        return _EPOCH + timedelta(microseconds=value)
    moment = datetime.fromisoformat(str(value))
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
