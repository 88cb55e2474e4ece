"""Entropy, information gain and gain ratio of plain sequences, for checking a hand calculation."""

from collections import Counter
from collections.abc import Hashable, Iterable
from math import fsum, log2

from .errors import Id3genError, counted


def entropy(labels: Iterable[Hashable]) -> float:
    """Give the entropy of the labels in bits. Missing labels count as one more label."""
    counts = Counter(map(_key, labels)).values()
    total = sum(counts)
    return 0.0 - fsum(count / total * log2(count / total) for count in counts)


def information_gain(values: Iterable[Hashable], labels: Iterable[Hashable]) -> float:
    """Give the fall in the labels' entropy from one branch for each of a feature's values."""
    values, labels = list(values), list(labels)
    if len(values) != len(labels):
        raise Id3genError(
            f"Got {counted(len(values), 'value')} and {counted(len(labels), 'label')}. "
            "Give as many of each."
        )
    branches: dict[Hashable, list[Hashable]] = {}
    for value, label in zip(values, labels, strict=True):
        branches.setdefault(_key(value), []).append(label)
    left = fsum(len(branch) / len(labels) * entropy(branch) for branch in branches.values())
    return max(entropy(labels) - left, 0.0)


def gain_ratio(values: Iterable[Hashable], labels: Iterable[Hashable]) -> float:
    """Give the information gain over the entropy of the feature's own values."""
    values = list(values)
    gain = information_gain(values, labels)
    return gain / entropy(values) if gain else 0.0


def _key(value: Hashable) -> Hashable:
    """Make every spelling of a missing value one key. NaN is the one value unequal to itself."""
    return None if str(value != value) != "False" else value
