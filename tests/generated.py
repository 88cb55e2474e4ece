"""Runs generated code on given rows, in its real engine."""

from pathlib import Path

from id3gen.compiler import Trial, compile_tree
from id3gen.registry import registry_for


def run_code(tree, rows, to, **options):
    """Compile a tree, and give the engine's reply to each row."""
    registry = registry_for()
    target = registry.target(to)
    rows = [{each.name: row[each.name] for each in tree.tested_features()} for row in rows]
    for_runner = {"dialect": options["dialect"]} if "dialect" in options else {}
    code = compile_tree(tree, to, **options)
    run = target.runner(
        Trial(tree, Path("rules" + target.extension), code, rows, for_runner, registry)
    )
    assert not run.problems
    assert [reply for reply in run.replies if reply is None or reply.error] == []
    return run.replies


def python_module(tree, **options):
    """Load generated Python into this interpreter, where rows can hold any library's types."""
    module = {}
    exec(compile_tree(tree, "python", **options), module)
    return module


def written(folder, tree, to, **options):
    path = folder / f"rules{registry_for().target(to).extension}"
    path.write_bytes(compile_tree(tree, to, **options).encode())
    return path
