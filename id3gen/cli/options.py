"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..tables.reading import CHOICES, UNSEEN_CHOICES

if TYPE_CHECKING:
    from ..registry import Kind

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
FILE = click.Path(dir_okay=False, path_type=Path)


def combined(*decorators: Decorator) -> Decorator:
    def apply(function: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def given(options: dict[str, Any]) -> dict[str, Any]:
    """Keep the options that the user set, so that defaults are stated in one place."""
    return {name: value for name, value in options.items() if value is not None and value != ()}


def name_option(flag: str, kind: "Kind", metavar: str = "NAME", **settings: Any) -> Decorator:
    """Take a name that a plugin has registered, which the shell can complete."""

    def complete(_context: click.Context, _option: click.Parameter, typed: str) -> list[str]:
        from ..registry import registry_for

        names = (entry.item.name for entry in registry_for().entries(kind))
        return [name for name in names if name.startswith(typed)]

    return click.option(flag, metavar=metavar, shell_complete=complete, **settings)


plugin_option = click.option(
    "--plugin", "plugins", multiple=True, type=FILE, help="Load a plugin from a Python file."
)

column_case_option = click.option(
    "--column-case",
    type=click.Choice(["lower", "upper"]),
    help="The case of the table's column names, where it is not the training data's."
    " PostgreSQL makes them lower unless they were created in quotes.",
)

unseen_option = click.option(
    "--unseen",
    type=click.Choice(UNSEEN_CHOICES),
    help="What to do with a category that training never saw. [default: allow]",
)

#: How to read a table. Each becomes a keyword of the same name in `id3gen.tables`.
reading_options = combined(
    click.option("--missing", multiple=True, help="Text that means a missing value. Repeatable."),
    click.option("--encoding", help="The file's encoding, where the detected one is wrong."),
    click.option("--sheet", help="The sheet of an xlsx file."),
    click.option("--separator", help="The character between cells, or 'tab'."),
    click.option("--decimal", type=click.Choice(CHOICES["decimal"]), help="The decimal mark."),
    click.option(
        "--date-order",
        type=click.Choice(CHOICES["date_order"]),
        help="Whether 01/02/2024 is day-first or month-first.",
    ),
    click.option("--first-year", type=int, help="The earliest year that two digits can mean."),
    click.option("--header-row", type=int, help="The row that holds the column names."),
    click.option(
        "--skip-row",
        "skip_rows",
        type=int,
        multiple=True,
        help="A row to leave out; -1 is the last. Repeatable.",
    ),
    click.option(
        "--keep-rows",
        is_flag=True,
        default=None,
        help="Treat rows that look like totals or a second header as data.",
    ),
    click.option(
        "--case",
        type=click.Choice(CHOICES["case"]),
        help="Keep apart or merge values that differ only in letter case.",
    ),
)
