"""Ready checks for plugin authors. Call them from any test; they raise AssertionError."""

from .criteria import check_criterion
from .targets import check_dialect, check_target
from .trees import awkward_trees, random_tree

__all__ = ["awkward_trees", "check_criterion", "check_dialect", "check_target", "random_tree"]
