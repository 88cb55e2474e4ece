"""Counts from a table in memory."""

from .growth import MemoryGrowth
from .source import MemorySource

__all__ = ["MemoryGrowth", "MemorySource"]
