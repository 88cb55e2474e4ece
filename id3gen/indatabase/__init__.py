"""Learns and evaluates where the rows live. docs/databases.md describes it.

Importing this package loads neither NumPy nor a driver.
"""

from .opening import DATABASE_OPTIONS, PLACES, open_rows, open_table, tally_table

__all__ = ["DATABASE_OPTIONS", "PLACES", "open_rows", "open_table", "tally_table"]
