"""How SQL engines differ, and exact spellings of names, values and conditions for each."""

from ..markers import marked_values
from .counting import Counting, Pack, Scan, Workers
from .dialect import Dialect, Kind, Limits, Statement, kind_of
from .driver import Address, Driver, Hazard, Record, cursor_rows
from .spelling import (
    Operand,
    condition_sql,
    equality_key,
    holds,
    identifier,
    literal,
    missing_sql,
    order_key,
    qualified_name,
    row_list,
    split_name,
)
from .text import backslashed, concatenated, quoted
from .values import python_value, reader

__all__ = [
    "Address",
    "Counting",
    "Dialect",
    "Driver",
    "Hazard",
    "Kind",
    "Limits",
    "Operand",
    "Pack",
    "Record",
    "Scan",
    "Statement",
    "Workers",
    "backslashed",
    "concatenated",
    "condition_sql",
    "cursor_rows",
    "equality_key",
    "holds",
    "identifier",
    "kind_of",
    "literal",
    "marked_values",
    "missing_sql",
    "order_key",
    "python_value",
    "qualified_name",
    "quoted",
    "reader",
    "row_list",
    "split_name",
]
