"""From a table to a tree. The learner sees only counts, which `source.Source` supplies."""

from .heldout import HeldOut

__all__ = ["HeldOut"]
