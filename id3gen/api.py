"""`learn`: from whatever the user has to a model."""

from typing import Any

from .model import Model


def learn(data: object, target: str, *, trace: bool = False, **options: Any) -> Model:
    """Learn a tree that predicts the column `target`.

    `data` is a path, a pandas, Polars or Arrow table, or a list of dicts. The options are those
    of `id3gen learn` in snake case, such as `algorithm`, `criterion`, `max_depth`, `max_leaves`,
    `min_samples_leaf`, `prune`, `weight`, `class_weight`, `task` and `ignore`. docs/learning.md
    lists them all. `trace` prints each node's entropy and every feature's score.
    """
    from .learner import prepare

    return prepare(data, target, **options).learn(print if trace else None)
