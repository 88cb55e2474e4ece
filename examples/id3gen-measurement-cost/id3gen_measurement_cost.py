"""Prefer features that are cheap to measure, unless a dear one tells much more."""

from __future__ import annotations

from math import inf
from typing import TYPE_CHECKING

import id3gen

# Every id3gen command imports this module, so NumPy waits until a split is scored.
if TYPE_CHECKING:
    from id3gen.information import Floats


def gain_per_cost(
    splits: id3gen.Splits, /, cost_power: float = 1, cost_limit: float = inf, **costs: float
) -> Floats:
    """Information gain over the cost of measuring the feature."""
    import numpy as np

    from id3gen.information import bits_saved

    for name, cost in costs.items():
        if name not in splits.feature_names:
            known = ", ".join(splits.feature_names)
            raise id3gen.Id3genError(f"No feature named {name!r}. Choose from: {known}.")
        if isinstance(cost, str) or cost <= 0:
            raise id3gen.Id3genError(f"{name!r} cannot cost {cost!r}. Give a number above 0.")
    by_feature = np.array([costs.get(name, 1) for name in splits.feature_names], dtype=float)
    prices = by_feature[splits.feature_index]
    # Net of the charge, or a cheap feature that only fits noise would beat a dear, useful one.
    gains = (bits_saved(splits.counts) - splits.charge) / splits.counts.sum(axis=(1, 2))
    return np.where(prices <= cost_limit, gains / prices**cost_power, -inf)


@id3gen.hookimpl
def id3gen_criteria() -> list[id3gen.Criterion]:
    return [id3gen.Criterion("gain_per_cost", gain_per_cost)]
