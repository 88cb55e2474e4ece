"""The `id3gen` command. Each subcommand is the `command` of the module with its name."""

import gc
import io
import os
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any, NoReturn

import click

from ..errors import Id3genError, unknown_name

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


# The statuses that a shell reports for a process ended by SIGINT and by SIGPIPE.
_INTERRUPTED, _PIPE_CLOSED = 130, 141


class _Commands(click.Group):
    def main(self, *args: Any, **options: Any) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                # Results are UTF-8 in any locale, as the files that we write are.
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        return super().main(*args, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f".{cmd_name}", __name__).command
        if sys.getfilesystemencoding() == "ascii":
            for parameter in command.params:
                if parameter.type is click.STRING and parameter.name != "data":
                    parameter.type = click.types.FuncParamType(text)
        return command

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if args[0] not in COMMANDS and not args[0].startswith("-") and not ctx.resilient_parsing:
            raise unknown_name("command", args[0], COMMANDS)
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> object:
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except Id3genError as error:
            _fail(str(error))
        except click.UsageError as error:
            if isinstance(error, click.exceptions.NoArgsIsHelpError):
                raise
            usage = (error.ctx or ctx).command_path
            _fail(f"{' '.join(error.format_message().split())} See '{usage} --help'.")
        except KeyboardInterrupt:
            _fail("Interrupted.", _INTERRUPTED)
        except MemoryError:
            _fail("Out of memory. Use fewer rows or columns.")
        except BrokenPipeError:
            _abandon_output()
            sys.exit(_PIPE_CLOSED)
        except OSError as error:
            _abandon_output()
            where = f": {error.filename}" if error.filename else ""
            _fail(f"{error.strerror or error}{where}.")


def text(argument: str) -> str:
    """Recover a name such as 标签, which an ASCII locale hands over as escaped bytes."""
    return argument.encode(errors="surrogateescape").decode(errors="replace")


def _fail(message: str, status: int = 2) -> NoReturn:
    click.echo(f"error: {message}", err=True)
    sys.exit(status)


def _abandon_output() -> None:
    """Keep Python from trying again, as it exits, to write what is left in the buffer."""
    with suppress(io.UnsupportedOperation):
        output = sys.stdout.fileno()
        os.dup2(os.open(os.devnull, os.O_WRONLY), output)


@click.group("id3gen", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="id3gen")
def main() -> None:
    """Learn a small decision tree from a table, and compile it to Python, SQL or JSON rules."""


def run() -> None:
    """Run the command as a process of its own."""
    # Importing the libraries and sweeping them at exit would otherwise keep the collector busy.
    gc.set_threshold(1_000_000)
    try:
        main()
    finally:
        gc.freeze()
