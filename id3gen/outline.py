"""A tree reduced to what the wanted outputs need. Every target and rule table starts here."""

from collections.abc import Collection, Hashable, Iterable, Iterator
from math import fsum
from typing import Literal

from msgspec import Struct

from .conditions import Condition, Region, branch_regions
from .errors import Id3genError, unknown_name
from .tree import Feature, Node, Tree, Value

Output = Literal["label", "probability", "rule"]
OUTPUTS: tuple[Output, ...] = ("label", "probability", "rule")


class Answer(Struct, frozen=True, eq=False):
    """The result of one leaf, or of several leaves that give the same outputs."""

    #: The rule numbers of those leaves, ascending.
    rules: tuple[int, ...]
    label: Value
    #: In the order of `Tree.classes`. Empty in regression.
    probabilities: tuple[float, ...]
    support: int
    #: The share of the supporting rows that have the label. None in regression or with no rows.
    confidence: float | None

    @property
    def rule(self) -> int:
        return self.rules[0]


class Case(Struct, frozen=True, eq=False):
    condition: Condition
    then: "Answer | Decision"


class Decision(Struct, frozen=True, eq=False):
    """Tests on one feature. No two cases overlap, and a missing value satisfies none of them."""

    feature: Feature
    cases: tuple[Case, ...]
    otherwise: "Answer | Decision"
    #: False where the path has already sent missing values elsewhere, so no guard is needed.
    may_be_missing: bool
    #: The values that take each case and then `otherwise`, given the path so far.
    regions: tuple[Region, ...]

    @property
    def branches(self) -> "tuple[Answer | Decision, ...]":
        return (*(case.then for case in self.cases), self.otherwise)


class Rule(Struct, frozen=True, eq=False):
    """One path, with at most two conditions a feature. Exactly one rule matches any row."""

    conditions: tuple[Condition, ...]
    answer: Answer


Step = Answer | Decision


def chosen_outputs(tree: Tree, output: str | Iterable[str]) -> tuple[Output, ...]:
    """Check the names given to `--output`, and put them in their usual order."""
    wanted = [name.strip() for name in (output.split(",") if isinstance(output, str) else output)]
    for name in wanted or [""]:
        if name not in OUTPUTS:
            raise unknown_name("output", name, OUTPUTS)
    if "probability" in wanted and not tree.classes:
        raise Id3genError("A regression tree has no probabilities. Ask for label, rule or both.")
    return tuple(name for name in OUTPUTS if name in wanted)


def outline(tree: Tree, outputs: Collection[Output] = OUTPUTS) -> Step:
    """Drop the branches that no row can take, and merge those that give the same outputs."""
    features = {feature.name: feature for feature in tree.features}
    live = _live_branches(tree)
    # Subtrees that behave alike share a shape number, found bottom-up.
    shapes: dict[Hashable, int] = {}
    drafts: dict[int, _Draft] = {}
    for position in reversed(live):
        node = tree.nodes[position]
        reach, branches = live[position]
        if node.test is None:
            key: Hashable = (
                node.prediction,
                node.shares if "probability" in outputs else None,
                position if "rule" in outputs else None,
            )
            drafts[position] = _Draft(shapes.setdefault(key, len(shapes)), leaves=[position])
            continue
        merged: dict[int, tuple[list[Region], _Draft]] = {}
        for child, region in branches:
            draft = drafts.pop(child)
            regions, kept = merged.setdefault(draft.shape, ([], draft))
            regions.append(region)
            if kept is not draft:
                kept.absorb(draft)
        if len(merged) == 1:
            drafts[position] = kept
            continue
        joined = [(_union(regions), draft) for regions, draft in merged.values()]
        key = (node.test.feature, reach, *((region, draft.shape) for region, draft in joined))
        shape = shapes.setdefault(key, len(shapes))
        drafts[position] = _Draft(shape, [], features[node.test.feature], reach, joined)
    return _finish(tree, drafts[0])


def rules(root: Step) -> list[Rule]:
    """List every path of an outline, by rule number."""
    found = []
    pending: list[tuple[Step, dict[str, tuple[Condition, ...]]]] = [(root, {})]
    while pending:
        step, path = pending.pop()
        if isinstance(step, Answer):
            found.append(Rule(tuple(each for group in path.values() for each in group), step))
            continue
        for branch, region in zip(step.branches, step.regions, strict=True):
            conditions = tuple(region.conditions(step.feature))
            pending.append((branch, path | {step.feature.name: conditions}))
    return sorted(found, key=lambda rule: rule.answer.rule)


def steps(root: Step) -> Iterator[tuple[Step, int]]:
    """Yield each step of an outline with its depth, parents first, in the order of the cases."""
    pending = [(root, 0)]
    while pending:
        step, depth = pending.pop()
        yield step, depth
        if isinstance(step, Decision):
            pending.extend((branch, depth + 1) for branch in reversed(step.branches))


class _Draft(Struct, eq=False):
    shape: int
    leaves: list[int]
    feature: Feature | None = None
    reach: Region = Region()
    branches: "list[tuple[Region, _Draft]]" = []

    def absorb(self, twin: "_Draft") -> None:
        pending = [(self, twin)]
        while pending:
            kept, dropped = pending.pop()
            kept.leaves += dropped.leaves
            pairs = zip(kept.branches, dropped.branches, strict=True)
            pending.extend((ours, theirs) for (_, ours), (_, theirs) in pairs)


def _live_branches(tree: Tree) -> dict[int, tuple[Region, list[tuple[int, Region]]]]:
    """For each node that a row can reach: its feature's possible values, and where they go."""
    live: dict[int, tuple[Region, list[tuple[int, Region]]]] = {}
    # A boolean has no third value, so a branch for unseen ones is dead once both are named.
    booleans = (feature.name for feature in tree.tested_features() if feature.type == "boolean")
    paths = {0: dict.fromkeys(booleans, Region(only=frozenset({False, True})))}
    for position, node in enumerate(tree.nodes):
        if (path := paths.pop(position, None)) is None:
            continue
        reach, branches = Region(), []
        if node.test:
            reach = path.get(node.test.feature, reach)
            for child, region in zip(node.children, branch_regions(node.test), strict=True):
                if not (narrowed := region & reach).empty:
                    branches.append((child, narrowed))
                    paths[child] = path | {node.test.feature: narrowed}
        live[position] = reach, branches
    return live


def _union(regions: list[Region]) -> Region:
    """Join branches of one test. Only category tests have three or more, so bounds never meet."""
    if len(regions) == 1:
        return regions[0]
    missing = any(region.missing for region in regions)
    named = frozenset(value for region in regions for value in region.only or ())
    for region in regions:
        if region.present and region.only is None:
            return Region(missing, excluded=region.excluded - named)
    return Region(missing, only=named) if named else Region(missing, present=False)


def _finish(tree: Tree, root: _Draft) -> Step:
    numbers = tree.rule_numbers()
    drafts = [root]
    for draft in drafts:
        drafts.extend(branch for _, branch in draft.branches)
    built: dict[_Draft, Step] = {}
    for draft in reversed(drafts):
        if draft.feature is None:
            leaves = {numbers[position]: tree.nodes[position] for position in sorted(draft.leaves)}
            built[draft] = _answer(tree, leaves)
        else:
            branches = [(region, built.pop(branch)) for region, branch in draft.branches]
            built[draft] = _decision(draft.feature, draft.reach, branches)
    return built[root]


def _answer(tree: Tree, leaves: dict[int, Node]) -> Answer:
    first, *_ = nodes = list(leaves.values())
    support = sum(node.rows for node in nodes)
    shares, confidence = first.shares, None
    if support and tree.classes:
        label = tree.classes.index(first.prediction)
        confidence = sum(node.counts[label] for node in nodes if node.rows) / support
        if any(node.shares != shares for node in nodes):
            weighted = ([share * node.rows for share in node.shares] for node in nodes)
            shares = tuple(fsum(column) / support for column in zip(*weighted, strict=True))
    return Answer(tuple(leaves), first.prediction, shares, support, confidence)


def _decision(feature: Feature, reach: Region, branches: list[tuple[Region, Step]]) -> Decision:
    """Write last the branch that missing values take, so that no case needs to mention them."""

    def claim_to_be_last(branch: tuple[Region, Step]) -> tuple[bool, bool, int]:
        region, _ = branch
        return region.missing, region.only is None, len(region.only or ())

    last = max(reversed(branches), key=claim_to_be_last)
    others = [branch for branch in branches if branch is not last]
    cases = tuple(Case(_narrowing(feature, reach, region), step) for region, step in others)
    regions = tuple(region for region, _ in (*others, last))
    return Decision(feature, cases, last[1], reach.missing, regions)


def _narrowing(feature: Feature, reach: Region, region: Region) -> Condition:
    """Give the one condition that picks `region` out of `reach`."""
    news = Region(
        missing=False,
        above=None if region.above == reach.above else region.above,
        at_most=None if region.at_most == reach.at_most else region.at_most,
        only=None if region.only == reach.only else region.only,
        excluded=region.excluded - reach.excluded,
    )
    (condition,) = news.conditions(feature)
    return condition
