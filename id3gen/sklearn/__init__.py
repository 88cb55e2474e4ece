"""id3gen's learner as scikit-learn estimators, and scikit-learn's trees as id3gen models."""

from importlib.util import find_spec

if find_spec("sklearn") is None:
    raise ImportError("id3gen.sklearn needs scikit-learn. Install id3gen[sklearn].")

from .estimators import TreeClassifier, TreeRegressor
from .importing import from_sklearn

__all__ = ["TreeClassifier", "TreeRegressor", "from_sklearn"]
