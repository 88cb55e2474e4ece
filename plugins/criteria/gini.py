"""The Gini criterion of CART."""

import numpy as np

from id3gen import Splits
from id3gen.information import Floats


def gini(splits: Splits) -> Floats:
    """The fall in Gini impurity."""
    node = splits.counts.sum(axis=1)
    fall: Floats = (_matches(splits.counts).sum(axis=1) - _matches(node)) / node.sum(axis=1)
    return fall


def _matches(counts: Floats) -> Floats:
    """How many rows a label drawn at random from the same rows gets right."""
    rows = counts.sum(axis=-1)
    matches: Floats = (counts * counts).sum(axis=-1) / np.where(rows > 0, rows, 1)
    return matches
