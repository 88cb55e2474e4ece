"""Fewest errors, which suits a tree that has very few leaves to spend."""

from id3gen import Splits
from id3gen.information import Floats

from .net_gain import net_gain


def fewest_errors(splits: Splits) -> Floats:
    """The fall in the error rate, with net gain to settle the many ties."""
    counts = splits.counts
    rows = counts.sum(axis=(1, 2))
    saved = counts.max(axis=2).sum(axis=1) - counts.sum(axis=1).max(axis=1)
    fall: Floats = saved / rows + net_gain(splits) / 1000
    return fall
