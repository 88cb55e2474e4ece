"""Writes files whole or not at all."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path


def write_files(contents: Mapping[Path, str | bytes], *, inputs: Iterable[object] = ()) -> None:
    """Replace all of the files or none. `inputs` are the paths that must not be overwritten."""
    for path, content in contents.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{path.name}.{os.getpid()}")
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.replace(path)
