"""An outline as a flat list, so that a template can nest code without recursing."""

from typing import Literal

from msgspec import Struct

from ..conditions import Condition
from ..outline import Answer, Decision, Step


class Line(Struct, frozen=True):
    """A decision is one "if", any number of "elif", one "else" and one "end"."""

    kind: Literal["if", "elif", "else", "end", "answer"]
    #: How many decisions enclose the line.
    depth: int
    #: Set on all lines but answers.
    decision: Decision | None = None
    #: Set on "if" and "elif".
    condition: Condition | None = None
    answer: Answer | None = None


def walk(root: Step) -> list[Line]:
    """List the lines of nested if-then-else code, from top to bottom."""
    lines = []
    pending: list[tuple[Step, int] | Line] = [(root, 0)]
    while pending:
        item = pending.pop()
        if isinstance(item, Line):
            lines.append(item)
            continue
        step, depth = item
        if isinstance(step, Answer):
            lines.append(Line("answer", depth, answer=step))
            continue
        pending += Line("end", depth, step), (step.otherwise, depth + 1), Line("else", depth, step)
        for index, case in reversed(list(enumerate(step.cases))):
            opening = Line("elif" if index else "if", depth, step, case.condition)
            pending += (case.then, depth + 1), opening
    return lines
