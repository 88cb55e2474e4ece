"""Entropy arithmetic over arrays of counts, shared by the learner and the criteria."""

import numpy as np
from numpy.typing import NDArray

__all__ = ["Floats", "bits_saved", "n_log_n", "total_bits"]

Floats = NDArray[np.float64]
_TINY = np.finfo(np.float64).tiny


def n_log_n(counts: Floats) -> Floats:
    """Give `n * log2(n)` for each count, and 0 for 0."""
    # Too small to change any count but 0, and faster than taking the larger of the two.
    result: Floats = counts + _TINY
    np.log2(result, out=result)
    result *= counts
    return result


def total_bits(counts: Floats) -> Floats:
    """Give the entropy of the last axis times its total: the bits needed to label those rows."""
    bits: Floats = n_log_n(counts.sum(axis=-1, keepdims=True))[..., 0]
    bits -= n_log_n(counts).sum(axis=-1)
    return bits


def bits_saved(counts: Floats) -> Floats:
    """Give the information gain times the node's rows, for counts by (..., branch, class)."""
    saved: Floats = total_bits(counts.sum(axis=-2)) - total_bits(counts).sum(axis=-1)
    return saved
