"""Shows the arithmetic behind each node, so that a hand calculation can be checked."""

from math import inf

from ..conditions import branch_regions
from ..errors import counted
from ..review.layout import aligned, paragraphs
from ..review.wording import answer_text, printable, region_text, unmarked, value_text
from ..tree import Node, Tree
from .grow import Grown


def trace_text(tree: Tree, grown: Grown, origins: list[int]) -> str:
    """Describe the tree's nodes, given the number that each has in `grown`."""
    features = {feature.name: feature for feature in tree.features}
    weights = grown.measure.weighted(grown.totals)[:, : grown.measure.sized].sum(axis=1)
    impurities = (grown.measure.impurity(grown.totals) / weights).clip(min=0) + 0.0
    paths: dict[int, list[str]] = {0: []}
    blocks = []
    for position, (node, origin) in enumerate(zip(tree.nodes, origins, strict=True)):
        path = paths.pop(position)
        if node.fallback:
            continue
        impurity = f"{'entropy' if tree.classes else 'variance'} {impurities[origin]:.10g}"
        lines = [" and ".join(path) or "All rows", f"  {_rows_text(tree, node)}, {impurity}"]
        if origin in grown.scores:
            table = [["feature", tree.training.criterion]]
            for name, score in zip(features, grown.scores[origin].tolist(), strict=True):
                chosen = "<- chosen" if node.test and node.test.feature == name else ""
                table.append([printable(name), _score_text(score), chosen])
            lines += [f"  {line}" for line in aligned(table, "<<<")]
        if node.test:
            feature = features[node.test.feature]
            for child, region in zip(node.children, branch_regions(node.test), strict=True):
                paths[child] = [*path, unmarked(region_text(feature, region))]
        else:
            lines.append(f"  leaf: {answer_text(node.prediction, bool(tree.classes))}")
        blocks.append(lines)
    return paragraphs(*blocks)


def _rows_text(tree: Tree, node: Node) -> str:
    pairs = zip(tree.classes, node.counts, strict=True)
    by_class = ", ".join(f"{value_text(label)}: {count:,}" for label, count in pairs if count)
    return counted(node.rows, "row") + (f" ({by_class})" if by_class else "")


def _score_text(score: float) -> str:
    return "cannot split" if score == -inf else f"{round(score, 10) + 0.0:.10f}"
