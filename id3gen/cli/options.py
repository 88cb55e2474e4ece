"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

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


plugin_option = click.option(
    "--plugin", "plugins", multiple=True, type=FILE, help="Load a plugin from a Python file."
)

#: How to read a table. Each becomes a keyword of the same name in `id3gen.tables`.
reading_options = combined(
    click.option("--missing", multiple=True, help="Text that means a missing value. Repeatable."),
    click.option("--encoding", help="The file's encoding, where the detected one is wrong."),
    click.option("--sheet", help="The sheet of an xlsx file."),
)
