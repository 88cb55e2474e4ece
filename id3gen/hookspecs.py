"""The hooks that a plugin can implement."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    from .compiler import Target
    from .criterion import Criterion
    from .sql import Dialect

hookspec = pluggy.HookspecMarker("id3gen")
hookimpl = pluggy.HookimplMarker("id3gen")


@hookspec
def id3gen_criteria() -> Iterable[Criterion]:
    """Return split criteria, for `--criterion NAME`."""
    raise NotImplementedError


@hookspec
def id3gen_targets() -> Iterable[Target]:
    """Return output languages, for `--to NAME`."""
    raise NotImplementedError


@hookspec
def id3gen_dialects() -> Iterable[Dialect]:
    """Return SQL dialects, for `--dialect NAME`."""
    raise NotImplementedError
