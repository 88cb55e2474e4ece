"""Hellinger distance, which for two classes does not depend on how rare either is."""

import numpy as np

from id3gen import Splits
from id3gen.information import Floats


def hellinger(splits: Splits) -> Floats:
    """Mean Hellinger distance between each class and the rest."""
    # The distance is between the ways that the two spread over the branches.
    own = splits.counts
    rest = own.sum(axis=2, keepdims=True) - own
    gaps = _root_shares(own) - _root_shares(rest)
    distances = np.sqrt((gaps * gaps).sum(axis=1))
    compared = own.any(axis=1) & rest.any(axis=1)
    mean: Floats = (distances * compared).sum(axis=1) / compared.sum(axis=1).clip(min=1)
    return mean


def _root_shares(counts: Floats) -> Floats:
    """The square root of each branch's share of each class."""
    totals = counts.sum(axis=1, keepdims=True)
    roots: Floats = np.sqrt(counts / np.where(totals > 0, totals, 1))
    return roots
