"""The tree's own answers, found by the same reader and router as `predict`."""

from collections.abc import Sequence

from ..compiler import Reply, Row
from ..tree import Tree

#: A row's leaf, and whether it holds a category that training never saw.
Route = tuple[int, bool]


def leaf_replies(tree: Tree) -> dict[int, Reply]:
    """Give the right reply at each leaf, by its position."""
    return {
        position: Reply(tree.nodes[position].prediction, tree.nodes[position].shares or None, rule)
        for position, rule in tree.rule_numbers().items()
    }


def routes_of(tree: Tree, rows: Sequence[Row]) -> list[Route]:
    return list(zip(*route(tree, rows), strict=True)) if rows else []


def route(tree: Tree, rows: Sequence[Row]) -> tuple[list[int], list[bool]]:
    """Give each row's leaf, and whether the row holds a category that training never saw."""
    import numpy as np
    import polars as pl

    from ..routing import leaf_positions
    from ..tables import scoring_table

    features = tree.tested_features()
    if not features:
        return [0] * len(rows), [False] * len(rows)
    types = {
        "number": pl.Float64(),
        "integer": pl.Int128(),
        "text": pl.String(),
        "boolean": pl.Boolean(),
        "date": pl.Date(),
        "timestamp": pl.Datetime("us"),
    }
    series = {}
    for feature in features:
        values = [row[feature.name] for row in rows]
        # A column of integers in training can hold fractions in the rows that are scored.
        widened = feature.type == "integer" and float in set(map(type, values))
        column = pl.Series(values, dtype=types["number" if widened else feature.type])
        series[feature.name] = column.dt.replace_time_zone("UTC") if feature.utc else column
    columns = scoring_table(pl.DataFrame(series), features).columns
    unseen = np.zeros(len(rows), bool)
    for each in columns.values():
        if each.feature.categorical:
            unseen |= each.values > len(each.feature.categories)
    return leaf_positions(tree, columns, len(rows)).tolist(), unseen.tolist()
