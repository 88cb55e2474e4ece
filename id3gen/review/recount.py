"""Gives an imported tree the row counts of its training table, leaving its answers as they are."""

from math import fsum, sqrt

from msgspec.structs import replace

from ..errors import Id3genError, listed
from ..tree import Node, Tree
from .scoring import tally_rows
from .tally import Moments


def recounted(tree: Tree, data: object) -> Tree:
    tally = tally_rows(tree, data)
    if new := {label for _, label in tally.counts} - set(tree.classes):
        raise Id3genError(
            f"This is not the training table: the tree lacks the labels {listed(sorted(new))}."
        )
    numbers = tree.rule_numbers()
    nodes = list(tree.nodes)
    moments: dict[int, Moments] = {}
    for position, node in reversed(list(enumerate(nodes))):
        rule = numbers.get(position, 0)
        if tree.classes:
            parts = [nodes[child].counts for child in node.children]
            own = (tally.counts.get((rule, label), 0) for label in tree.classes)
            counts = tuple(map(sum, zip(own, *parts, strict=True)))
            nodes[position] = _with_counts(node, counts)
            continue
        sums = [tally.moments.get(rule, Moments(0, 0.0, 0.0))]
        for child in node.children:
            shift = float(nodes[child].prediction) - float(node.prediction)
            sums.append(_shifted(moments.pop(child), shift))
        rows, error, squared = (fsum(column) for column in zip(*sums, strict=True))
        moments[position] = Moments(int(rows), error, squared)
        variance = squared / rows - (error / rows) ** 2 if rows else 0.0
        nodes[position] = replace(node, rows=int(rows), deviation=sqrt(max(variance, 0.0)))
    return replace(tree, nodes=tuple(nodes))


def _with_counts(node: Node, counts: tuple[int, ...]) -> Node:
    counted = replace(node, rows=sum(counts), counts=counts, probabilities=())
    if counted.rows and counted.shares == node.shares:
        return counted
    return replace(counted, probabilities=node.shares)


def _shifted(moments: Moments, shift: float) -> Moments:
    """Restate errors about a prediction that is `shift` lower."""
    rows, error, squared = moments
    return Moments(rows, error + rows * shift, squared + 2 * shift * error + rows * shift**2)
