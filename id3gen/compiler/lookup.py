"""Finds the target that a file belongs to, and names the plugin when a target breaks."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..discovery import describe_exception
from ..errors import Id3genError, listed
from ..registry import Registry
from .target import Target


def target_for_file(registry: Registry, path: Path, code: str | None = None) -> Target:
    """Choose by the longest extension that fits, and among equals by the file's text."""
    targets = registry.targets().values()
    name = path.name.lower()
    fitting = [each for each in targets if each.extension and name.endswith(each.extension)]
    if not fitting:
        known = listed(sorted({target.extension for target in targets}))
        raise Id3genError(f"Cannot tell the language of {path}. Give --to, or end it in {known}.")

    def claim(target: Target) -> tuple[bool, int, bool]:
        recognised = code is None or target.recognises(code)
        return recognised, len(target.extension), target.extension == f".{target.name}"

    best = max(map(claim, fitting))
    chosen, *rivals = tied = [target for target in fitting if claim(target) == best]
    if rivals:
        names = listed(target.name for target in tied)
        raise Id3genError(f"{path} could be for any of the targets {names}. Choose with --to.")
    return chosen


@contextmanager
def blamed_on(target: Target, registry: Registry) -> Iterator[None]:
    """Turn a crash in a target's own code into an error that says whose it is."""
    try:
        yield
    except Id3genError:
        raise
    except Exception as error:
        plugin = registry.entry("target", target.name).plugin
        raise Id3genError(
            f"The target {target.name!r} from {plugin} failed: {describe_exception(error)}"
        ) from error
