"""Information gain, the criterion of ID3."""

from id3gen import Splits
from id3gen.information import Floats, bits_saved


def information_gain(splits: Splits) -> Floats:
    """The fall in entropy, in bits."""
    rows: Floats = splits.counts.sum(axis=(1, 2))
    return bits_saved(splits.counts) / rows
