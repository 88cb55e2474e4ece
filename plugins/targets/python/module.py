"""Divides an outline into functions of early returns, and spells their statements."""

import keyword
import re
from dataclasses import dataclass, field
from typing import Literal

from id3gen import Answer, Compilation, Condition, Decision, Feature, Id3genError, steps
from id3gen.compiler import identifiers

from .spelling import WHOLE_NUMBERS, Reader, python, reader_for

Step = Answer | Decision

#: Python refuses 100 levels of indentation, and people give up long before.
_MOST_NESTING = 12
_MOST_RETURNS = 256
#: Half of Python's default recursion limit, which leaves the caller the rest.
_MOST_CALLS = 500
_WIDEST_SET = 50
#: Listed, since `dir(builtins)` differs between interpreters and would change the output.
_BUILTINS = "bool float int isinstance round set str type TypeError ValueError"
#: What the templates name, and `l`, which linters take for a digit.
_OWN_NAMES = "row x l date datetime isnan nan Number OUTPUTS UnseenCategoryError"
_RESERVED = frozenset({*keyword.kwlist, *_BUILTINS.split(), *_OWN_NAMES.split()})


@dataclass(frozen=True)
class Comparison:
    variable: str
    op: str
    #: The literals of a set, or the one literal or constant to compare with.
    values: list[str]
    is_set: bool
    #: Whether a missing value would raise or pass, were it not ruled out first.
    guarded: bool
    gives_nan: bool


@dataclass(frozen=True)
class Statement:
    kind: Literal["read", "if", "return", "call"]
    depth: int
    feature: Feature | None = None
    comparison: Comparison | None = None
    answer: Answer | None = None
    #: The number of the function to call.
    part: int = 0


@dataclass
class Function:
    root: Step
    #: How many calls lead here from the public function.
    calls: int
    statements: list[Statement] = field(default_factory=list)


def context(compilation: Compilation) -> dict[str, object]:
    name, unseen = compilation.options["name"], compilation.options["unseen"]
    if not re.fullmatch(r"[A-Za-z]\w*", str(name), re.ASCII) or name in _RESERVED:
        raise Id3genError(f"{name!r} cannot name the Python function. Try one like 'predict'.")
    if unseen not in ("allow", "error"):
        raise Id3genError(f"The option unseen is 'allow' or 'error', not {unseen!r}.")
    tested = compilation.tree.tested_features()
    checked = [feature for feature in tested if feature.categorical and unseen == "error"]
    module = _Module(compilation.outline, tested, name)
    used = {module.readers[feature.name].name for feature in (*module.read, *checked)}
    return {
        "functions": module.functions,
        "variables": module.variables,
        "readers": module.readers,
        "used": (used | {"_number"}) if "_integer" in used else used,
        "uses_isnan": module.uses_isnan,
        "reads_whole_numbers": WHOLE_NUMBERS in (module.readers[f.name] for f in module.read),
        "sets": module.sets,
        "checked": checked,
        "returns_a_test": _returns_a_test(compilation),
    }


def _returns_a_test(compilation: Compilation) -> bool:
    """Say whether a linter would have `if c: return True` shortened, losing the rules' comments."""
    return compilation.outputs == ("label",) and any(
        all(isinstance(each, Answer) and isinstance(each.label, bool) for each in step.branches)
        for step, _ in steps(compilation.outline)
        if isinstance(step, Decision)
    )


class _Module:
    def __init__(self, root: Step, features: tuple[Feature, ...], name: str) -> None:
        decisions = [step for step, _ in steps(root) if isinstance(step, Decision)]
        huge = {
            decision.feature.name
            for decision in decisions
            if isinstance(bound := decision.cases[0].condition.value, int | float)
            and abs(bound) >= 2**53
        }
        self.readers: dict[str, Reader] = {
            feature.name: reader_for(feature, huge=feature.name in huge) for feature in features
        }
        self.variables = identifiers(self.readers, _RESERVED | {name}, any_script=True)
        self.read = {decision.feature.name: decision.feature for decision in decisions}.values()
        self.uses_isnan = False
        #: The sets too long to write in place: each one's literals, and its constant's name.
        self.sets: dict[tuple[str, ...], str] = {}
        self._returns: dict[Step, int] = {}
        for decision in reversed(decisions):
            self._returns[decision] = sum(self._returns.get(each, 1) for each in decision.branches)
        self.functions = [Function(root, 0)]
        for function in self.functions:
            self._write(function)

    def _write(self, function: Function) -> None:
        """Write the cases of each decision as `if`s, and let `otherwise` simply follow them."""
        write = function.statements.append
        pending: list[Statement | tuple[Step, int, frozenset[str]]] = [
            (function.root, 0, frozenset())
        ]
        large = self._returns.get(function.root, 1) > _MOST_RETURNS
        while pending:
            if isinstance(item := pending.pop(), Statement):
                write(item)
                continue
            step, depth, known = item
            if isinstance(step, Answer):
                write(Statement("return", depth, answer=step))
            elif depth >= _MOST_NESTING or (large and 8 < self._returns[step] <= _MOST_RETURNS):
                write(Statement("call", depth, part=self._add_part(step, function)))
            else:
                if step.feature.name not in known:
                    write(Statement("read", depth, step.feature))
                    known |= {step.feature.name}
                pending.append((step.otherwise, depth, known))
                for case in reversed(step.cases):
                    comparison = self._comparison(case.condition, step.may_be_missing)
                    pending.append((case.then, depth + 1, known))
                    pending.append(Statement("if", depth, comparison=comparison))

    def _add_part(self, root: Step, caller: Function) -> int:
        if caller.calls == _MOST_CALLS:
            raise Id3genError(
                f"The tree nests more than {_MOST_CALLS * _MOST_NESTING:,} tests, which is past"
                " Python's recursion limit. Learn it again with --max-depth or --max-leaves."
            )
        self.functions.append(Function(root, caller.calls + 1))
        return len(self.functions) - 1

    def _comparison(self, condition: Condition, may_be_missing: bool) -> Comparison:
        feature, value = condition.feature, condition.value
        variable, gives_nan = self.variables[feature.name], self.readers[feature.name].gives_nan
        op: str = condition.op
        # NaN fails `<=` and `>` by itself, where None raises.
        safe = op == "in" or (gives_nan and op in ("<=", ">"))
        guarded = op == "is present" or (may_be_missing and not safe)
        self.uses_isnan |= guarded and gives_nan
        operands = value if isinstance(value, tuple) else () if value is None else (value,)
        values = [python(operand, feature) for operand in operands]
        if len(values) > 1 and len(", ".join(values)) > _WIDEST_SET:
            constant = f"_{variable.upper()}_{len(self.sets) + 1}"
            values = [self.sets.setdefault(tuple(values), constant)]
        elif len(values) == 1 and feature.type == "boolean":
            op = "is" if op == "in" else "is not"
        elif len(values) == 1:
            op = {"in": "==", "not in": "!="}.get(op, op)
        return Comparison(variable, op, values, len(values) > 1, guarded, gives_nan)
