"""From a tree to text. Nothing here knows of learning, or loads NumPy."""

from ..tree_edits import with_names
from .filters import comment, identifier, identifiers, literal, to_json
from .render import compile_tree
from .target import CannotRun, Compilation, Reply, Row, Run, Target, Trial
from .walk import Line, walk

__all__ = [
    "CannotRun",
    "Compilation",
    "Line",
    "Reply",
    "Row",
    "Run",
    "Target",
    "Trial",
    "comment",
    "compile_tree",
    "identifier",
    "identifiers",
    "literal",
    "to_json",
    "walk",
    "with_names",
]
