"""Squared error, the criterion for regression."""

import numpy as np

from id3gen import Splits
from id3gen.information import Floats


def squared_error(splits: Splits) -> Floats:
    """The fall in mean squared error, which is the variance of the branches' means."""
    assert splits.sums is not None
    sizes = splits.counts[:, :, 0]
    rows = sizes.sum(axis=1)
    means = splits.sums / np.where(sizes > 0, sizes, 1)
    offsets = means - (splits.sums.sum(axis=1) / rows)[:, None]
    fall: Floats = (sizes * offsets * offsets).sum(axis=1) / rows
    return fall
