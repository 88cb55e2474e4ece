"""`id3gen diff`"""

from pathlib import Path
from typing import Any

import click

from ..review.difference import REGIONS_SHOWN, compare_trees
from ..review.layout import json_text
from ..treefile import read_tree
from .console import deliver, remark, working
from .options import FILE, given, reading_options


@click.command("diff")
@click.argument("old", type=FILE)
@click.argument("new", type=FILE)
@click.option("--data", type=FILE, help="Count the rows of this table whose answer changes.")
@click.option("--tolerance", type=float, help="In regression, the largest change to overlook.")
@click.option("--all", "every", is_flag=True, help=f"List more than {REGIONS_SHOWN} regions.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@reading_options
def command(old: Path, new: Path, every: bool, as_json: bool, **options: Any) -> None:
    """List where two trees answer differently. The exit status is 1 if they do anywhere."""
    with working("Comparing"):
        difference = compare_trees(read_tree(old), read_tree(new), **given(options))
    for text in difference.remarks:
        remark(text)
    deliver(json_text(difference) if as_json else difference.text(None if every else REGIONS_SHOWN))
    if not difference.same:
        raise SystemExit(1)
