"""Finds plugins and imports them: installed packages' entry points, and files named by the user."""

from __future__ import annotations

import os
import sys
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import count
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from .errors import Id3genError

if TYPE_CHECKING:
    from importlib.metadata import Distribution

_NOT_PLUGINS = (
    os.path.dirname(__file__) + os.sep,
    os.path.join(os.path.dirname(os.__file__), "importlib"),
    "<frozen",
)
_module_numbers = count(1)


@dataclass(frozen=True, eq=False)
class Plugin:
    """A module of hooks, or the reason why it could not be imported."""

    #: The entry point's name, or the file's path.
    name: str
    module: object = None
    failure: str = ""
    #: None for a file.
    package: Distribution | None = None

    @cached_property
    def origin(self) -> str:
        """The package and its version, or the file."""
        return f"{self.package.name} {self.package.version}" if self.package else self.name

    @property
    def path(self) -> str | None:
        file = getattr(self.module, "__file__", None)
        return os.path.realpath(file) if file else None

    def __str__(self) -> str:
        return f"{self.name!r} (from {self.origin})" if self.package else self.name


@cache
def installed_plugins() -> tuple[Plugin, ...]:
    """Import every entry point in the group `id3gen`."""
    from importlib.metadata import distributions

    found: dict[tuple[str, str], Plugin] = {}
    for package in distributions(path=_installation_folders()):
        # Parsing every package's entry points would cost more than all the rest of start-up.
        if "id3gen" not in (package.read_text("entry_points.txt") or ""):
            continue
        for entry in package.entry_points.select(group="id3gen"):
            # An editable install can be seen twice: in its own folder and in site-packages.
            if (key := (entry.name, entry.value)) in found:
                continue
            try:
                found[key] = Plugin(entry.name, entry.load(), package=package)
            except (Exception, SystemExit) as error:
                found[key] = Plugin(entry.name, None, _import_failure(error), package)
    return tuple(found.values())


def file_plugin(file: str | os.PathLike[str]) -> Plugin:
    """Run a Python file, unless it has been run already and has not changed since."""
    try:
        with open(file, "rb", buffering=0) as stream:
            source = stream.readall()
    except OSError as error:
        raise Id3genError(
            f"Cannot read the plugin {os.fspath(file)}: {error.strerror}. "
            "Give the path of a Python file."
        ) from error
    try:
        return _run(os.path.abspath(file), source)
    except (Exception, SystemExit) as error:
        raise Id3genError(f"Plugin {os.fspath(file)} {_import_failure(error)}") from error


@lru_cache(maxsize=128)
def _run(path: str, source: bytes) -> Plugin:
    # Never the file's own name: a plugin called json.py must not replace that module.
    module = ModuleType(f"_id3gen_plugin_{next(_module_numbers)}")
    module.__file__ = path
    sys.modules[module.__name__] = module  # Dataclasses and pickle look modules up here.
    exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    return Plugin(path, module)


def describe_exception(error: BaseException) -> str:
    """Put an exception from a plugin on one line, with the place in the plugin that raised it."""
    from traceback import extract_tb

    message = " ".join(str(error).split()).rstrip(".")
    places = [(frame.filename, frame.lineno) for frame in extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename:
        message, places = error.msg, [(error.filename, error.lineno)]
    # The plugin's code is the first past our own and Python's import machinery.
    theirs = [place for place in places if not place[0].startswith(_NOT_PLUGINS)]
    text = f"{type(error).__name__}: {message}" if message else type(error).__name__
    if not theirs:
        return text
    file, line = next(place for place in reversed(theirs) if place[0] == theirs[0][0])
    return f"{text} ({file}, line {line})"


def _import_failure(error: BaseException) -> str:
    remedy = "Install what it needs." if isinstance(error, ImportError) else "Fix that line."
    return f"failed to load: {describe_exception(error)}. {remedy}"


def _installation_folders() -> list[str]:
    """Give `sys.path` less the working folder, which `python -m` and notebooks add unasked."""
    asked = [*filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))]
    asked.append(str(Path(__file__).parent.parent))
    try:
        unasked = {os.path.realpath(".")} - set(map(os.path.realpath, asked))
    except FileNotFoundError:  # The working folder has been deleted.
        return [folder for folder in sys.path if os.path.isabs(folder)]
    return [folder for folder in sys.path if os.path.realpath(folder) not in unasked]
