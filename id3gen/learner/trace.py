"""Shows the arithmetic behind each node, so that a hand calculation can be checked."""

from ..conditions import branch_regions
from ..tree import Tree
from .grow import Grown


def trace_text(tree: Tree, grown: Grown, origins: list[int]) -> str:
    return ""
