"""Squared error net of a test's complexity, the compact algorithm's criterion for regression."""

from id3gen import Splits
from id3gen.information import Floats

from .squared_error import squared_error


def net_squared_error(splits: Splits) -> Floats:
    """The fall in mean squared error, less the charge for the test."""
    rows: Floats = splits.counts.sum(axis=(1, 2))
    return squared_error(splits) - splits.charge / rows
