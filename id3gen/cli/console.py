"""Where commands print: results to standard output or a file, remarks to standard error."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from ..files import write_files


def remark(text: str) -> None:
    click.echo(text, err=True)


def deliver(text: str, path: Path | None = None, *, inputs: Iterable[object] = ()) -> None:
    """Write a result to `path`, or print it. `inputs` are the files that the command read."""
    if path is None:
        click.echo(text, nl=False)
    else:
        write_files({path: text}, inputs=inputs)


@contextmanager
def working(label: str) -> Iterator[None]:
    """Show that long work is going on, on a terminal only."""
    yield
