"""Reads and writes tree.json."""

from os import PathLike
from pathlib import Path

import msgspec

from .tree import Tree


def tree_to_json(tree: Tree) -> str:
    fields = {"format": "id3gen-tree", "version": 1, **msgspec.to_builtins(tree)}
    return msgspec.json.format(msgspec.json.encode(fields)).decode() + "\n"


def read_tree(path: str | PathLike[str]) -> Tree:
    fields = msgspec.json.decode(Path(path).read_bytes())
    del fields["format"], fields["version"]
    return msgspec.convert(fields, Tree)


def validate(tree: Tree) -> None:
    """Refuse a tree that is not well formed."""
    msgspec.convert(msgspec.to_builtins(tree), Tree)
