"""Information gain net of a test's complexity, the criterion of the compact algorithm."""

from id3gen import Splits
from id3gen.information import Floats, bits_saved


def net_gain(splits: Splits) -> Floats:
    """Information gain less the bits that it takes to state the test."""
    rows: Floats = splits.counts.sum(axis=(1, 2))
    return (bits_saved(splits.counts) - splits.charge) / rows
