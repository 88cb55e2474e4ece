"""`id3gen learn`, and the parts of it that `build` and `evaluate` share."""

from __future__ import annotations

from pathlib import Path
from shlex import quote
from textwrap import fill
from typing import TYPE_CHECKING, Any, get_args

import click

from ..errors import Id3genError, counted
from ..files import check_outputs
from ..model import Model
from ..review import tree_text
from ..review.wording import printable
from ..settings import PRESETS, Goal
from ..tree import Task, Tree
from ..treefile import tree_to_json
from .console import deliver, remark, working
from .database import database_file, database_options
from .options import FILE, combined, given, name_option, plugin_option, reading_options

if TYPE_CHECKING:
    from ..learner import HeldOut

_NAMES_SHOWN = 30


def _columns_option(name: str, does: str) -> Any:
    return click.option(
        name, multiple=True, metavar="COLUMNS", help=f"{does} Repeat, or use commas."
    )


#: Each becomes a keyword of the same name in `id3gen.learn`.
learning_options = combined(
    click.option("--algorithm", metavar="|".join(PRESETS), help="The default is compact."),
    click.option("--max-depth", type=int, help="The most tests on any path."),
    click.option(
        "--max-leaves", type=int, help="Find the best tree with at most this many leaves."
    ),
    click.option("--min-samples-leaf", type=int, help="The fewest rows in a leaf."),
    click.option("--min-samples-split", type=int, help="The fewest rows in a node that is split."),
    click.option("--min-gain", type=float, help="The least score that a test must have."),
    click.option("--no-prune", "prune", flag_value=False, default=None, help="Keep every test."),
    click.option(
        "--prune-for",
        type=click.Choice(get_args(Goal)),
        help="Keep the tests that change a label, or all that change probabilities.",
    ),
    click.option("--weight", metavar="COLUMN", help="The column of row weights."),
    click.option("--class-weight", metavar="balanced|LABEL=WEIGHT,...", help="Weigh the classes."),
    click.option("--costs", metavar="ACTUAL:PREDICTED=COST,...", help="What each mistake costs."),
    click.option("--task", type=click.Choice(get_args(Task)), help="The default suits the target."),
    _columns_option("--ignore", "Leave columns out."),
    _columns_option("--categorical", "Treat columns as categories."),
    _columns_option("--numeric", "Treat columns as numbers."),
)

table_and_options = combined(
    click.argument("data", required=False, type=click.Path(allow_dash=True, dir_okay=False)),
    click.option("--target", required=True, metavar="COLUMN", help="The column to predict."),
    name_option(
        "--criterion", "criterion", metavar="NAME[:KEY=VALUE]", help="`id3gen plugins` lists them."
    ),
    learning_options,
    click.option("--folds", type=int, help="Folds for the held-out score, or 0 to skip it."),
    click.option("--trace", is_flag=True, help="Print each node's entropy and features' scores."),
    reading_options,
    database_options,
    plugin_option,
)


@click.command("learn")
@table_and_options
@click.option("-o", "--out", type=FILE, help="Where to save the tree, such as tree.json.")
def command(data: str | None, out: Path | None, **options: Any) -> None:
    """Learn a tree from a table."""
    inputs = input_files(data, options)
    if out and out.suffix.lower() != ".json":
        _refuse_code_file(out, options["plugins"])
    check_outputs([out] if out else [], inputs=inputs)
    model, summary, _ = learn_and_describe(data, **options)
    if out:
        deliver(tree_to_json(model.tree), out, inputs=inputs)
    deliver(summary)
    remark(f"Wrote {out}." if out else "Nothing was saved. To keep the tree, add -o tree.json.")


def _refuse_code_file(out: Path, plugins: tuple[Path, ...]) -> None:
    from ..registry import registry_for

    if out.suffix.lower() in (each.extension for each in registry_for(plugins).targets().values()):
        raise Id3genError(
            f"learn saves the tree as JSON, which {out} is not. "
            f"Use -o tree.json, and then: id3gen compile tree.json -o {quote(str(out))}"
        )


def input_files(data: str | None, options: dict[str, Any]) -> list[object]:
    """The files that learning reads, which no output may replace."""
    return [data, database_file(options["db"]), *options["plugins"]]


def learn_and_describe(
    data: str | None, *, target: str, folds: int | None, trace: bool, **options: Any
) -> tuple[Model, str, str | None]:
    """Give the model, the text that presents it, and any database's dialect. Print the remarks."""
    from ..job import prepare

    blocks: list[str] = []
    with working("Learning"), prepare(data, target, **given(options)) as job:
        model = job.learn(blocks.append if trace else None)
        testable = folds != 0 and model.tree.nodes[0].rows > 1
        held_out = job.held_out(folds) if testable else None
    for text in (_column_types(model.tree), *model.remarks):
        remark(text)
    blocks.append(tree_text(model.tree))
    if held_out:
        blocks.append(_held_out_text(model.tree, held_out))
    return model, "\n".join(blocks), job.dialect


def _column_types(tree: Tree) -> str:
    kinds: dict[str, list[str]] = {}
    for feature in tree.features:
        kind: str = feature.type
        if feature.categorical and kind != "boolean":
            kinds.setdefault(f"{kind} category", []).append(printable(feature.name))
        else:
            kinds.setdefault(kind, []).append(printable(feature.name))
    goal = f"{len(tree.classes):,} classes" if tree.classes else "regression"
    lines = [f"Read {counted(tree.nodes[0].rows, 'row')}. Target {printable(tree.target)}: {goal}."]
    for kind, names in kinds.items():
        more = f" and {len(names) - _NAMES_SHOWN:,} more" * (len(names) > _NAMES_SHOWN)
        listing = f"{kind}: {', '.join(names[:_NAMES_SHOWN])}{more}"
        lines.append(fill(listing, 100, initial_indent="  ", subsequent_indent="    "))
    return "\n".join(lines)


def _held_out_text(tree: Tree, result: HeldOut) -> str:
    method = (
        f"{result.folds}-fold cross-validation"
        if len(result.fold_scores) > 1
        else f"{counted(result.rows, 'row')} held out of a second fit"
    )
    if not tree.classes:
        return f"R² on unseen rows: {result.score:.3f} ({method}). The mean alone scores 0.\n"
    return (
        f"Accuracy on unseen rows: {result.score:.1%} ({method}).\n"
        f"Majority-class baseline: {result.baseline:.1%}.\n"
    )
