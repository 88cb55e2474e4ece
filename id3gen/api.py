"""`learn`: from whatever the user has to a model."""

from typing import Any

from .errors import Id3genError
from .model import Model


def learn(
    data: object = None, target: str | None = None, *, trace: bool = False, **options: Any
) -> Model:
    """Learn a tree that predicts the column `target`.

    `data` is a path, a pandas, Polars or Arrow table, or a list of dicts. The options are those
    of `id3gen learn` in snake case, such as `algorithm`, `criterion`, `max_depth`, `max_leaves`,
    `min_samples_leaf`, `prune`, `weight`, `class_weight`, `task` and `ignore`. docs/learning.md
    lists them all. `trace` prints each node's entropy and every feature's score.

    `data` can also be a DuckDB relation, a Spark DataFrame, or an open connection with `table=`
    or `query=`. `db=` gives a database's URL in its place. See docs/databases.md.
    """
    from .job import prepare

    if target is None:
        raise Id3genError("Name the column to predict with target=.")
    with prepare(data, target, **options) as job:
        return job.learn(print if trace else None)
