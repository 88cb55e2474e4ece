"""`id3gen verify`."""

from pathlib import Path
from typing import Any

import click

from ..errors import Id3genError
from ..treefile import read_tree
from .console import deliver, working
from .options import FILE, given, name_option, plugin_option, reading_options


@click.command("verify")
@click.argument("tree_file", metavar="TREE.json", type=FILE)
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=FILE)
@click.option("--data", metavar="DATA", help="A table whose rows are run as well.")
@click.option("--db", metavar="URL", help="Run SQL on this database. Nothing is written to it.")
@click.option("--table", metavar="NAME", help="With --db, check this table's columns and rows.")
@name_option("--dialect", "dialect", help="The dialect of SQL files that do not state it.")
@name_option(
    "--to", "target", metavar="TARGET", help="The files' language, if not their extension's."
)
@click.option(
    "--emit-sql",
    is_flag=True,
    help="Run nothing, and print one query that returns the rows that disagree.",
)
@plugin_option
@reading_options
def command(tree_file: Path, files: tuple[Path, ...], emit_sql: bool, **options: Any) -> None:
    """Run generated files as they are on disk, and compare their answers with the tree's.

    The exit status is 0 if all agree, 1 if any does not, and 2 if one could not be run.
    """
    from ..verification import self_check, verify

    tree = read_tree(tree_file)
    # So that `verify out/tree.json out/*` works.
    files = tuple(file for file in files if file != tree_file)
    if emit_sql:
        if len(files) != 1:
            raise Id3genError("--emit-sql writes one query. Give it one SQL file.")
        deliver(self_check(tree, files[0], **given(options)))
        return
    with working("Verifying"):
        verdicts = verify(tree, files, **given(options))
    deliver("".join(f"{verdict.report()}\n" for verdict in verdicts))
    if not all(verdict.passed for verdict in verdicts):
        raise click.exceptions.Exit(1 if any(verdict.failed for verdict in verdicts) else 2)
