"""`id3gen report`"""

from pathlib import Path
from typing import Any

import click

from ..errors import Id3genError
from ..review.layout import json_text
from ..treefile import read_tree
from .console import deliver, remark, working
from .options import FILE, given, name_option, plugin_option, reading_options


@click.command("report")
@click.argument("tree_file", metavar="TREE", type=FILE)
@click.option("--data", type=FILE, help="Evaluate the tree on this table.")
@click.option("--target", help="The table's column of right answers, if it was renamed.")
@click.option("--title", help="The page's heading.")
@name_option("--dialect", "dialect", help="The dialect of the SQL on the page.")
@click.option("-o", "--out", type=FILE, help="Write to this file instead of standard output.")
@click.option("--json", "as_json", is_flag=True, help="Give what the page states as JSON.")
@plugin_option
@reading_options
def command(tree_file: Path, out: Path | None, as_json: bool, **options: Any) -> None:
    """Write one self-contained HTML page about a tree, to send to whoever approves it."""
    from ..review.report import report_contents, report_html

    if out and not as_json and out.suffix.lower() not in ("", ".html", ".htm"):
        raise Id3genError(
            f"The report is a web page, so end {out} in .html. "
            "A browser can print it to PDF, and --json gives it as data."
        )
    tree = read_tree(tree_file)
    with working("Writing the report"):
        contents = report_contents(tree, **given(options))
        page = json_text(contents) if as_json else report_html(tree, contents)
    for text in contents.evaluation.remarks if contents.evaluation else ():
        remark(text)
    deliver(page, out, inputs=[tree_file, options["data"], *options["plugins"]])
    if out:
        remark(f"Wrote {out}.")
