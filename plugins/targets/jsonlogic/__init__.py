"""The JsonLogic target: one rule in the standard operators of jsonlogic.com."""

from pathlib import Path

import id3gen

from ..javascript.blocks import blocks, features_tested
from ..javascript.literals import FILTERS, refuse_unsafe_integers
from ..javascript.node import run_in_node


def _context(compilation: id3gen.Compilation) -> dict[str, object]:
    laid_out = blocks(compilation.outline)
    refuse_unsafe_integers("JsonLogic", compilation.tree, laid_out)
    features = features_tested(compilation.tree, laid_out)
    for feature in features:
        if "." in feature.name or not feature.name:
            raise id3gen.Id3genError(
                f"JsonLogic cannot read the column {feature.name!r}: it takes a name for a path, "
                "split at each dot. Rename the column and learn again, or use --to javascript."
            )
        if feature.type == "timestamp":
            raise id3gen.Id3genError(
                f"JsonLogic cannot compare the timestamps of {feature.name!r}: as text, their "
                "order depends on their spelling. Make the column a date or a number and learn "
                "again, or use --to javascript."
            )
    return {"body": laid_out[0], "inputs": features}


def _run(trial: id3gen.Trial) -> id3gen.Run:
    return run_in_node(trial, Path(__file__).with_name("load.mjs"))


@id3gen.hookimpl
def id3gen_targets() -> list[id3gen.Target]:
    return [
        id3gen.Target(
            "jsonlogic",
            ".logic.json",
            "jsonlogic/rule.json.j2",
            _context,
            FILTERS,
            runner=_run,
            description="One JsonLogic rule, for rule engines",
        )
    ]
