"""`id3gen compile`."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import click

from ..compiler import compile_tree
from ..compiler.lookup import target_for_file
from ..errors import Id3genError
from ..registry import registry_for
from ..treefile import read_tree
from .console import deliver
from .options import FILE, column_case_option, given, name_option, plugin_option, unseen_option

_SQL_OPTIONS = ("dialect", "form", "table", "column_case", "plain")
_PARSERS: Mapping[type, Callable[[str], object]] = {
    bool: click.BOOL,
    int: click.INT,
    float: click.FLOAT,
}


@click.command("compile")
@click.argument("tree_file", metavar="TREE.json", type=FILE)
@name_option(
    "--to",
    "target",
    metavar="TARGET",
    help="python, sql, json, or another that `id3gen plugins` lists."
    " The default goes by the extension of -o, or else is python.",
)
@click.option("-o", "destination", type=FILE, help="Write to a file, not standard output.")
@click.option(
    "--output",
    metavar="LIST",
    help="What the code returns: label (the default), probability, rule, or several with commas.",
)
@name_option("--dialect", "dialect", help="The SQL dialect. The default is sqlite.")
@click.option(
    "--form",
    metavar="FORM",
    help="The SQL form: expression (the default), select, view, function, column or dbt.",
)
@click.option("--table", metavar="NAME", help="The table that the SQL reads.")
@column_case_option
@click.option("--name", metavar="NAME", help="The name of the function, view or macro.")
@click.option(
    "--plain",
    is_flag=True,
    default=None,
    help="Leave out SQL's COLLATE guards, for columns known to compare text exactly.",
)
@unseen_option
@click.option(
    "--templates",
    metavar="DIR",
    type=click.Path(path_type=Path),
    help="A folder of templates that override the built-in ones, file by file.",
)
@click.option("--template", metavar="FILE.j2", type=FILE, help="Compile with your own template.")
@click.option(
    "--option",
    "settings",
    metavar="NAME=VALUE",
    multiple=True,
    help="An option of a plugin's target, or of your template. Repeatable.",
)
@plugin_option
def command(
    tree_file: Path,
    to: str | None,
    destination: Path | None,
    settings: tuple[str, ...],
    plugins: tuple[Path, ...],
    **options: Any,
) -> None:
    """Compile a tree to Python, SQL, JSON rules or another language."""
    tree = read_tree(tree_file)
    registry = registry_for(plugins)
    if to is None and options["template"] is None:
        implied = "sql" if any(options[name] for name in _SQL_OPTIONS) else "python"
        to = target_for_file(registry, destination).name if destination else implied
    defaults = registry.target(to).options if to else {}
    for setting in settings:
        name, equals, text = setting.partition("=")
        if not equals or name in ("tree", "to", "plugins"):
            raise Id3genError(f"--option takes NAME=VALUE for a target's option, not {setting!r}.")
        try:
            options[name] = _PARSERS.get(type(defaults.get(name)), click.STRING)(text)
        except click.BadParameter as error:
            raise Id3genError(f"--option {name}: {error.message}") from None
    code = compile_tree(tree, to, plugins=plugins, **given(options))
    sources = [path for path in (tree_file, options["template"], *plugins) if path]
    deliver(code, destination, inputs=sources)
