"""What the user should know about a finished tree."""

from ..errors import counted, listed
from ..settings import Settings
from ..tree import Tree
from .source import Overview

_FEW_ROWS = 50
_GIVEAWAY_SHARE = 0.99


def advice(tree: Tree, overview: Overview, settings: Settings) -> list[str]:
    remarks = [_too_small(tree, settings), _never_predicted(tree, settings), _giveaway(tree)]
    if overview.whole_weights and (overview.largest_weight or 0) >= 1000 and settings.pruned:
        remarks.append(
            "Whole-number weights count as that many repeated rows, so large ones weaken pruning. "
            "If they are only proportions, divide them by their mean."
        )
    return [remark for remark in remarks if remark]


def _too_small(tree: Tree, settings: Settings) -> str | None:
    rows = tree.nodes[0].rows
    if not settings.pruned or rows >= _FEW_ROWS:
        return None
    return (
        f"With {counted(rows, 'row')}, pruning cannot tell a real test from luck and may drop it. "
        "To fit these rows as they are, use --no-prune or --algorithm id3."
    )


def _never_predicted(tree: Tree, settings: Settings) -> str | None:
    if not tree.classes:
        constant = "No test was worth making, so the tree gives every row the mean."
        return constant if tree.n_leaves == 1 else None
    if len(tree.classes) == 1:
        return f"Every row has the label {tree.classes[0]!r}, so there is nothing to learn."
    predicted = {node.prediction for node in tree.nodes if node.test is None}
    if not (absent := [label for label in tree.classes if label not in predicted]):
        return None
    if settings.class_weight or settings.costs:
        remedy = "Give it more weight or cost, or allow a larger tree"
    else:
        remedy = "If that matters, use --class-weight balanced or --costs"
    if tree.n_leaves > 1:
        remedy += ", or rank rows with --output probability"
    return f"The tree never predicts {listed(absent)}. {remedy}."


def _giveaway(tree: Tree) -> str | None:
    """Notice where the tests on the root's feature alone remove nearly all of the error."""
    root = tree.nodes[0]
    if root.test is None or root.rows < _FEW_ROWS:
        return None
    errors, pending = [], [root]
    for node in pending:
        errors.append(
            node.rows - max(node.counts) if node.counts else node.rows * node.deviation**2
        )
        if node.test and node.test.feature == root.test.feature:
            pending += [tree.nodes[child] for child in node.children]
            errors[-1] = 0 if node is not root else errors[-1]
    if sum(errors[1:]) > (1 - _GIVEAWAY_SHARE) * errors[0]:
        return None
    return (
        f"Column {root.test.feature!r} alone gives away {tree.target!r}. If it is not known "
        "before the outcome, leave it out with --ignore."
    )
