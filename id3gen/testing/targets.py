"""Checks that a target's or a dialect's code gives the tree's answers, by running it."""

from collections.abc import Collection, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..compiler import CannotRun, compile_tree
from ..errors import Id3genError
from ..outline import OUTPUTS
from ..registry import PluginFiles, registry_for
from ..tree import Tree
from ..verification import verify
from .trees import awkward_trees

#: Keeps this module's frames out of pytest's reports, which then show only the message.
__tracebackhide__ = True


def check_target(
    name: str,
    *,
    plugins: PluginFiles = (),
    trees: Mapping[str, Tree] | None = None,
    refused: Collection[str] = (),
    outputs: Collection[str] = OUTPUTS,
    **options: Any,
) -> None:
    """Raise AssertionError unless a target's code agrees with `predict` on the awkward trees.

    The target must refuse, with an `Id3genError`, exactly the trees named in `refused`. Each other
    tree is compiled for the label alone, and for all of `outputs`. `options` are the target's own.
    Raises `CannotRun` where the engine is absent.
    """
    _check(name, plugins, trees, refused, outputs, compiling=options, running={})


def check_dialect(
    name: str,
    *,
    db: str | None = None,
    plugins: PluginFiles = (),
    trees: Mapping[str, Tree] | None = None,
    refused: Collection[str] = (),
    outputs: Collection[str] = OUTPUTS,
) -> None:
    """Do as `check_target` does for an SQL dialect, on the database at the URL `db`."""
    registry_for(plugins).dialect(name)
    compiling = {"dialect": name, "form": "select", "table": "rows"}
    _check("sql", plugins, trees, refused, outputs, compiling, {"dialect": name, "db": db})


def _check(
    to: str,
    plugins: PluginFiles,
    trees: Mapping[str, Tree] | None,
    refused: Collection[str],
    outputs: Collection[str],
    compiling: Mapping[str, Any],
    running: Mapping[str, Any],
) -> None:
    target = registry_for(plugins).target(to)
    faults, checked = [], 0
    with TemporaryDirectory() as folder:
        for title, tree in (awkward_trees() if trees is None else trees).items():
            every = tuple(each for each in outputs if tree.classes or each != "probability")
            files = {}
            try:
                for output in dict.fromkeys([("label",), every]):
                    path = Path(folder, "-".join(output) + target.extension)
                    code = compile_tree(tree, to, output=output, plugins=plugins, **compiling)
                    path.write_bytes(code.encode())
                    files[path] = output
            except Id3genError as error:
                if title not in refused:
                    faults.append(f"{title}: not compiled, and not listed in `refused`. {error}")
                continue
            if title in refused:
                faults.append(f"{title}: compiled, though listed in `refused`.")
            for verdict in verify(tree, files, plugins=plugins, to=to, **running):
                if verdict.not_run is not None:
                    raise CannotRun(verdict.not_run)
                checked += 1
                if not verdict.passed:
                    faults.append(f"{title}: {verdict.report().removeprefix(folder)[1:]}")
                elif lacking := set(files[verdict.path]) - set(verdict.outputs):
                    faults.append(f"{title}: asked for {sorted(lacking)}, the code gave none.")
    if faults or not checked:
        raise AssertionError("\n".join(faults) or "No tree was run.")
