"""Counts from a table in memory."""

from .source import MemorySource

__all__ = ["MemorySource"]
