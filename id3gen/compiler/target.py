"""What a target is: templates to arrange a tree, and optionally a way to run the result."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from ..errors import Id3genError
from ..outline import Output, Rule, Step, outline, rules
from ..registry import Registry
from ..tree import Tree, Value

#: By feature name: None, bool, int, float (NaN and infinities too), str, date or naive datetime.
Row = Mapping[str, object]


class CannotRun(Id3genError):
    """A runner has no engine for a file. The message says how the user can run it."""


@dataclass(frozen=True)
class Compilation:
    """One request to compile a tree."""

    tree: Tree
    outputs: tuple[Output, ...]
    #: The target's own options, with its defaults filled in.
    options: Mapping[str, Any]
    registry: Registry

    @cached_property
    def outline(self) -> Step:
        return outline(self.tree, self.outputs)

    @cached_property
    def rules(self) -> list[Rule]:
        return rules(self.outline)


@dataclass(frozen=True)
class Trial:
    """A generated file, as it is on disk, and the rows to run it on."""

    tree: Tree
    path: Path
    code: str
    #: Never empty. Each holds exactly `tree.tested_features()`.
    rows: Sequence[Row]
    #: The options given to `verify`, such as `db`, `table` and `dialect`.
    options: Mapping[str, Any]
    registry: Registry


@dataclass(frozen=True)
class Reply:
    """What generated code gave for one row. Outputs that the code lacks stay None."""

    label: Value | None = None
    #: In the order of `Tree.classes`.
    probabilities: tuple[float, ...] | None = None
    rule: int | None = None
    #: Set where the code failed on this row.
    error: str | None = None
    #: Set where code compiled with `unseen="error"` turned the row down for an unseen category.
    refused: bool = False


@dataclass(frozen=True)
class Run:
    """The replies of a real engine, one for each row of the trial and in the same order."""

    #: For the report, such as "SQLite 3.40.1".
    engine: str
    #: None stands for a row that the engine cannot hold, such as infinity in MySQL.
    replies: Sequence[Reply | None]
    #: Faults of the file or its setting rather than of one row, such as a syntax error or a column
    #: of the wrong type. Any one fails the check, and `replies` may then be empty.
    problems: Sequence[str] = ()
    #: Rows from the user's own table, each with the code's reply there. It is read only once.
    fetched: Iterable[tuple[Row, Reply]] = ()
    #: What the user should know that is no fault.
    remarks: Sequence[str] = ()


@dataclass(frozen=True)
class Target:
    """An output language."""

    name: str
    #: With its dot, such as ".py". `verify` picks the runner by it.
    extension: str
    #: The main template's name.
    template: str
    #: Gives the template's own variables. All deciding and escaping happens here or in filters.
    context: Callable[[Compilation], Mapping[str, object]] = lambda compilation: {}
    filters: Mapping[str, Callable[..., object]] = field(default_factory=dict)
    #: The options that the target takes, with their defaults.
    options: Mapping[str, Any] = field(default_factory=dict)
    #: Where the templates are, for a target that is not built in.
    template_folder: Path | None = None
    #: Runs a file in a real engine, or raises `CannotRun`.
    runner: Callable[[Trial], Run] | None = None
    description: str = ""
    #: Given the tree's reply to each row, writes a program that returns the rows that disagree.
    self_check: Callable[[Trial, Sequence[Reply]], str] | None = None
    #: Says whether a text is this target's code, where targets share an extension.
    recognises: Callable[[str], bool] = lambda code: True
