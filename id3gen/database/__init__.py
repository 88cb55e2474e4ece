"""Read-only connections to the engines that dialects know how to reach."""

from .columns import TableColumn
from .connection import Connection, DriverMissing, QueryError, connect

__all__ = ["Connection", "DriverMissing", "QueryError", "TableColumn", "connect"]
