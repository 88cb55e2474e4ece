"""`id3gen predict`: the input rows, each with the tree's answer."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..files import check_outputs
from ..outline import chosen_outputs
from ..tree import Tree
from ..treefile import read_tree
from .console import deliver, remark, working
from .options import FILE, given, reading_options, unseen_option

if TYPE_CHECKING:
    import polars as pl


@click.command("predict")
@click.argument("tree_file", metavar="TREE", type=FILE)
@click.argument("data", type=click.Path(allow_dash=True, readable=False))
@click.option(
    "-o",
    "--out",
    type=FILE,
    help="Write to this file: CSV, or by its ending .tsv, .xlsx, .parquet, .json or .jsonl.",
)
@click.option(
    "--output",
    default="label",
    show_default=True,
    help="The columns to add, with commas between: label, probability, rule.",
)
@unseen_option
@reading_options
def command(
    tree_file: Path, data: str, out: Path | None, output: str, unseen: str | None, **reading: Any
) -> None:
    """Print every row of DATA with a `prediction` column. DATA may be - for standard input."""
    from ..routing import leaf_positions
    from ..tables import read_table, scoring_table
    from ..tables.writing import table_bytes

    tree = read_tree(tree_file)
    answers = _answers_by_node(tree, output)
    check_outputs([out] if out else [], inputs=[tree_file, data])
    with working("Predicting"):
        table = read_table(data, **given(reading))
        scored = scoring_table(
            table, tree.tested_features(), tree.missing_markers, unseen=unseen or "allow"
        )
        leaves = leaf_positions(tree, scored.columns, scored.n_rows)
        columns, renamed = _making_room(table.written(), [each.name for each in answers])
        result = table_bytes([*columns, *(each.gather(leaves) for each in answers)], out)
    for text in (*scored.remarks, *renamed):
        remark(text)
    deliver(result, out, inputs=[tree_file, data])


def _answers_by_node(tree: Tree, output: str) -> list[pl.Series]:
    import polars as pl

    wanted = chosen_outputs(tree, output)
    columns = []
    if "label" in wanted:
        labels = [node.prediction for node in tree.nodes]
        columns.append(pl.Series("prediction", labels, None if tree.classes else pl.Float64))
    if "probability" in wanted:
        by_class = zip(tree.classes, *(node.shares for node in tree.nodes), strict=True)
        columns += [pl.Series(f"probability_{label}", shares) for label, *shares in by_class]
    if "rule" in wanted:
        numbers = tree.rule_numbers()
        columns.append(pl.Series("rule", [numbers.get(at, 0) for at in range(len(tree.nodes))]))
    return columns


def _making_room(columns: list[pl.Series], added: list[str]) -> tuple[list[pl.Series], list[str]]:
    """Rename the input columns whose names the answers need."""
    taken = {*added, *(column.name for column in columns)}
    kept, remarks = [], []
    for column in columns:
        name = column.name
        if name in added:
            while name in taken:
                name = f"input_{name}"
            remarks.append(f"The input's column {column.name!r} is written as {name!r}.")
        kept.append(column.alias(name))
    return kept, remarks
