"""Writes the files of a new plugin package from templates/scaffold."""

import re
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import jinja2

from .errors import Id3genError
from .registry import Kind, registry_for

_NAME = re.compile(r"(?:id3gen[-_])?([A-Za-z][A-Za-z0-9]*(?:[-_][A-Za-z0-9]+)*)")


def scaffold(title: str, kind: Kind, folder: Path) -> dict[Path, str]:
    """Give the text of each file, for a folder that is new or empty."""
    if not (match := _NAME.fullmatch(title)):
        raise Id3genError(
            f"A plugin cannot be named {title!r}. Use ASCII letters and digits joined by _ or -, "
            "such as my_plugin, and give a folder with --out."
        )
    name = match[1]
    identifier = name.replace("-", "_").lower()
    module = f"id3gen_{identifier}"
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise Id3genError(f"{folder} already exists. Choose another name, or a folder with --out.")
    if any(entry.item.name == name for entry in registry_for().entries(kind)):
        raise Id3genError(f"There is already a {kind} named {name!r}. Choose another name.")
    if find_spec(module):
        raise Id3genError(f"A package named {module} is already installed. Choose another name.")

    templates = {
        "pyproject.toml": "pyproject.toml.j2",
        "README.md": "README.md.j2",
        f"src/{module}/__init__.py": f"{kind}/plugin.py.j2",
        f"tests/test_{identifier}.py": f"{kind}/test.py.j2",
    }
    if kind == "target":
        templates[f"src/{module}/templates/{identifier}.j2"] = "target/template.j2"
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("id3gen_templates", "scaffold"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    variables = {
        "name": name,
        "kind": kind,
        "identifier": identifier,
        "module": module,
        "version": version("id3gen"),
    }
    return {
        folder / path: environment.get_template(template).render(variables)
        for path, template in templates.items()
    }
