"""Writes rows into a query as constants, so that checking needs no table and no write access."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime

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
        # Probe rows repeat a few values. They are known by repr, which tells -0.0 from 0.0.
        self._spelled: list[dict[str, str | None]] = [{} for _ in self.kinds]

    def spell(self, number: int, row: Row, more: Sequence[object] = ()) -> str | None:
        """Write one row, unless the engine cannot hold it."""
        values = [*(row[feature.name] for feature in self.features), *more]
        cells = [str(number)]
        for value, kind, known in zip(values, self.kinds, self._spelled, strict=True):
            if (key := repr(value)) not in known:
                held = holds(self.dialect, value, kind)
                known[key] = literal(self.dialect, value, kind) if held else None
            if (cell := known[key]) is None:
                return None
            cells.append(cell)
        return self.dialect.row.format(", ".join(cells))

    def scored(self, program: Program, rows: Sequence[str], between: str = ", ") -> str:
        """Run a program over spelled rows. Leave out the row numbered -1 from its result."""
        # That row gives a type to a column that holds only NULLs.
        samples = {feature.name: _SAMPLES[kind_of(feature)] for feature in self.features}
        first = self.spell(-1, samples, [_SAMPLES[kind] for kind in self.more.values()]) or ""
        kinds: dict[str, Kind] = {"c0": "integer"}
        kinds.update((f"c{position}", kind) for position, kind in enumerate(self.kinds, start=1))
        number, *cells = (f"probes.{name}" for name in kinds)
        columns = {feature.name: cell for feature, cell in zip(self.features, cells, strict=False)}
        carried = {NUMBER: number, **dict(zip(self.more, cells[len(columns) :], strict=True))}
        relation = row_list(self.dialect, [first, *rows], kinds, "probes", between)
        return program.over(relation, columns, carried)
