"""Reviewing a tree before it ships. Importing this package loads no NumPy or Polars."""

from .text import tree_text

__all__ = ["tree_text"]
