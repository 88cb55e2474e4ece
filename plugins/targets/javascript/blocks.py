"""Lays an outline out as lists of first-match tests, which nest little however deep the tree."""

from dataclasses import dataclass, field

from id3gen import Answer, Condition, Decision, Feature, Tree, steps

#: Past this nesting the largest branch is written last, unindented, so each further level holds
#: at most half of the leaves.
_NATURAL_NESTING = 8


@dataclass(frozen=True)
class Arm:
    condition: Condition
    #: Whether the arm takes the rows that fail the condition, missing values among them.
    negated: bool
    #: False where the path has already sent missing values elsewhere.
    may_be_missing: bool
    then: "Block"


@dataclass(eq=False)
class Block:
    """The first arm that matches decides. If none does, `answer` is the result."""

    arms: list[Arm] = field(default_factory=list)
    answer: Answer = field(init=False)


def blocks(root: Answer | Decision) -> list[Block]:
    """List an outline's blocks, outermost first."""
    leaves: dict[Answer | Decision, int] = {}
    for step, _ in reversed(list(steps(root))):
        leaves[step] = 1 if isinstance(step, Answer) else sum(leaves[b] for b in step.branches)

    work = [(Block(), root, 0)]
    for block, step, nesting in work:
        while isinstance(step, Decision):
            tests = [(case.condition, False, case.then) for case in step.cases]
            last = step.otherwise
            largest = max(step.cases, key=lambda case: leaves[case.then])
            if nesting >= _NATURAL_NESTING and leaves[largest.then] > leaves[last]:
                tests = [test for test in tests if test[2] is not largest.then]
                tests.append((largest.condition, True, last))
                last = largest.then
            for condition, negated, branch in tests:
                block.arms.append(Arm(condition, negated, step.may_be_missing, Block()))
                work.append((block.arms[-1].then, branch, nesting + 1))
            step = last
        block.answer = step
    return [block for block, _, _ in work]


def features_tested(tree: Tree, laid_out: list[Block]) -> list[Feature]:
    """Give the features that are still tested once branches have merged, in column order."""
    names = {arm.condition.feature.name for block in laid_out for arm in block.arms}
    return [feature for feature in tree.features if feature.name in names]
