"""Turns the text cells of a large CSV file into typed values, inside DuckDB.

The engine converts numbers and dates that are all spelled plainly. Any other column is typed in
memory from its distinct cells, and joined to the result.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from ..errors import Id3genError
from ..sql import kind_of
from ..tables.cells import GAP_WORDS
from ..tables.columns import Column
from ..tables.numbers import point_is_decimal
from ..tables.table import Place, Table
from ..tables.values import python_value
from .census import Levels, distinct_levels
from .fields import Field
from .opened import Reader
from .queries import Engine, Output, Rows

_SAMPLE_CELLS = 100_000
_SPACE = r"[\s\pZ\x0b\x85]+"
# With more digits a whole number may be beyond 2^53, and with a leading zero it may be a code.
_WHOLE = "(0|[1-9][0-9]{0,14})"
_DATE = "[0-9]{4}-[0-9]{2}-[0-9]{2}"
_TIME = rf"{_DATE}[ T]([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](\.[0-9]{{1,6}})?"
#: By kind, the plain spelling and the engine's type.
_MOMENTS = {
    "date": (_DATE, "DATE"),
    "timestamp": (f"{_DATE}|{_TIME}", "TIMESTAMP"),
    "instant": (f"{_TIME}(Z|[-+][0-9]{{2}}(:[0-9]{{2}})?)", "TIMESTAMPTZ"),
}


class NotPlain(Exception):
    """Something that only the in-memory reader can deal with."""


class _Plain(NamedTuple):
    pattern: str
    #: The SQL for a cell's value, which is right where the cell matches the pattern.
    value: str


class CsvCells:
    def __init__(
        self, engine: Engine, relation: str, aliases: Mapping[str, str], head: Table
    ) -> None:
        self._engine, self._aliases, self._head = engine, aliases, head
        self._kept = "true"
        #: What follows FROM, and the SQL for each converted column there.
        self.relation = relation
        self.values: dict[str, str] = {}
        #: The columns of plain numbers.
        self.numbers: list[str] = []
        self.remarks: list[str] = []

    def keep(self, condition: str) -> None:
        """Type the columns that follow from these rows only."""
        self._kept += f" AND {condition}"

    def convert(self, readers: Mapping[str, Reader]) -> None:
        hoped = {
            name: plain for name, read in readers.items() if (plain := self._plain(name, read))
        }
        checks = [Output(self._all_fit(name, plain), pl.Boolean) for name, plain in hoped.items()]
        for name, fits in zip(hoped, self._rows().select(checks) if checks else [], strict=True):
            if fits.item():
                self.values[name] = hoped[name].value
                self.numbers += [name] * hoped[name].value.endswith("DOUBLE)")
        fields = [Field(n, "text", self._aliases[n], True) for n in readers if n not in self.values]
        for field, levels in distinct_levels(self._rows(), fields).items():
            if isinstance(levels, Levels):
                self._join(levels, readers[field.name])
            else:
                self._as_free_text(field, readers[field.name])

    def _rows(self) -> Rows:
        aliases = {alias: alias for alias in self._aliases.values()}
        return Rows(self._engine, f"{self.relation} WHERE {self._kept}", aliases)

    def _plain(self, name: str, read: Reader) -> _Plain | None:
        """Foresee from the first rows that a column holds plainly spelled numbers or dates."""
        head, cell = self._head, f"trim({self._aliases[name]})"
        place = Place(head, name, head.reading.missing)
        try:
            column = read(place)
        except Id3genError:
            return None
        if column.feature.categorical:
            return None
        if markers := [marker.strip() for marker in head.reading.missing]:
            cell = f"CASE WHEN NOT {self._engine.among(cell, markers)} THEN {cell} END"
        if moment := _MOMENTS.get(kind_of(column.feature)):
            pattern, type_name = moment
            # The engine would also read words, such as "epoch".
            dated = f"CASE WHEN regexp_full_match({cell}, '{pattern}') THEN {cell} END"
            return _Plain(pattern, f"TRY_CAST({dated} AS {type_name})")
        texts = head.columns[name].str.strip_chars()
        numbers = texts.str.replace(",", ".").cast(pl.Float64, strict=False).to_numpy()
        if (numbers != column.values)[~np.isnan(column.values)].any():
            return None
        mark = "," if texts.str.contains(",[0-9]").any() else "."
        pattern = f"[-+]?{_WHOLE}"
        if mark == "," or point_is_decimal(place) or texts.str.contains(r"\.[0-9]").any():
            digits = f"({_WHOLE}([{mark}][0-9]*)?|[{mark}][0-9]+)([eE][-+]?[0-9]{{1,2}})?"
            pattern = f"[-+]?({digits}|(?i:inf|infinity))"
        pointed = f"replace({cell}, ',', '.')" if mark == "," else cell
        return _Plain(pattern, f"TRY_CAST({pointed} AS DOUBLE)")

    def _all_fit(self, name: str, plain: _Plain) -> str:
        cell, among = f"trim({self._aliases[name]})", self._engine.among
        gaps = ["", *(marker.strip() for marker in self._head.reading.missing)]
        read = f"regexp_full_match({cell}, '{plain.pattern}') AND {plain.value} IS NOT NULL"
        gap = f"{among(cell, gaps)} OR {among(f'lower({cell})', GAP_WORDS)}"
        return f"bool_and(CASE WHEN {read} THEN true ELSE {gap} END)"

    def _place(self, name: str, cells: pl.Series, repeats: pl.Series) -> Place:
        # Spellings are merged later, among the rows that are used.
        case = "keep" if self._head.reading.case else None
        # The other columns stay, as evidence of the decimal mark.
        table = replace(
            self._head,
            columns={**self._head.columns, name: cells},
            n_rows=len(cells),
            reading=replace(self._head.reading, keep_rows=True, case=case),
            row_numbers=None,
            repeats=repeats.to_numpy(),
        )
        return Place(table, name, table.reading.missing)

    def _join(self, levels: Levels, read: Reader) -> None:
        name, alias = levels.field.name, levels.field.sql
        place = self._place(name, levels.keys, levels.repeats)
        values = _series(read(place))
        self.remarks += place.remarks
        lookup = pl.DataFrame({f"{alias}_cell": levels.keys, f"{alias}_value": values})
        self._engine.connection.raw.register(f"{alias}_lookup", lookup.to_arrow())
        self.relation += f" LEFT JOIN {alias}_lookup ON {alias} = {alias}_cell"
        self.values[name] = f"{alias}_value"

    def _as_free_text(self, field: Field, read: Reader) -> None:
        """Take a column with too many different cells to list, if a sample shows it to be text."""
        sample = f"(SELECT {field.sql} FROM {self._rows().relation}) USING SAMPLE {_SAMPLE_CELLS}"
        (cells,) = self._engine.run(f"SELECT * FROM {sample} ROWS (reservoir, 0)", [pl.String])
        distinct, repeats = cells.value_counts(name="repeats").get_columns()
        if read(self._place(field.name, distinct, repeats)).feature.type != "text":
            raise NotPlain(
                f"column {field.name!r} has too many different values that are not all plain "
                "numbers or ISO dates (if it is not needed, --ignore it)"
            )
        trimmed = f"regexp_replace({field.sql}, '^{_SPACE}|{_SPACE}$', '', 'g')"
        self.values[field.name] = f"nullif({trimmed}, '')"


def _series(column: Column) -> pl.Series:
    """Give the values that a typed column stands for."""
    feature = column.feature
    field = Field(feature.name, kind_of(feature), "", False)
    if not feature.categorical:
        return pl.Series(field.values(pl.Series(column.values, nan_to_null=True)))
    values = [python_value(feature.type, each) for each in feature.categories]
    dtype = pl.Series(field.values(pl.Series(dtype=pl.Float64))).dtype
    typed = pl.Series([*values, None], dtype=pl.String if feature.type == "text" else dtype)
    return typed.gather(column.values)
