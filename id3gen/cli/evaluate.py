"""`id3gen evaluate`"""

from pathlib import Path
from typing import Any

import click

from ..comparison import Comparison, cross_validate
from ..errors import Id3genError, unknown_name
from ..indatabase import DATABASE_OPTIONS, tally_table
from ..review.evaluation import Evaluation, evaluate_tally
from ..review.layout import json_text
from ..treefile import read_tree
from .console import deliver, remark, working
from .database import database_options
from .learn import learning_options
from .options import given, name_option, plugin_option, reading_options

_VARIED = {
    "algorithm": click.STRING,
    "max-depth": click.INT,
    "max-leaves": click.INT,
    "min-samples-leaf": click.INT,
    "min-samples-split": click.INT,
    "min-gain": click.FLOAT,
    "prune": click.BOOL,
    "prune-for": click.STRING,
}


@click.command("evaluate")
@click.argument("files", metavar="[TREE] [DATA]", nargs=-1)
@click.option("--target", metavar="COLUMN", help="The column of right answers. A tree knows it.")
@click.option("--min-accuracy", type=click.FloatRange(0, 1), help="Exit with 1 below this share.")
@click.option("--min-r2", type=float, help="The same for R², in regression.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@reading_options
@database_options
@click.option("--folds", type=int, help="Without a tree: how many folds. The default is 10.")
@name_option("--criterion", "criterion", multiple=True, help="Repeat it to compare criteria.")
@click.option(
    "--vary", multiple=True, metavar="OPTION=A,B", help="Compare values, as in max-depth=3,5."
)
@learning_options
@plugin_option
def command(
    files: tuple[str, ...],
    min_accuracy: float | None,
    min_r2: float | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Measure a tree and its rules on a table, or cross-validate learning options.

    \b
    id3gen evaluate tree.json new.csv --min-accuracy 0.75
    id3gen evaluate loans.csv --target Status --criterion gini --criterion gain_ratio
    """
    # A database stands in for the last file.
    inputs = [*files, None] if options["db"] and len(files) < 2 else list(files)
    result: Evaluation | Comparison
    with working("Evaluating"):
        if len(inputs) == 2:
            result = _evaluate(Path(files[0]), inputs[1], given(options))
        elif len(inputs) == 1 and options["target"] is not None:
            result = _compare(inputs[0], given(options))
        else:
            raise Id3genError(
                "Name a tree and a table to measure the tree, or a table and --target to "
                "cross-validate learning options."
            )
    shortfall = _shortfall(result, min_accuracy, min_r2)
    for text in getattr(result, "remarks", ()):
        remark(text)
    deliver(json_text(result) if as_json else result.text())
    if shortfall:
        remark(shortfall)
        raise SystemExit(1)


def _evaluate(tree_file: Path, data: str | None, options: dict[str, Any]) -> Evaluation:
    from ..tables import READING_OPTIONS

    for name in options:
        if name not in (*READING_OPTIONS, *DATABASE_OPTIONS, "target"):
            flags = {each.name: each.opts[0] for each in command.params}
            raise Id3genError(
                f"{flags[name]} is for cross-validating, which takes a table and no tree. "
                "Leave out the option or the tree."
            )
    tree = read_tree(tree_file)
    return evaluate_tally(tree, tally_table(tree, data, **options))


def _compare(data: str | None, options: dict[str, Any]) -> Comparison:
    vary: dict[str, list[Any]] = {}
    if criteria := options.pop("criterion", ()):
        vary["criterion"] = list(criteria)
    for setting in options.pop("vary", ()):
        name, _, values = setting.partition("=")
        if (kind := _VARIED.get(name.replace("_", "-"))) is None:
            raise unknown_name("option to vary", name, _VARIED)
        choices = vary.setdefault(name.replace("-", "_"), [])
        choices += [kind(value.strip()) for value in values.split(",") if value]
    return cross_validate(data, vary=vary, **options)


def _shortfall(result: Evaluation | Comparison, accuracy: float | None, r2: float | None) -> str:
    """Say how the result misses the least score that was asked for, if it does."""
    name, option, least, other = "Accuracy", "--min-accuracy", accuracy, r2
    if result.task == "regression":
        name, option, least, other = "R²", "--min-r2", r2, accuracy
    if other is not None:
        raise Id3genError(f"The task is {result.task}, so the least score is set with {option}.")
    if isinstance(result, Comparison):
        score: float | None = result.best.score
    else:
        score = result.r2 if result.task == "regression" else result.accuracy
    if least is None or (score is not None and score >= least):
        return ""
    found = "undefined" if score is None else f"{score:.6g}"
    return f"{name} is {found}, which falls short of {option} {least:g}."
