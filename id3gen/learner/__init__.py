"""From a table to a tree. The learner sees only counts, which `source.Source` supplies."""

from .heldout import HeldOut
from .job import Job, cross_validate, prepare

__all__ = ["HeldOut", "Job", "cross_validate", "prepare"]
