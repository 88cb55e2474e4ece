"""A tree as the flat list of branches that text, pictures and rule tables are made from."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from msgspec.structs import replace

from ..conditions import Region
from ..outline import Answer, Decision, Step, outline, steps
from ..tree import Feature, Node, Tree
from .wording import Path, answer_text


@dataclass(eq=False, slots=True)
class Branch:
    """The root, or one outcome of a test, with the training rows that came to it."""

    step: Step
    rows: int
    counts: tuple[int, ...]
    first_rule: int
    #: The tree's own leaf. None where the branch goes on to a test.
    leaf: Node | None = None
    #: In the order of their rule numbers.
    children: "list[Branch]" = field(default_factory=list)
    parent: "Branch | None" = None
    #: The values of the parent's feature that come here, given the tests above.
    region: Region = Region()  # noqa: RUF009 (immutable)

    @property
    def feature(self) -> Feature:
        """The feature that this branch goes on to test."""
        assert isinstance(self.step, Decision)
        return self.step.feature

    @property
    def answer(self) -> Answer:
        assert isinstance(self.step, Answer)
        return self.step

    @property
    def test(self) -> tuple[Feature, Region]:
        """What the parent's test asks, without a bound that an earlier test has settled."""
        assert self.parent
        region = self.region
        if not self.parent.feature.categorical:
            siblings = [each.region for each in self.parent.children]
            cuts = {each.above for each in siblings} & {each.at_most for each in siblings}
            above, at_most = (b if b in cuts else None for b in (region.above, region.at_most))
            region = replace(region, above=above, at_most=at_most)
        return self.parent.feature, region

    @property
    def label(self) -> str:
        return answer_text(self.answer.label, classification=bool(self.answer.probabilities))


def branches(tree: Tree) -> list[Branch]:
    """List the branches that a row can take, parents first and in the order of their rules."""
    leaves = {number: tree.nodes[position] for position, number in tree.rule_numbers().items()}
    root = outline(tree)
    built: dict[Step, Branch] = {}
    for step, _ in reversed(list(steps(root))):
        if isinstance(step, Answer):
            leaf = leaves[step.rule]
            counts = leaf.counts or (0,) * len(tree.classes)
            built[step] = Branch(step, leaf.rows, counts, step.rule, leaf)
        else:
            built[step] = _fork(step, [built.pop(each) for each in step.branches])
    ordered, pending = [], [built[root]]
    while pending:
        ordered.append(branch := pending.pop())
        pending += reversed(branch.children)
    return ordered


def leaf_paths(root: Branch) -> Iterator[tuple[Branch, Path]]:
    """Yield each leaf with all that its path asks of a row, in the order of the rules."""
    pending: list[tuple[Branch, dict[str, tuple[Feature, Region]]]] = [(root, {})]
    while pending:
        branch, path = pending.pop()
        if branch.leaf:
            yield branch, list(path.values())
        for child in reversed(branch.children):
            pending.append((child, path | {branch.feature.name: (branch.feature, child.region)}))


def _fork(step: Decision, children: list[Branch]) -> Branch:
    ordered = sorted(children, key=lambda child: child.first_rule)
    counts = tuple(map(sum, zip(*(child.counts for child in children), strict=True)))
    rows = sum(child.rows for child in children)
    fork = Branch(step, rows, counts, ordered[0].first_rule, children=ordered)
    for child, region in zip(children, step.regions, strict=True):
        child.parent, child.region = fork, region
    return fork
