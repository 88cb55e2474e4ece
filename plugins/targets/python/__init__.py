"""The Python target: a module that needs only the standard library."""

import id3gen

from .module import context
from .spelling import python


def _run(trial: id3gen.Trial) -> id3gen.Run:
    from .runner import run

    return run(trial)


@id3gen.hookimpl
def id3gen_targets() -> list[id3gen.Target]:
    return [
        id3gen.Target(
            "python",
            extension=".py",
            template="python/module.py.j2",
            context=context,
            filters={"python": python},
            options={"name": "predict", "unseen": "allow"},
            runner=_run,
            description="A Python module of if-then-else rules",
        )
    ]
