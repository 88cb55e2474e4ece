"""`id3gen show`"""

from pathlib import Path

import click

from ..review import tree_text
from ..review.layout import json_text
from ..review.ruletable import rule_table, rules_frame, rules_text
from ..treefile import read_tree
from .console import deliver
from .options import FILE


@click.command("show")
@click.argument("tree_file", metavar="TREE", type=FILE)
@click.option("--rules", is_flag=True, help="Print a flat table with one rule a line.")
@click.option("--json", "as_json", is_flag=True, help="Print the rule table as JSON.")
@click.option("-o", "--out", type=FILE, help="Write the rule table as .csv, .xlsx or .parquet.")
def command(tree_file: Path, rules: bool, as_json: bool, out: Path | None) -> None:
    """Print a tree with each rule's support and confidence."""
    tree = read_tree(tree_file)
    if as_json:
        deliver(
            json_text({"target": tree.target, "rules": rule_table(tree)}), out, inputs=[tree_file]
        )
    elif out:
        from ..tables.writing import table_bytes

        deliver(table_bytes(rules_frame(tree).get_columns(), out), out, inputs=[tree_file])
    else:
        deliver(rules_text(tree) if rules else tree_text(tree))
