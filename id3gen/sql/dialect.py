"""The record in which a dialect states how its engine differs from the defaults."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from ..tree import Feature
from .counting import Counting
from .driver import Driver, Kind
from .text import quoted

__all__ = ["Dialect", "Kind", "Limits", "Statement", "kind_of"]

_TYPES: Mapping[Kind, str] = {
    "number": "DOUBLE",
    "integer": "BIGINT",
    "text": "TEXT",
    "boolean": "BOOLEAN",
    "date": "DATE",
    "timestamp": "TIMESTAMP",
    "instant": "TIMESTAMPTZ",
}


def kind_of(feature: Feature) -> Kind:
    return "instant" if feature.utc and feature.type == "timestamp" else feature.type


def _with_exponent(value: float) -> str:
    """Most engines read a number without an exponent as a DECIMAL."""
    text = repr(value).removesuffix(".0")
    return text if "e" in text else text + "e0"


@dataclass(frozen=True)
class Statement:
    """The words before and after the rules in a CREATE or ALTER statement.

    `opening` can use {name}, {type}, and {table} for a column or {parameters} for a function.
    """

    opening: str
    closing: str = ""


@dataclass(frozen=True)
class Limits:
    """What the engine takes with default settings. None is a limit that no tree has met."""

    #: Levels of CASE. Deeper trees are reshaped to fit, never refused.
    nesting: int = 24
    #: WHEN arms in one CASE.
    arms: int | None = None
    #: Values in one IN list. Longer lists are divided, never refused.
    in_list: int | None = None
    #: Bytes in a statement, and in the forms that have a lower limit.
    size: int | None = None
    size_by_form: Mapping[str, int] = field(default_factory=dict)
    #: Parameters of a function.
    parameters: int | None = None


@dataclass(frozen=True)
class Dialect:
    """A SQL engine. In every pattern, `{0}` stands for a column or a value."""

    name: str
    #: The engine's own name, such as "PostgreSQL".
    description: str

    # Names
    quote_name: Callable[[str], str] = lambda name: quoted(name, '"')
    #: A regular expression for the names that mean the same without quotes, keywords apart.
    bare_names: str = r"[A-Za-z][A-Za-z0-9_]*"
    #: Two names with the same key are one column to the engine. The default ignores ASCII case.
    name_key: Callable[[str], object] = lambda name: name.encode().lower()
    #: The case to which names without quotes are folded, where a quoted name then misses them.
    unquoted_case: Literal["lower", "upper"] | None = None
    #: Names that the engine cannot take: a regular expression to search for, and what it means.
    refused_names: Mapping[str, str] = field(default_factory=dict)

    # Values
    text: Callable[[str], str] = quoted
    #: The quotes inside which a backslash escapes the next character.
    backslash_in: str = ""
    integer: Callable[[int], str] = str
    #: Writes a finite number so that the engine reads exactly that double.
    double: Callable[[float], str] = _with_exponent
    #: Writes "inf", "-inf" or "nan". None where the engine has no such numbers.
    non_finite: Callable[[str], str] | None = None
    booleans: tuple[str, str] = ("FALSE", "TRUE")
    #: Literals by kind. `{0}` is ISO 8601 with a space, and `{full}` always has microseconds.
    moments: Mapping[Kind, str] = field(default_factory=dict)
    #: Says whether a column can hold a text, finite number, date or naive datetime.
    holds: Callable[[Any], bool] = lambda value: True
    #: The type names that differ from DOUBLE, BIGINT, TEXT, BOOLEAN, DATE and TIMESTAMP[TZ].
    types: Mapping[Kind, str] = field(default_factory=dict)

    # Comparisons
    #: What to compare in place of a column, so that `=` and IN are exact whatever its collation.
    equality_keys: Mapping[Kind, str] = field(default_factory=dict)
    #: The same for `<=` and `>`.
    order_keys: Mapping[Kind, str] = field(default_factory=dict)
    #: Follows the last text in a comparison, where that serves in place of the column's key.
    text_collation: str = ""
    #: Follows every text in a comparison, where the engine would ignore trailing spaces.
    text_terminator: str = ""
    #: Whether NaN cannot be stored, is above every number, or fails both `<=` and `>`.
    nan: Literal["absent", "largest", "unordered"] = "absent"
    is_nan: str = "isnan({0})"
    is_not_nan: str = "NOT isnan({0})"
    as_double: str = "CAST({0} AS DOUBLE)"

    # Statements. None is a form that the engine lacks.
    view: Statement | None = Statement("CREATE OR REPLACE VIEW {name} AS")
    function: Statement | None = None
    column: Statement | None = None
    parameter: str = "{name} {type}"
    #: Starts the name of every parameter, as "@" does in SQL Server.
    parameter_prefix: str = ""
    #: Whether `types["text"]` fixes a parameter's collation, so that the body needs no keys.
    exact_parameters: bool = False
    #: Joins a one-row subquery to each row at no cost, so that a query states each key once.
    lateral: str | None = None
    #: A table of constants, from {rows}, {alias}, and {names} or {typed} names.
    row_list: str = "(VALUES {rows}) AS {alias} ({names})"
    row: str = "({0})"

    #: By kind, a sentence for the header about what SQL cannot ensure for such a column.
    cautions: Mapping[Kind, str] = field(default_factory=dict)
    limits: Limits = field(default_factory=Limits)
    #: How to reach the engine. Without one, `verify` can only print a self-checking query.
    driver: Driver | None = None
    #: How the engine counts rows. Without it, id3gen cannot learn or evaluate there.
    counting: Counting | None = None

    def type_name(self, kind: Kind) -> str:
        return self.types.get(kind, _TYPES[kind])
