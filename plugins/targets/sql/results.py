"""The columns that generated SQL returns."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from id3gen import Answer, Id3genError, Reply, Tree
from id3gen.sql import Dialect, Kind, identifier

_LABEL_KINDS: dict[type, Kind] = {bool: "boolean", int: "integer", float: "number", str: "text"}
_LONGEST_NAME = 54  # Bytes. It leaves room for a prefix within PostgreSQL's 63.


@dataclass(frozen=True)
class Result:
    name: str
    kind: Kind
    #: "label", "rule", or the position of the class whose probability this is.
    source: str | int

    def value(self, answer: Answer | Reply) -> Any:
        if isinstance(self.source, str):
            return getattr(answer, self.source)
        return answer.probabilities and answer.probabilities[self.source]


def result_columns(tree: Tree, outputs: Collection[str], dialect: Dialect) -> list[Result]:
    wanted: list[tuple[str, Kind, str | int]] = []
    if "label" in outputs:
        kind = _LABEL_KINDS[type(tree.classes[0])] if tree.classes else "number"
        wanted.append(("prediction", kind, "label"))
    if "probability" in outputs:
        names = _probability_names(tree, dialect)
        wanted += ((name, "number", position) for position, name in enumerate(names))
    if "rule" in outputs:
        wanted.append(("rule", "integer", "rule"))
    taken = {dialect.name_key(feature.name) for feature in tree.features}
    results = []
    for name, kind, source in wanted:
        while dialect.name_key(name) in taken:
            name += "_"
        taken.add(dialect.name_key(name))
        results.append(Result(name, kind, source))
    return results


def reply(results: Sequence[Result], values: Sequence[Any]) -> Reply:
    """Read one row of the result columns."""
    given = {result.source: value for result, value in zip(results, values, strict=True)}
    if None in given.values():
        return Reply(error="the SQL gave NULL")
    label = given.pop("label", None)
    if results[0].kind == "boolean" and label in (0, 1):
        label = bool(label)  # Engines without a boolean type return 0 and 1.
    rule = given.pop("rule", None)
    return Reply(label, tuple(given.values()) or None, rule)


def _probability_names(tree: Tree, dialect: Dialect) -> list[str]:
    """Name the columns by label, or by position where the engine cannot tell those names apart."""
    names = [f"probability_{label}" for label in tree.classes]
    distinct = len({dialect.name_key(name) for name in names}) == len(names)
    if distinct and all(_usable(dialect, name) for name in names):
        return names
    return [f"probability_{number}" for number in range(1, len(names) + 1)]


def _usable(dialect: Dialect, name: str) -> bool:
    try:
        identifier(dialect, name)
    except Id3genError:
        return False
    return name.isprintable() and len(name.encode()) <= _LONGEST_NAME
