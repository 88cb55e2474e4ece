"""Builds a valid `Tree` from a nested sketch of its tests and leaves."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random

from msgspec.structs import replace

from ..tree import CategoryTest, Feature, Node, Test, ThresholdTest, Training, Tree, Value


@dataclass(frozen=True)
class Leaf:
    """A float prediction makes the tree a regression."""

    prediction: Value
    #: Training rows by label. The default is one row, of the predicted label.
    counts: Mapping[Value, int] | None = None
    probabilities: tuple[float, ...] = ()


@dataclass(frozen=True)
class Split:
    test: Test
    children: "Sequence[Sketch]"


#: Stands for the leaf that gives its parent's answer to unseen values.
FALLBACK = None
Sketch = Leaf | Split | None


def tree_from(root: Sketch, *features: Feature, target: str = "y") -> Tree:
    """Number the nodes, add up their counts, and list each feature's categories."""
    sketches, children = _in_preorder(root)
    tallies: list[Counter[Value]] = [Counter() for _ in sketches]
    for position, sketch in reversed(list(enumerate(sketches))):
        if isinstance(sketch, Leaf):
            tallies[position].update(sketch.counts or [sketch.prediction])
        for child in children[position]:
            tallies[position].update(tallies[child])
    labels = sorted(tallies[0])
    classes = () if isinstance(labels[0], float) else tuple(labels)

    nodes: dict[int, Node] = {}
    named: defaultdict[str, set[Value]] = defaultdict(set)
    for position, (sketch, tally) in enumerate(zip(sketches, tallies, strict=True)):
        counts = tuple(tally[label] for label in classes)
        if isinstance(sketch, Leaf):
            nodes[position] = Node(sketch.prediction, tally.total(), counts, sketch.probabilities)
        elif isinstance(sketch, Split):
            commonest = max(sorted(tally), key=tally.__getitem__)
            below = tuple(children[position])
            node = Node(commonest, tally.total(), counts, test=sketch.test, children=below)
            nodes[position] = node
            fallback = Node(commonest, 0, (0,) * len(classes), node.shares, fallback=True)
            nodes.update((child, fallback) for child in below if sketches[child] is FALLBACK)
            if isinstance(sketch.test, CategoryTest):
                named[sketch.test.feature].update(*sketch.test.groups)
    listed = tuple(
        replace(feature, categories=tuple(sorted(named[feature.name].union(feature.categories))))
        for feature in features
    )
    ordered = tuple(nodes[position] for position in range(len(sketches)))
    return Tree(target, listed, classes, ordered, Training("compact"))


def chain_tree(depth: int) -> Tree:
    """Give a tree with one leaf at each level, where the long branch changes sides."""
    sketch: Sketch = Leaf("end")
    for level in reversed(range(depth)):
        leaf = Leaf(f"c{level % 3}")
        if level % 2:
            sketch = Split(ThresholdTest("b", depth - level + 0.5, 0), [sketch, leaf])
        else:
            sketch = Split(ThresholdTest("a", level + 0.5, int(level % 8 != 6)), [leaf, sketch])
    return tree_from(sketch, Feature("a", "number"), Feature("b", "number"))


def balanced_tree(n_leaves: int, seed: int = 0) -> Tree:
    """Give a bushy tree of five classes over six number columns and two text columns."""
    random = Random(seed)
    letters = tuple("abcdefgh")
    features = [Feature(f"x{index}", "number", gaps=True) for index in range(6)]
    features += [Feature(f"c{index}", "text", True, letters) for index in range(2)]
    space = {feature.name: feature.categories or range(1 << 20) for feature in features}
    top: list[Sketch] = []
    pending = [(top, n_leaves, space)]
    while pending:
        siblings, size, space = pending.pop()
        if size == 1:
            counts: dict[Value, int] = {label: random.randint(1, 20) for label in "ABCDE"}
            siblings.append(Leaf(max(counts, key=counts.__getitem__), counts))
            continue
        name = random.choice([name for name, values in space.items() if len(values) > 1])
        values = space[name]
        cut = max(1, round(len(values) * random.uniform(0.35, 0.65)))
        low, high, missing = values[:cut], values[cut:], random.randrange(2)
        test = (
            ThresholdTest(name, low[-1] / 100, missing)
            if isinstance(low, range)
            else CategoryTest(name, (low, tuple(high)), missing, random.randrange(2))
        )
        below: list[Sketch] = []
        siblings.append(Split(test, below))
        pending.append((below, size - size // 2, space | {name: high}))
        pending.append((below, size // 2, space | {name: low}))
    return tree_from(top[0], *features)


def _in_preorder(root: Sketch) -> tuple[list[Sketch], list[list[int]]]:
    sketches: list[Sketch] = []
    children: list[list[int]] = []
    pending: list[tuple[Sketch, list[int]]] = [(root, [])]
    while pending:
        sketch, siblings = pending.pop()
        siblings.append(len(sketches))
        sketches.append(sketch)
        children.append([])
        if isinstance(sketch, Split):
            pending += [(child, children[-1]) for child in reversed(sketch.children)]
    return sketches, children
