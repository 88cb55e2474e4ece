"""Names, values and conditions, written so that an engine reads them as the tree means them."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from ..conditions import Condition
from ..errors import Id3genError
from ..tree import Feature
from .dialect import Dialect, Kind, kind_of
from .keywords import KEYWORDS

_MOMENTS: Mapping[Kind, str] = {
    "date": "DATE '{0}'",
    "timestamp": "TIMESTAMP '{0}'",
    "instant": "TIMESTAMPTZ '{0}+00'",
}
_NUMERIC = ("number", "integer")
# From here on, an integer and the double that it rounds to can lie on either side of a threshold.
_EXACT_INTEGERS = 2**53
_NAME_PART = re.compile(r'"(?:[^"]|"")+"|`(?:[^`]|``)+`|[^."`][^.]*')


@dataclass(frozen=True)
class Operand:
    """The SQL that stands for a feature."""

    sql: str
    #: Whether it already is an equality key, or needs none.
    keyed: bool = False


def identifier(dialect: Dialect, name: str) -> str:
    """Write a name, in quotes unless it is plain."""
    refused = {r"\A\Z": "is empty", "\0": "holds a NUL", **dialect.refused_names}
    for pattern, fault in refused.items():
        if re.search(pattern, name):
            raise Id3genError(
                f"{dialect.description} cannot take the name {name!r}, which {fault}. Rename it."
            )
    if re.fullmatch(dialect.bare_names, name) and name.upper() not in KEYWORDS:
        return name
    return dialect.quote_name(name)


def split_name(name: str) -> list[str]:
    """Divide `schema.table` at its dots. A part in double quotes or backticks can hold one."""
    parts = _NAME_PART.findall(name)
    if not parts or ".".join(parts) != name:
        raise Id3genError(
            f'Cannot read {name!r} as a name. Write table, schema.table or schema."dotted.table".'
        )
    return [p[1:-1].replace(p[0] * 2, p[0]) if p[0] in '"`' else p for p in parts]


def qualified_name(dialect: Dialect, name: str) -> str:
    """Write a user's `table` or `schema.table`."""
    return ".".join(identifier(dialect, part) for part in split_name(name))


def holds(dialect: Dialect, value: Any, kind: Kind) -> bool:
    """Say whether a column of the engine can hold a value."""
    if isinstance(value, float) and not math.isfinite(value):
        return dialect.nan != "absent" if math.isnan(value) else dialect.non_finite is not None
    return value is None or dialect.holds(_parsed(value, kind))


def literal(dialect: Dialect, value: Any, kind: Kind) -> str:
    """Write a value. Dates and timestamps can be objects or ISO 8601 text."""
    if value is None:
        return "NULL"
    if not holds(dialect, value, kind):
        raise Id3genError(
            f"{dialect.description} cannot hold the value {value!r}."
            " Clean it out of the data and learn again."
        )
    match kind, _parsed(value, kind):
        case "text", text:
            return dialect.text(text)
        case "boolean", truth:
            return dialect.booleans[bool(truth)]
        case "integer", int(whole):
            return dialect.integer(whole)
        case "number" | "integer", number:
            if dialect.non_finite and not math.isfinite(number):
                return dialect.non_finite(repr(float(number)))
            return dialect.double(float(number))
        case _, moment:
            full = moment.isoformat(" ", "microseconds") if kind != "date" else moment
            return dialect.moments.get(kind, _MOMENTS[kind]).format(moment, full=full)


def row_list(
    dialect: Dialect,
    rows: Iterable[str],
    kinds: Mapping[str, Kind],
    alias: str,
    between: str = ", ",
) -> str:
    """Write a table of constants for FROM or JOIN, from rows that `Dialect.row` has wrapped."""
    names = [identifier(dialect, name) for name in kinds]
    types = map(dialect.type_name, kinds.values())
    return dialect.row_list.format(
        rows=between.join(rows),
        alias=alias,
        names=", ".join(names),
        typed=", ".join(map(" ".join, zip(names, types, strict=True))),
    )


def equality_key(dialect: Dialect, column: str, kind: Kind) -> str:
    """Give what to compare or group by, so that only equal values are equal."""
    return dialect.equality_keys.get(kind, "{0}").format(column)


def order_key(dialect: Dialect, column: str, kind: Kind) -> str:
    """Give what to compare with a threshold."""
    return dialect.order_keys.get(kind, "{0}").format(column)


def missing_sql(dialect: Dialect, column: str, feature: Feature) -> str:
    """Write the test for NULL and NaN. It is never NULL itself."""
    if _may_be_nan(dialect, feature):
        return f"({column} IS NULL OR {dialect.is_nan.format(column)})"
    return f"{column} IS NULL"


def condition_sql(
    dialect: Dialect, condition: Condition, operand: Operand, *, may_be_missing: bool = True
) -> str:
    """Write a condition for WHEN or WHERE, ready to be joined by AND.

    It is true for exactly the rows that satisfy it, and false or NULL for the others. Pass
    `may_be_missing=False` where missing values cannot come, to drop the guards against them.
    """
    feature, column = condition.feature, operand.sql
    if condition.op == "is missing":
        return missing_sql(dialect, column, feature)
    if condition.op == "is present":
        test = f"{column} IS NOT NULL"
    elif isinstance(condition.value, tuple):
        test = _membership(dialect, condition, condition.value, operand)
    else:
        test = _comparison(dialect, condition, column)
    if not may_be_missing:
        return test
    nan_passes = condition.op in ("not in", "is present") or (
        condition.op == ">" and dialect.nan == "largest"
    )
    wrong_on_nan = _may_be_nan(dialect, feature) and nan_passes != condition.missing
    if condition.missing:
        nan = f" OR {dialect.is_nan.format(column)}" if wrong_on_nan else ""
        return f"({test} OR {column} IS NULL{nan})"
    return f"{test} AND {dialect.is_not_nan.format(column)}" if wrong_on_nan else test


def _may_be_nan(dialect: Dialect, feature: Feature) -> bool:
    # Integers count too: a frame's integer column with gaps reaches a database as doubles.
    return feature.type in _NUMERIC and dialect.nan != "absent"


def _comparison(dialect: Dialect, condition: Condition, column: str) -> str:
    kind, threshold = kind_of(condition.feature), condition.value
    if isinstance(threshold, int | float) and abs(threshold) >= _EXACT_INTEGERS:
        key, kind = dialect.as_double.format(column), "number"
    else:
        key = order_key(dialect, column, kind)
    return f"{key} {condition.op} {literal(dialect, threshold, kind)}"


def _membership(
    dialect: Dialect, condition: Condition, values: tuple[Any, ...], operand: Operand
) -> str:
    kind, inside = kind_of(condition.feature), condition.op == "in"
    collation = dialect.text_collation if kind == "text" and not operand.keyed else ""
    key = operand.sql if operand.keyed or collation else equality_key(dialect, operand.sql, kind)
    # A value that no column can hold matches no row.
    values = tuple(value for value in values if holds(dialect, value, kind))
    if kind == "text":
        values = tuple(value + dialect.text_terminator for value in values)
    texts = [literal(dialect, value, kind) for value in values]
    if not texts:
        return "1 = 0" if inside else f"{operand.sql} IS NOT NULL"
    if len(texts) == 1:
        return f"{key} {'=' if inside else '<>'} {texts[0]}{collation}"
    most = dialect.limits.in_list or len(texts)
    lists = (", ".join(texts[at : at + most]) for at in range(0, len(texts), most))
    tests = [f"{key} {condition.op.upper()} ({each}{collation})" for each in lists]
    return f"({' OR '.join(tests)})" if inside and tests[1:] else " AND ".join(tests)


def _parsed(value: Any, kind: Kind) -> Any:
    if isinstance(value, str) and kind in _MOMENTS:
        return date.fromisoformat(value) if kind == "date" else datetime.fromisoformat(value)
    return value
