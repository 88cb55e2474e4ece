"""From a tree to text. Nothing here knows of learning, or loads NumPy."""

from .render import compile_tree
from .target import CannotRun, Compilation, Reply, Row, Run, Target, Trial

__all__ = ["CannotRun", "Compilation", "Reply", "Row", "Run", "Target", "Trial", "compile_tree"]
