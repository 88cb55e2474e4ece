"""Writes rows into a query as constants, so that checking needs no table and no write access."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime
from itertools import chain
from operator import itemgetter

from id3gen import Feature
from id3gen.compiler import Row
from id3gen.sql import Dialect, Kind, holds, kind_of, literal, row_list

from .source import Program

NUMBER = "id3gen_row"
_SAMPLES: Mapping[Kind, object] = {
    "number": 0.0,
    "integer": 0,
    "text": "",
    "boolean": False,
    "date": date(2000, 1, 1),
    "timestamp": datetime(2000, 1, 1, 0, 0, 0, 1),
    "instant": datetime(2000, 1, 1, 0, 0, 0, 1),
}


class Constants:
    """Columns of constants: the row's number, the features, and any more by name."""

    def __init__(
        self, dialect: Dialect, features: Sequence[Feature], more: Mapping[str, Kind] = {}
    ) -> None:
        self.dialect, self.features, self.more = dialect, features, more
        self.kinds: list[Kind] = [*map(kind_of, features), *more.values()]

    def spell(
        self, rows: Sequence[Row], more: Sequence[Sequence[object]] = (), first: int = 0
    ) -> list[str | None]:
        """Write rows, numbered from `first`, with None for those that the engine cannot hold."""
        own = ([*map(itemgetter(feature.name), rows)] for feature in self.features)
        columns = map(self._literals, chain(own, more), self.kinds)
        numbers = map(str, range(first, first + len(rows)))
        return [
            self.dialect.row.format(", ".join(cells)) if all(cells) else None
            for cells in zip(numbers, *columns, strict=True)
        ]

    def _literals(self, values: Sequence[object], kind: Kind) -> list[str]:
        # Rows share a few objects, and more values. Unlike ==, repr tells -0.0 from 0.0.
        by_repr: dict[str, str] = {}
        spelled = {}
        for identity, value in dict(zip(map(id, values), values, strict=True)).items():
            if (key := repr(value)) not in by_repr:
                held = holds(self.dialect, value, kind)
                by_repr[key] = literal(self.dialect, value, kind) if held else ""
            spelled[identity] = by_repr[key]
        return [*map(spelled.__getitem__, map(id, values))]

    def scored(self, program: Program, rows: Sequence[str], between: str = ", ") -> str:
        """Run a program over spelled rows. Leave out the row numbered -1 from its result."""
        # That row gives a type to a column that holds only NULLs.
        samples = {feature.name: _SAMPLES[kind_of(feature)] for feature in self.features}
        (first,) = self.spell([samples], [[_SAMPLES[kind]] for kind in self.more.values()], -1)
        kinds: dict[str, Kind] = {"c0": "integer"}
        kinds.update((f"c{position}", kind) for position, kind in enumerate(self.kinds, start=1))
        number, *cells = (f"probes.{name}" for name in kinds)
        columns = {feature.name: cell for feature, cell in zip(self.features, cells, strict=False)}
        carried = {NUMBER: number, **dict(zip(self.more, cells[len(columns) :], strict=True))}
        relation = row_list(self.dialect, [first or "", *rows], kinds, "probes", between)
        return program.over(relation, columns, carried)
