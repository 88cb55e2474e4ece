"""The JavaScript target: an ES module that needs no library."""

from pathlib import Path

import id3gen

from .context import context
from .literals import FILTERS
from .node import run_in_node


def _run(trial: id3gen.Trial) -> id3gen.Run:
    return run_in_node(trial, Path(__file__).with_name("load.mjs"))


@id3gen.hookimpl
def id3gen_targets() -> list[id3gen.Target]:
    return [
        id3gen.Target(
            "javascript",
            ".mjs",
            "javascript/module.mjs.j2",
            context,
            FILTERS,
            runner=_run,
            description="An ES module for browsers and Node",
        )
    ]
