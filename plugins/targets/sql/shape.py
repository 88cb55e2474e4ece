"""Arranges an outline as WHEN arms that nest no deeper than an engine allows.

The first arm that matches wins, so a test in the ELSE position continues the same CASE and only a
test under THEN nests. A tree that is too deep has each test's deepest branch moved to the ELSE
position, which leaves at most log2(leaves) levels. Any still in excess are joined with AND.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from id3gen import Answer, Condition, Decision, steps

Step = Answer | Decision
_OPPOSITES: dict[str, Literal["<=", ">", "in", "not in", "is missing"]] = {
    "<=": ">",
    ">": "<=",
    "in": "not in",
    "not in": "in",
    "is present": "is missing",
}


class Check(NamedTuple):
    condition: Condition
    may_be_missing: bool


class Arm(NamedTuple):
    """WHEN all checks hold (ELSE without any) give the answer (open a CASE without one)."""

    #: 1 in the outermost CASE. The ELSE arm is the last of its CASE.
    depth: int
    checks: tuple[Check, ...]
    answer: Answer | None


def arms(root: Step, most_levels: int) -> Iterator[Arm]:
    """Yield the arms of the outermost CASE and of those inside it, in writing order."""
    too_deep = _levels(root, reorder=False)[root] > most_levels
    levels = _levels(root, reorder=True) if too_deep else None
    pending: list[tuple[int, tuple[Check, ...], Step]] = [(1, (), root)]
    while pending:
        depth, checks, step = pending.pop()
        if isinstance(step, Answer):
            yield Arm(depth, checks, step)
        elif checks and depth < most_levels:
            yield Arm(depth, checks, None)
            pending.append((depth + 1, (), step))
        else:
            *cases, (_, last) = _branches(step, levels)
            pending.append((depth, checks, last))
            pending += (
                (depth, (*checks, Check(condition, step.may_be_missing)), then)
                for condition, then in reversed(cases)
                if condition
            )


def _branches(
    decision: Decision, levels: dict[Step, int] | None
) -> list[tuple[Condition | None, Step]]:
    """List the branches in the order of testing. The last has no condition."""
    cases = [(case.condition, case.then) for case in decision.cases]
    if levels:
        moved = max(cases, key=lambda case: levels[case[1]])
        condition, deepest = moved
        if levels[deepest] > levels[decision.otherwise]:
            opposite = Condition(condition.feature, _OPPOSITES[condition.op], condition.value, True)
            others = [case for case in cases if case is not moved]
            return [*others, (opposite, decision.otherwise), (None, deepest)]
    return [*cases, (None, decision.otherwise)]


def _levels(root: Step, *, reorder: bool) -> dict[Step, int]:
    """Count the levels of CASE that each step needs."""
    levels: dict[Step, int] = {}
    for step, _ in reversed(list(steps(root))):
        if isinstance(step, Answer):
            levels[step] = 0
        else:
            *nested, last = (
                levels[then] for _, then in _branches(step, levels if reorder else None)
            )
            levels[step] = max(last, max(nested) + 1)
    return levels
