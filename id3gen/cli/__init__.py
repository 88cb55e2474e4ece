"""The `id3gen` command. Each subcommand is the `command` of the module with its name."""

from importlib import import_module

import click

from ..errors import Id3genError

COMMANDS = (
    "build",
    "learn",
    "compile",
    "verify",
    "predict",
    "show",
    "evaluate",
    "explain",
    "diff",
    "report",
    "plugins",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f".{cmd_name}", __name__).command
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except Id3genError as error:
            click.echo(f"error: {error}", err=True)
            ctx.exit(2)


@click.group("id3gen", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="id3gen")
def main() -> None:
    """Learn a small decision tree from a table, and compile it to Python, SQL or JSON rules."""
