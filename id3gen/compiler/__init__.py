"""From a tree to text. Nothing here knows of learning, or loads NumPy."""

from .render import compile_tree
from .target import Compilation, Reply, Run, Target, Trial

__all__ = ["Compilation", "Reply", "Run", "Target", "Trial", "compile_tree"]
