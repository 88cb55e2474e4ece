"""Where commands print: results to standard output or a file, remarks to standard error."""

import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ..files import write_files

#: Work that ends sooner than this shows no bar, and does not pay for loading Rich.
_PATIENCE_SECONDS = 0.7
_bar_wanted = threading.Lock()


def remark(text: str) -> None:
    # While a bar is showing, sys.stderr is what prints above it; click.echo would go around it.
    print(text, file=sys.stderr, flush=True)


def deliver(text: str | bytes, path: Path | None = None, *, inputs: Iterable[object] = ()) -> None:
    """Write a result to `path`, or print it. `inputs` are the files that the command read."""
    if path is not None and str(path) not in ("-", "/dev/stdout"):
        write_files({path: text}, inputs=inputs)
        return
    sys.stdout.flush()
    output = sys.stdout.buffer
    unwritten = memoryview(text.encode() if isinstance(text, str) else text)
    while unwritten:
        unwritten = unwritten[output.write(unwritten) :]
    output.flush()


@contextmanager
def working(label: str) -> Iterator[None]:
    """Show that long work is going on, on a terminal only. An inner call adds no second bar."""
    if not sys.stderr.isatty() or not _bar_wanted.acquire(blocking=False):
        yield
        return
    done = threading.Event()
    bar = threading.Thread(target=_show_bar, args=(label, done), daemon=True)
    try:
        bar.start()
        yield
    finally:
        done.set()
        bar.join()
        _bar_wanted.release()


def _show_bar(label: str, done: threading.Event) -> None:
    if done.wait(_PATIENCE_SECONDS):
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as progress:
        progress.add_task(label, total=None)
        done.wait()
