"""Evaluates JSON rules from their text alone, and checks that exactly one matches each row.

Every rule is tried on every row. A set of rows is one integer with a bit for each, which keeps
that quick for thousands of rules.
"""

import json
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime
from functools import cached_property, reduce
from itertools import accumulate, chain
from operator import and_, or_
from typing import Any, Literal

import msgspec

from id3gen import Reply, Run, Trial
from id3gen.compiler import Row

Value = bool | int | float | str

_ENGINE = "the JSON rule evaluator"
_BATCH = 8192


class _Condition(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    feature: str
    op: Literal["<=", ">", "in", "not in", "is missing", "is present"]
    missing: bool
    value: Value | tuple[Value, ...] | None = None


class _Rule(msgspec.Struct):
    id: int
    #: Left as text, by which a condition that many rules share is evaluated once.
    when: list[msgspec.Raw]
    then: Value
    probability: dict[str, float] | None = None


class _Feature(msgspec.Struct):
    name: str
    type: Literal["number", "integer", "text", "boolean", "date", "timestamp"]


class _Rules(msgspec.Struct):
    format: Literal["id3gen-rules"]
    version: Literal[1]
    outputs: list[str]
    features: list[_Feature]
    rules: list[_Rule]


def run(trial: Trial) -> Run:
    try:
        document = msgspec.json.decode(trial.code, type=_Rules)
        answers = [_reply(rule, document, trial.tree.classes) for rule in document.rules]
        whens = [[*map(bytes, rule.when)] for rule in document.rules]
        conditions = {
            text: msgspec.json.decode(text, type=_Condition)
            for text in dict.fromkeys(chain(*whens))
        }
        rules = list(zip(whens, answers, strict=True))
        types = {feature.name: feature.type for feature in document.features}
        known = {feature.name for feature in trial.tree.tested_features()}
        if strays := sorted({each.feature for each in conditions.values()} - known):
            return Run(_ENGINE, [], [f"The file tests {strays[0]!r}, which the tree does not."])
        replies = [
            reply
            for start in range(0, len(trial.rows), _BATCH)
            for reply in _evaluate(rules, conditions, types, trial.rows[start : start + _BATCH])
        ]
    except (ValueError, TypeError, msgspec.DecodeError) as error:
        return Run(_ENGINE, [], [f"The file does not hold valid rules: {error}."])
    except KeyError as name:
        return Run(_ENGINE, [], [f"The file and the tree differ in the feature or label {name}."])
    return Run(_ENGINE, replies)


def _reply(rule: _Rule, document: _Rules, classes: Sequence[Value]) -> Reply:
    shares = None
    if rule.probability is not None:
        keys = [label if isinstance(label, str) else json.dumps(label) for label in classes]
        shares = tuple(rule.probability[key] for key in dict.fromkeys([*keys, *rule.probability]))
    return Reply(rule.then, shares, rule.id if "rule" in document.outputs else None)


def _evaluate(
    rules: Sequence[tuple[list[bytes], Reply]],
    conditions: Mapping[bytes, _Condition],
    types: Mapping[str, str],
    rows: Sequence[Row],
) -> list[Reply]:
    tested = {condition.feature for condition in conditions.values()}
    columns = {name: _Column(types[name], [row[name] for row in rows]) for name in sorted(tested)}
    satisfying = {text: columns[each.feature].satisfying(each) for text, each in conditions.items()}
    replies = [Reply(error="no rule matches")] * len(rows)
    taken = clashing = 0
    for when, answer in rules:
        matching = reduce(and_, map(satisfying.__getitem__, when), (1 << len(rows)) - 1)
        clashing |= matching & taken
        matching &= ~taken
        taken |= matching
        _assign(replies, matching, answer)
    _assign(replies, clashing, Reply(error="more than one rule matches"))
    return replies


def _assign(replies: list[Reply], rows: int, reply: Reply) -> None:
    while rows:
        row = rows.bit_length() - 1
        replies[row] = reply
        rows ^= 1 << row


class _Column:
    def __init__(self, kind: str, values: list[Any]) -> None:
        self._kind = kind
        self._missing = 0
        self._by_value: dict[Any, int] = {}
        for row, value in enumerate(values):
            if value is None or value != value:
                self._missing |= 1 << row
            else:
                self._by_value[value] = self._by_value.get(value, 0) | 1 << row
        self._present = (1 << len(values)) - 1 ^ self._missing

    def satisfying(self, condition: _Condition) -> int:
        op, value = condition.op, condition.value
        if op in ("<=", ">"):
            ascending, up_to = self._ordered
            bound = self._parsed(value)
            rows = up_to[
                bisect_right(ascending, bound if isinstance(bound, date) else float(bound))
            ]
        elif op in ("in", "not in"):
            if not isinstance(value, tuple):
                raise TypeError(f"{op!r} takes a list, not {value!r}")
            rows = reduce(or_, (self._by_value.get(self._parsed(each), 0) for each in value), 0)
        else:
            rows = 0
        if op in (">", "not in", "is present"):
            rows ^= self._present
        return rows | self._missing if condition.missing else rows

    @cached_property
    def _ordered(self) -> tuple[list[Any], list[int]]:
        """The values as they compare, ascending, and the rows that come before each."""
        values = sorted(self._by_value)
        up_to = [*accumulate((self._by_value[value] for value in values), or_, initial=0)]
        return [value if isinstance(value, date) else float(value) for value in values], up_to

    def _parsed(self, value: object) -> Any:
        parse = _PARSERS.get((self._kind, type(value)))
        if parse is None:
            raise TypeError(f"{value!r} is no value for a column of type {self._kind}")
        return parse(value)


_PARSERS: dict[tuple[str, type], Callable[[Any], object]] = {
    ("number", int): float,
    ("number", float): float,
    ("integer", int): int,
    ("integer", float): float,
    ("text", str): str,
    ("boolean", bool): bool,
    ("date", str): date.fromisoformat,
    ("timestamp", str): datetime.fromisoformat,
}
