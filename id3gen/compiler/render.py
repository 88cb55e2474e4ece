"""Runs a target's templates over a tree."""

from collections.abc import Iterable
from typing import Any

import jinja2

from ..errors import unknown_name
from ..outline import OUTPUTS
from ..registry import PluginFiles, registry_for
from ..tree import Tree
from .target import Compilation


def compile_tree(
    tree: Tree,
    to: str = "python",
    *,
    output: str | Iterable[str] = "label",
    plugins: PluginFiles = (),
    **options: Any,
) -> str:
    """Compile a tree into the language of the target named `to`."""
    registry = registry_for(plugins)
    target = registry.target(to)
    wanted = output.split(",") if isinstance(output, str) else list(output)
    for name in options.keys() - target.options.keys():
        raise unknown_name("option", name, target.options)
    outputs = tuple(name for name in OUTPUTS if name in wanted)
    compilation = Compilation(tree, outputs, {**target.options, **options}, registry)
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("id3gen_templates", ""),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(target.filters)
    template = environment.get_template(target.template)
    return template.render({"tree": tree, "outputs": outputs, **target.context(compilation)})
