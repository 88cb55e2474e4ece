"""`id3gen explain`"""

import csv
from dataclasses import replace
from io import StringIO
from pathlib import Path
from typing import Any

import click

from ..errors import Id3genError, listed, unknown_name
from ..review.explanation import as_columns, explain_rows
from ..review.layout import json_text
from ..tree import Tree
from ..treefile import read_tree
from .console import deliver, remark, working
from .options import FILE, given, reading_options

_ONE_ROW = {"separator": ",", "encoding": "utf-8", "header_row": 1, "keep_rows": True}


@click.command("explain")
@click.argument("tree_file", metavar="TREE", type=FILE)
@click.argument("data", required=False, type=click.Path(allow_dash=True, dir_okay=False))
@click.option(
    "--row", "rows", type=int, multiple=True, help="Only this row, numbered as in messages."
)
@click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="COLUMN=VALUE",
    help="One row's value, in place of DATA. COLUMN= is a missing value.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option("-o", "--out", type=FILE, help="Write a table of them: .csv, .xlsx or .parquet.")
@reading_options
def command(
    tree_file: Path,
    data: str | None,
    rows: tuple[int, ...],
    settings: tuple[str, ...],
    as_json: bool,
    out: Path | None,
    **reading: Any,
) -> None:
    """Say in plain words which rule decides each row, and why."""
    from ..tables import read_table
    from ..tables.writing import table_bytes

    if (data is None) == (not settings):
        raise Id3genError("Name either a table or one row's values, as in --set Age=30.")
    tree = read_tree(tree_file)
    with working("Explaining"):
        if data is None:
            table = read_table(_as_csv(tree, settings), **given(reading) | _ONE_ROW)
            table = replace(table, row_numbers=None)
        else:
            table = read_table(data, **given(reading))
        explanations = list(explain_rows(tree, table, rows))
    for text in table.remarks:
        remark(text)
    if as_json:
        deliver(json_text(explanations), out, inputs=[tree_file, data])
    elif out:
        deliver(table_bytes(as_columns(explanations), out), out, inputs=[tree_file, data])
    else:
        deliver("\n".join(each.text() for each in explanations))


def _as_csv(tree: Tree, settings: tuple[str, ...]) -> StringIO:
    """Write typed-in values as a file, so that they are read just as a file's would be."""
    names = [feature.name for feature in tree.features]
    values = {}
    for setting in settings:
        # A name may itself hold an equals sign.
        name = max(
            (each for each in names if setting.startswith(f"{each}=")), key=len, default=None
        )
        if "=" not in setting:
            raise Id3genError(f"--set takes COLUMN=VALUE, not {setting!r}.")
        if name is None:
            raise unknown_name("column", setting.partition("=")[0], names)
        values[name] = setting[len(name) + 1 :]
    if absent := [each.name for each in tree.tested_features() if each.name not in values]:
        raise Id3genError(
            f"The tree also needs {listed(absent)}. Set each; COLUMN= is a missing value."
        )
    # A last cell that is never empty keeps a row of gaps from being a blank line.
    filler = max(names, key=len) + "_"
    text = StringIO()
    csv.writer(text).writerows([[*values, filler], [*values.values(), 0]])
    return StringIO(text.getvalue())
