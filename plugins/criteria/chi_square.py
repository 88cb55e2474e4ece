"""Pearson's chi-square, the measure behind CHAID."""

import numpy as np

from id3gen import Splits
from id3gen.information import Floats


def chi_square(splits: Splits) -> Floats:
    """Pearson's chi-square of branch against class, over the node's rows."""
    sizes = splits.counts.sum(axis=2, keepdims=True)
    totals = splits.counts.sum(axis=1, keepdims=True)
    rows = totals.sum(axis=2, keepdims=True)
    expected = sizes * (totals / rows)
    excess = splits.counts - expected
    # An empty branch or an absent class expects nothing and holds nothing, so it adds 0 / 1.
    terms = excess * excess / np.where(expected > 0, expected, 1)
    per_row: Floats = terms.sum(axis=(1, 2)) / rows[:, 0, 0]
    return per_row
