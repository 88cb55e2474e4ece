"""Gain ratio, the criterion of C4.5."""

import numpy as np

from id3gen import Splits
from id3gen.information import Floats, bits_saved, total_bits


def gain_ratio(splits: Splits) -> Floats:
    """Information gain over the entropy of the branch sizes."""
    split_bits = total_bits(splits.counts.sum(axis=2))
    ratios = np.zeros_like(split_bits)
    np.divide(bits_saved(splits.counts), split_bits, out=ratios, where=split_bits > 0)
    return ratios
