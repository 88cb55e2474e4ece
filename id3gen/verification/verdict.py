"""What checking one file found, and how that is told."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

from ..compiler import Reply, Row
from ..errors import counted

_VALUES_SHOWN = 20


@dataclass(frozen=True)
class Disagreement:
    row: Row
    #: The tree's reply, cut down to the outputs that the code gives.
    expected: Reply
    actual: Reply
    #: Where the row is from, such as "probe row" or "data row 12".
    origin: str

    def __str__(self) -> str:
        cells = [f"{_shown(name)}: {_shown(value)}" for name, value in self.row.items()]
        row = ", ".join(cells[:_VALUES_SHOWN] + ["..."] * (len(cells) > _VALUES_SHOWN))
        return (
            f"{self.origin} {{{row}}}\n"
            f"    tree: {_described(self.expected)}\n    code: {_described(self.actual)}"
        )


@dataclass(frozen=True)
class Verdict:
    """One file has `passed`, has `failed`, or was `not_run`."""

    path: Path
    engine: str = ""
    #: Why the file could not be run, and how to run it.
    not_run: str | None = None
    #: The outputs that the code gives, all of which were compared.
    outputs: tuple[str, ...] = ()
    rows_run: int = 0
    #: How many of the rows run came from the user's data, and from their database table.
    data_rows: int = 0
    table_rows: int = 0
    #: Rows that the engine cannot hold, such as one with infinity in MySQL.
    rows_skipped: int = 0
    #: How many of those are the user's. The others are probes for what cannot happen there.
    data_rows_skipped: int = 0
    leaves_reached: int = 0
    leaves: int = 0
    n_disagreements: int = 0
    #: The first few.
    disagreements: tuple[Disagreement, ...] = ()
    problems: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()

    @property
    def failed(self) -> bool:
        return bool(self.n_disagreements or self.problems)

    @property
    def passed(self) -> bool:
        return self.rows_run > 0 and not self.failed

    def report(self) -> str:
        """Give a line of summary, then any details, indented."""
        if self.not_run is not None:
            return f"{self.path}: NOT RUN. {self.not_run}"
        summary = f"{self.path}: {'ok' if self.passed else 'FAILED'} in {self.engine}"
        # "FAILED: 0 disagreements" would distract from the problems that follow.
        if self.passed or self.n_disagreements:
            n_own = self.data_rows + self.table_rows
            own = f" ({n_own:,} yours)" if n_own else ""
            summary += (
                f": {counted(self.n_disagreements, 'disagreement')} in"
                f" {counted(self.rows_run, 'row')}{own},"
                f" {self.leaves_reached:,} of {self.leaves:,} leaves reached"
            )
        details = [*self.problems, *map(str, self.disagreements)]
        if more := self.n_disagreements - len(self.disagreements):
            details.append(f"... and {more:,} more")
        if self.data_rows_skipped:
            details.append(
                f"Did not run {self.data_rows_skipped:,} of your rows, for a value that"
                f" {self.engine} cannot store, such as infinity."
            )
        return "\n  ".join([summary, *details, *self.remarks])


def _shown(value: object) -> str:
    return value.isoformat() if isinstance(value, date) else repr(value)


def _described(reply: Reply) -> str:
    if reply.refused:
        return "refuses an unseen category"
    if reply.error is not None:
        return f"error: {reply.error}"
    parts = {"": reply.label, "probabilities ": reply.probabilities, "rule ": reply.rule}
    given = [f"{title}{value!r}" for title, value in parts.items() if value is not None]
    return ", ".join(given) or "no answer"
