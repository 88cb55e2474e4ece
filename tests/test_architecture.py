"""Imports run one way, plugins use public names, and light commands stay light."""

import ast
import importlib
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

import id3gen

ROOT = Path(__file__).parents[1]
#: Each may import only from the lines above its own. docs/architecture.md says what they are.
LAYERS = [
    "errors tree limits information garbage markers",
    "conditions criterion discovery files hookspecs measures parameters soundness tree_edits",
    "outline registry settings tables treefile sql",
    "compiler database nested routing scaffold scorer",
    "review verification",
    "learner testing",
    "indatabase",
    "model",
    "job",
    "api comparison",
    "__init__ cli sklearn",
    "__main__",
]
PUBLIC = {"id3gen", "id3gen.compiler", "id3gen.database", "id3gen.information", "id3gen.sql"}


def imports(folder, package):
    """Yield (file, module, names) for every import that is not only for type checking."""
    for path in sorted((ROOT / folder).rglob("*.py")):
        home = ".".join((package, *path.relative_to(ROOT / folder).parts[:-1]))
        pending = [ast.parse(path.read_text(encoding="utf-8"))]
        for node in pending:
            if isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), home)
                yield path, module, [alias.name for alias in node.names]
            elif isinstance(node, ast.Import):
                yield from ((path, alias.name, []) for alias in node.names)
            elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
                pending += ast.iter_child_nodes(node)


def test_imports_run_one_way():
    layer = {name: number for number, line in enumerate(LAYERS) for name in line.split()}
    faults = []
    for path, module, names in imports("id3gen", "id3gen"):
        own = Path(path.relative_to(ROOT).parts[1]).stem
        top, *inner = module.split(".")
        if top == "id3gen_plugins" or (top == "sklearn" and own != "sklearn"):
            faults.append(f"{path} imports {module}")
        for other in (inner[:1] or names) if top == "id3gen" else ():
            if other != own and layer[other] >= layer[own]:
                faults.append(f"{path} imports {other}")
    assert faults == []


def test_plugins_use_only_public_names():
    faults = []
    for path, module, names in imports("plugins", "id3gen_plugins"):
        if module.split(".")[0] == "id3gen":
            public = importlib.import_module(module).__all__ if module in PUBLIC else None
            if public is None or not set(names) <= set(public):
                faults.append(f"{path} imports {names} from {module}")
    assert faults == []


@pytest.mark.parametrize(
    "command",
    [
        "--help",
        "show tree.json",
        *(f"compile tree.json --to {t}" for t in ("python", "sql", "json")),
    ],
)
def test_light_commands_load_nothing_heavy(command, tmp_path):
    id3gen.learn(ROOT / "examples" / "credit.csv", target="Status").save(tmp_path / "tree.json")
    arguments = [sys.executable, "-X", "importtime", "-m", "id3gen", *command.split()]
    log = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "click" in loaded
    assert not loaded & {"numpy", "numba", "polars", "duckdb"}
