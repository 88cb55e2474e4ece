"""Checks a request to compile, and gathers the variables that its template gets."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from ..errors import Id3genError, listed
from ..garbage import collector_paused
from ..outline import chosen_outputs
from ..registry import PluginFiles, registry_for
from ..tree import Tree
from .lookup import blamed_on
from .target import Compilation, Target
from .walk import walk

T = TypeVar("T")


@collector_paused()
def compile_tree(
    tree: Tree,
    to: str | None = None,
    *,
    output: str | Iterable[str] = "label",
    plugins: PluginFiles = (),
    templates: str | PathLike[str] | None = None,
    template: str | PathLike[str] | None = None,
    **options: Any,
) -> str:
    """Compile a tree for the target named `to`, which is Python unless a `template` is given."""
    from .templating import render

    registry = registry_for(plugins)
    outputs = chosen_outputs(tree, output)
    given = {name: value for name, value in options.items() if value is not None}
    if to is None and template is not None:
        target = Target("template", "", "", options=given)
    else:
        target = registry.target(to or "python")
    compilation = Compilation(tree, outputs, _options(target, given), registry)
    with blamed_on(target, registry):
        own = target.context(compilation)
    variables = {
        "tree": tree,
        "features": tree.tested_features(),
        "outputs": outputs,
        "options": compilation.options,
        "lines": _Lazy(lambda: walk(compilation.outline)),
        "rules": _Lazy(lambda: compilation.rules),
        **own,
    }
    folder, file = (None if path is None else Path(path) for path in (templates, template))
    return render(target, variables, folder, file)


class _Lazy(Sequence[T]):
    """A list that is made only if a template reads it."""

    def __init__(self, make: Callable[[], list[T]]) -> None:
        self._items = cache(make)

    def __len__(self) -> int:
        return len(self._items())

    def __iter__(self) -> Iterator[T]:
        return iter(self._items())

    def __getitem__(self, index: Any) -> Any:
        return self._items()[index]


def _options(target: Target, given: Mapping[str, Any]) -> dict[str, Any]:
    for name in given:
        if name not in target.options:
            known = f"Its options are {listed(target.options)}" if target.options else "It has none"
            raise Id3genError(f"The target {target.name!r} has no option {name!r}. {known}.")
    return {**target.options, **given}
