"""Finds plugins and looks up what they register."""

from __future__ import annotations

import runpy
from collections.abc import Iterable
from os import PathLike
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import pluggy

from . import hookspecs
from .errors import unknown_name

if TYPE_CHECKING:
    from .compiler import Target
    from .criterion import Criterion
    from .sql import Dialect

PluginFiles = Iterable[str | PathLike[str]]


class Registry:
    """The installed plugins, and those in the given files."""

    def __init__(self, files: PluginFiles = ()) -> None:
        self._manager = pluggy.PluginManager("id3gen")
        self._manager.add_hookspecs(hookspecs)
        self._manager.load_setuptools_entrypoints("id3gen")
        for file in files:
            self._manager.register(SimpleNamespace(**runpy.run_path(str(file))), str(file))

    def criterion(self, name: str) -> Criterion:
        return self._find("criterion", self._manager.hook.id3gen_criteria(), name)

    def target(self, name: str) -> Target:
        return self._find("target", self._manager.hook.id3gen_targets(), name)

    def dialect(self, name: str) -> Dialect:
        return self._find("dialect", self._manager.hook.id3gen_dialects(), name)

    def _find(self, kind: str, results: list[Iterable[Any]], name: str) -> Any:
        found = {item.name: item for result in results for item in result}
        if name not in found:
            raise unknown_name(kind, name, sorted(found))
        return found[name]


def registry_for(files: PluginFiles = ()) -> Registry:
    return Registry(files)
