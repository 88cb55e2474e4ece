"""Measures learning options on rows that the tree has not seen."""

from dataclasses import dataclass
from statistics import fmean

from msgspec.structs import replace

from ..errors import Id3genError
from ..scorer import Scorer
from ..settings import Settings
from ..tree import Node, Tree
from .fit import fit
from .source import FoldResult, Source

# Above this many rows, one fold is as sure a measure as five are of a small table.
_ROWS_FOR_ONE_FOLD = 20_000
_USUAL_FOLDS = 5


@dataclass(frozen=True)
class HeldOut:
    """Accuracy, or R² in regression, weighted by any row weights."""

    score: float
    #: The score of always answering with the training rows' majority class, or their mean.
    baseline: float
    #: How many rows were tested.
    rows: int
    folds: int
    mean_leaves: float
    #: One for each fold that was tested.
    fold_scores: tuple[float, ...]


def held_out(source: Source, settings: Settings, scorer: Scorer, folds: int | None) -> HeldOut:
    """Cross-validate. With no number of folds, do only as much work as the table's size needs."""
    rows = source.overview.rows
    tested = 1 if folds is None and rows > _ROWS_FOR_ONE_FOLD else None
    folds = min(_USUAL_FOLDS, rows) if folds is None else folds
    if not isinstance(folds, int) or not 2 <= folds <= rows:
        raise Id3genError(f"Cannot cut {rows:,} rows into {folds} folds. Give 2 to {rows:,} folds.")
    results, leaves = [], []
    for fold in range(tested or folds):
        tree = fit(source.without_fold(fold, folds), settings, scorer)
        result = source.test_on_fold(tree, fold, folds)
        if settings.class_weight or settings.costs:
            # These move the root's own label away from the majority.
            majority = source.test_on_fold(_majority_tree(tree), fold, folds)
            result = result._replace(baseline_loss=majority.loss)
        results.append(result)
        leaves.append(tree.n_leaves)
    total = FoldResult(*map(sum, zip(*results, strict=True)))

    def score(result: FoldResult, loss: float) -> float:
        scale = result.weight if source.overview.target.categorical else result.baseline_loss
        return 1 - loss / scale if scale else 0.0

    return HeldOut(
        score(total, total.loss),
        score(total, total.baseline_loss),
        total.rows,
        folds,
        fmean(leaves),
        tuple(score(result, result.loss) for result in results),
    )


def _majority_tree(tree: Tree) -> Tree:
    root = tree.nodes[0]
    label = tree.classes[root.counts.index(max(root.counts))]
    return replace(tree, nodes=(Node(label, root.rows, root.counts),))
