"""Reads and writes tree.json. docs/formats.md describes the file."""

import codecs
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import msgspec

from .errors import Id3genError
from .files import read_bytes
from .limits import MAX_TREE_BYTES
from .soundness import Flaw, check_tree
from .tree import Tree

FORMAT = "id3gen-tree"
VERSION = 1
_SIZE_LIMIT = f"the limit of {MAX_TREE_BYTES // 2**20} MiB. Learn it with --max-leaves"


class _Label(msgspec.Struct):
    """The fields that every version has."""

    format: object = None
    version: object = None


class TreeFile(Tree, frozen=True, kw_only=True):
    """A decision tree saved by id3gen."""

    format: Literal["id3gen-tree"]
    version: Literal[1]


def tree_to_json(tree: Tree) -> str:
    """Lay a tree out with one feature or node a line, so that two versions compare well."""
    validate(tree)
    entries = []
    for key, value in {
        "format": FORMAT,
        "version": VERSION,
        **msgspec.structs.asdict(tree),
    }.items():
        if key in ("features", "nodes") and value:
            lines = ",\n    ".join(map(_one_line, value))
            entries.append(f'  "{key}": [\n    {lines}\n  ]')
        elif value or key != "missing_markers":
            entries.append(f'  "{key}": {_one_line(value)}')
    text = "{\n" + ",\n".join(entries) + "\n}\n"
    if len(text.encode()) > MAX_TREE_BYTES:
        raise Id3genError(f"The tree's file would be larger than {_SIZE_LIMIT}.")
    return text


def read_tree(path: str | PathLike[str]) -> Tree:
    content = read_bytes(Path(path), MAX_TREE_BYTES + 1).removeprefix(codecs.BOM_UTF8)
    if len(content) > MAX_TREE_BYTES:
        raise Id3genError(f"{path} is larger than {_SIZE_LIMIT}.")
    try:
        _check_label(content, path)
        saved = msgspec.json.decode(content, type=TreeFile)
        tree = Tree(**{name: getattr(saved, name) for name in Tree.__struct_fields__})
        check_tree(tree)
    except (msgspec.DecodeError, UnicodeError, RecursionError, Flaw) as error:
        reason = "it is cut short" if "truncated" in str(error) else _short(error)
        raise Id3genError(
            f"{path} is damaged: {reason}. Restore it, or learn the tree again."
        ) from None
    return tree


def validate(tree: Tree) -> None:
    """Refuse a tree that could not have been read from a sound file."""
    try:
        # The way there and back checks every field's type, and turns NaN into a refused null.
        check_tree(msgspec.json.decode(msgspec.json.encode(tree), type=Tree))
    except (msgspec.MsgspecError, TypeError, ValueError, RecursionError, Flaw) as error:
        raise Id3genError(f"The tree is not valid: {_short(error)}.") from None


def tree_schema() -> dict[str, Any]:
    """The JSON Schema that is published as tree.schema.json."""
    dialect = "https://json-schema.org/draft/2020-12/schema"
    anything = {"description": "Any JSON value."}
    return {"$schema": dialect, **msgspec.json.schema(TreeFile, schema_hook=lambda _: anything)}


def _check_label(content: bytes, path: object) -> None:
    is_object = content[:1000].lstrip().startswith(b"{")
    label = msgspec.json.decode(content, type=_Label) if is_object else _Label()
    if label.format != FORMAT:
        found = "holds compiled rules, not" if label.format == "id3gen-rules" else "is not"
        found = found if content.strip() else "is empty, and not"
        raise Id3genError(f"{path} {found} a tree. Name the tree.json that `id3gen learn` wrote.")
    if type(label.version) is int and label.version > VERSION:
        raise Id3genError(
            f"{path} comes from a newer id3gen: its format version is {label.version}, "
            f"and this one reads version {VERSION}. Upgrade id3gen."
        )


def _one_line(value: object) -> str:
    return msgspec.json.format(msgspec.json.encode(value), indent=0).decode()


def _short(error: Exception) -> str:
    """The error's text on one line, with nothing from the file that a terminal would act on."""
    return "".join(each if each.isprintable() else " " for each in str(error)[:300])
