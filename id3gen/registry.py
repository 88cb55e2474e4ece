"""Collects what plugins register, and looks it up by name.

A fault in a plugin file is an error, since the user asked for that file. A fault in an installed
plugin is only reported, so that it stops no work that can do without it.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, cast

import pluggy

from . import hookspecs
from .discovery import Plugin, describe_exception, file_plugin, installed_plugins
from .errors import Id3genError, unknown_name

if TYPE_CHECKING:
    from .compiler import Target
    from .criterion import Criterion
    from .sql import Dialect

PluginFiles = Iterable[str | PathLike[str]]
Kind = Literal["criterion", "target", "dialect"]
HOOKS: dict[Kind, str] = {
    "criterion": "id3gen_criteria",
    "target": "id3gen_targets",
    "dialect": "id3gen_dialects",
}


@dataclass(frozen=True)
class Entry:
    """A criterion, target or dialect, and the plugin that registered it."""

    item: Any
    plugin: Plugin


class Registry:
    """What some plugins register. Each hook is called once, when its kind is first needed."""

    def __init__(self, plugins: Iterable[Plugin]) -> None:
        #: What is wrong with installed plugins, a sentence each, as far as hooks have been called.
        self.problems: list[str] = []
        self._manager = pluggy.PluginManager("id3gen")
        self._manager.add_hookspecs(hookspecs)
        self._plugins: dict[str, Plugin] = {}
        self._collected: dict[Kind, dict[str, list[Entry]]] = {}
        for plugin in plugins:
            if fault := plugin.failure or self._register(plugin):
                self._blame(plugin, fault)

    def criterion(self, name: str) -> Criterion:
        return cast("Criterion", self.entry("criterion", name).item)

    def target(self, name: str) -> Target:
        return cast("Target", self.entry("target", name).item)

    def dialect(self, name: str) -> Dialect:
        return cast("Dialect", self.entry("dialect", name).item)

    def targets(self) -> dict[str, Target]:
        return {entry.item.name: entry.item for entry in self.entries("target")}

    def dialects(self) -> dict[str, Dialect]:
        return {entry.item.name: entry.item for entry in self.entries("dialect")}

    def entries(self, kind: Kind) -> list[Entry]:
        """List everything of one kind by name, with every claimant of a contested name."""
        by_name = self._by_name(kind)
        return [entry for name in sorted(by_name) for entry in by_name[name]]

    def entry(self, kind: Kind, name: str) -> Entry:
        by_name = self._by_name(kind)
        if name not in by_name:
            unknown = unknown_name(kind, str(name), sorted(by_name))
            raise Id3genError(" ".join([str(unknown), *self.problems]))
        if len(by_name[name]) > 1:
            raise Id3genError(_clash(kind, by_name[name]))
        return by_name[name][0]

    def _register(self, plugin: Plugin) -> str:
        """Hand a plugin to pluggy, and say what is wrong with it, if anything."""
        if self._manager.is_registered(plugin.module):
            return ""
        key = str(id(plugin))
        try:
            self._manager.register(plugin.module, key)
        except pluggy.PluginValidationError as error:
            reason = " ".join(str(error).split()).replace(f" {key!r}", "")
            return f"declares a hook wrongly ({reason}). Hooks take no arguments."
        if fault := self._hook_fault(plugin):
            return fault
        self._plugins[key] = plugin
        return ""

    def _hook_fault(self, plugin: Plugin) -> str:
        callers = self._manager.get_hookcallers(plugin.module) or []
        for caller in callers:
            own = (each for each in caller.get_hookimpls() if each.plugin is plugin.module)
            if not caller.has_spec() and not all(each.optionalhook for each in own):
                return f"has a misspelt hook. {unknown_name('hook', caller.name, HOOKS.values())}"
        for name in dir(plugin.module):
            if name in HOOKS.values() and name not in (caller.name for caller in callers):
                return f"does not mark {name} as a hook. Put @id3gen.hookimpl above it."
        # A package may rightly have nothing to offer on some platform; a named file may not.
        if not callers and not plugin.package:
            return (
                f"has no hooks. Put @id3gen.hookimpl above one of {', '.join(HOOKS.values())},"
                ' as in `def id3gen_criteria(): return [id3gen.Criterion("name", function)]`.'
            )
        return ""

    def _by_name(self, kind: Kind) -> dict[str, list[Entry]]:
        if kind not in self._collected:
            by_name: dict[str, list[Entry]] = {}
            # One by one, since a joint call could neither credit a result nor survive a failure.
            for hook in getattr(self._manager.hook, HOOKS[kind]).get_hookimpls():
                if plugin := self._plugins.get(hook.plugin_name):
                    for item in self._call(kind, hook, plugin):
                        by_name.setdefault(item.name, []).append(Entry(item, plugin))
            for claims in by_name.values():
                if len(claims) > 1:
                    self._report(_clash(kind, claims), [claim.plugin for claim in claims])
            self._collected[kind] = by_name
        return self._collected[kind]

    def _call(self, kind: Kind, hook: pluggy.HookImpl, plugin: Plugin) -> list[Any]:
        try:
            result = hook.function()
            items = list(result) if isinstance(result, Iterable) else None
        except (Exception, SystemExit) as error:
            fault = f"failed in {HOOKS[kind]}: {describe_exception(error)}. Fix that hook."
            self._blame(plugin, fault, error)
            return []
        strays = [result] if items is None else [item for item in items if not _is_a(kind, item)]
        if items is None or strays:
            got = type(strays[0]).__name__
            remedy = f"Return a list of {kind.title()} objects."
            self._blame(plugin, f"gave a {got} from {HOOKS[kind]}. {remedy}")
            return []
        return items

    def _blame(self, plugin: Plugin, fault: str, cause: BaseException | None = None) -> None:
        remedy = f" Or uninstall {plugin.package.name}." if plugin.package else ""
        self._report(f"Plugin {plugin} {fault}{remedy}", [plugin], cause)

    def _report(
        self, problem: str, plugins: list[Plugin], cause: BaseException | None = None
    ) -> None:
        if not all(plugin.package for plugin in plugins):
            raise Id3genError(problem) from cause
        if problem not in self.problems:
            self.problems.append(problem)
        _warn_once(problem)


def registry_for(files: PluginFiles = ()) -> Registry:
    """Give the registry of the installed plugins and those in `files`. Cheap to call again."""
    if isinstance(files, str | PathLike):
        files = [files]
    return _registry(installed_plugins(), tuple(map(file_plugin, files)))


@lru_cache(maxsize=32)
def _registry(installed: tuple[Plugin, ...], files: tuple[Plugin, ...]) -> Registry:
    # A named file that is also installed, as during development, is one plugin and not two.
    named = {plugin.path for plugin in files}
    others = [plugin for plugin in installed if not named or plugin.path not in named]
    return Registry([*others, *files])


def _is_a(kind: Kind, item: object) -> bool:
    """Go by the class's name, since the modules that define the classes import this one."""
    return any(base.__name__ == kind.title() for base in type(item).__mro__)


def _clash(kind: Kind, claims: list[Entry]) -> str:
    owners = " and by ".join(f"plugin {claim.plugin}" for claim in claims)
    name = claims[0].item.name
    return f"The {kind} {name!r} is registered by {owners}. Rename or remove one of them."


@cache
def _warn_once(problem: str) -> None:
    import logging

    # Unless the program has set up logging, this is one plain line on standard error.
    logging.getLogger("id3gen").warning("warning: %s", problem)
