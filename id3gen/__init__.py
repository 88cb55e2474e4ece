"""Learn a small decision tree and compile it to code that gives its answer on every row."""

from .api import learn
from .comparison import cross_validate
from .compiler import Compilation, Reply, Run, Target, Trial
from .conditions import Condition
from .criterion import Criterion, Splits
from .errors import Id3genError
from .hookspecs import hookimpl
from .measures import entropy, gain_ratio, information_gain
from .model import Model, UnseenValueWarning, from_dict, load
from .outline import Answer, Case, Decision, Rule, steps
from .review.boxes import Box
from .review.drawing import Drawing, draw
from .tree import Feature, Tree

__all__ = [
    "Answer",
    "Box",
    "Case",
    "Compilation",
    "Condition",
    "Criterion",
    "Decision",
    "Drawing",
    "Feature",
    "Id3genError",
    "Model",
    "Reply",
    "Rule",
    "Run",
    "Splits",
    "Target",
    "Tree",
    "Trial",
    "UnseenValueWarning",
    "cross_validate",
    "draw",
    "entropy",
    "from_dict",
    "gain_ratio",
    "hookimpl",
    "information_gain",
    "learn",
    "load",
    "steps",
]
