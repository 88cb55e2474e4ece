"""Copies a large CSV file to Parquet, typed as the in-memory reader would type it, or refuses."""

import codecs
import csv
import io
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import accumulate
from math import isclose
from pathlib import Path
from tempfile import mkdtemp

import polars as pl

from ..database import QueryError
from ..errors import Id3genError
from ..sql import identifier
from ..tables import extra_rows
from ..tables.delimited import delimited_table
from ..tables.reading import Reading
from ..tables.table import Table
from .csvcells import CsvCells, NotPlain
from .filesql import is_gzip, opened, parquet_sql, path_sql
from .opened import EngineRows, Reader
from .queries import Engine
from .relation import Relation

_SAMPLE_BYTES = 4 << 20


class LargeCsv(EngineRows):
    def __init__(
        self, engine: Engine, folder: str, path: Path, reading: Reading, count_in: str
    ) -> None:
        self._engine, self._folder, self._path, self._count_in = engine, folder, path, count_in
        if reading.skip_rows:
            raise self._refusal("it cannot leave rows out by number")
        head, last_line = _ends(path)
        text = head.decode(reading.encoding or "utf-8", "replace")
        if not text.strip() or text.encode() != head or "\0" in text:
            raise self._refusal("it is not a table in UTF-8")
        self._head = delimited_table(head, str(path), reading)
        cells = self._cells(text)
        names = next(row for number, row in enumerate(cells, 1) if number == self.header.header_row)
        self._width = len(names)
        self._aliases = {name.strip(): f"c{number}" for number, name in enumerate(names)}
        last = next(iter(self._cells(last_line.decode(errors="replace"))), [])
        self._last = dict(zip(map(str.strip, names), last + [""] * len(names), strict=False))

    @property
    def header(self) -> Table:
        return self._head

    def typed(
        self, readers: Mapping[str, Reader], target: str | None = None, weight: str | None = None
    ) -> Relation:
        """Copy the columns that have readers. Give a `target` where the rows are to learn from."""
        engine, copy = self._engine, Path(mkdtemp(dir=self._folder), "typed.parquet")
        cells = CsvCells(engine, self._source(), self._aliases, self.header)
        try:
            self._check_first_rows()
            if target is not None:
                # As in memory, rows that are left out have no say in the others' types.
                cells.convert({target: readers[target]})
                cells.keep(f"{cells.values[target]} IS NOT NULL")
            if weight is not None:
                cells.convert({weight: readers[weight]})
                cells.keep(f"{cells.values[weight]} IS DISTINCT FROM 0")
            cells.convert(
                {name: read for name, read in readers.items() if name not in cells.values}
            )
            if target is not None and extra_rows.may_have_extra_rows(self.header):
                self._refuse_extra_rows(cells, target)
            names = [name for name in self.header.names if name in readers]
            listed = ", ".join(
                f"{cells.values[n]} AS {identifier(engine.dialect, n)}" for n in names
            )
            engine.connection.rows("SET preserve_insertion_order = false")
            destination = engine.literal(str(copy))
            engine.connection.rows(f"COPY (SELECT {listed} FROM {cells.relation}) TO {destination}")
            engine.connection.rows("RESET preserve_insertion_order")
        except (QueryError, NotPlain) as error:
            raise self._refusal(str(error).rstrip(".")) from None
        remarks = (*self.header.remarks, *cells.remarks)
        sql = parquet_sql(engine, copy)
        return Relation(engine, sql, self.header.reading, self._count_in, str(self._path), remarks)

    def _cells(self, text: str) -> Iterable[list[str]]:
        separator = str(self.header.separator)
        return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)

    def _source(self) -> str:
        """Read every cell as text, with nothing left for the engine to guess."""
        columns = ", ".join(f"c{number}: 'VARCHAR'" for number in range(self._width))
        return (
            f"read_csv({path_sql(self._engine, self._path)}, auto_detect = false, header = true, "
            f"skip = {(self.header.header_row or 1) - 1}, columns = {{{columns}}}, "
            f"delim = {self._engine.literal(str(self.header.separator))}, quote = '\"', "
            f"escape = '\"', compression = '{'gzip' if is_gzip(self._path) else 'none'}')"
        )

    def _check_first_rows(self) -> None:
        """Make sure that the engine cuts the file into the same cells as the reader does."""
        aliases = ", ".join(self._aliases[name] for name in self.header.names)
        query = f"SELECT {aliases} FROM {self._source()} LIMIT {self.header.n_rows}"
        read = self._engine.run(query, [pl.String] * len(self.header.names))
        for theirs, ours in zip(read, self.header.columns.values(), strict=True):
            if not _trimmed(theirs).equals(_trimmed(ours)):
                raise NotPlain(f"the quotes or line ends around column {ours.name!r} are irregular")

    def _refuse_extra_rows(self, cells: CsvCells, target: str) -> None:
        engine, names = self._engine, self.header.names
        remedy = "Remove it, or learn from it with --keep-rows."
        again = " AND ".join(f"trim({self._aliases[n]}) = {engine.literal(n)}" for n in names)
        sums = [f"sum({cells.values[name]})" for name in cells.numbers]
        query = f"SELECT {', '.join([f'count(*) FILTER ({again})', *sums])} FROM {cells.relation}"
        ((headers, *totals),) = engine.connection.rows(query)
        if headers:
            raise Id3genError(f"{self._path} has a second header row. {remedy}")
        if not self._last[target].strip():
            return
        ends = {name: pl.Series([self._last[name]]) for name in names}
        lasts = (
            ends[name].str.replace(",", ".").cast(pl.Float64, strict=False)
            for name in cells.numbers
        )
        adding_up = [
            bool(last[0]) and isclose((total or 0) - last[0], last[0], rel_tol=1e-6)
            for last, total in zip(lasts, totals, strict=True)
        ]
        joined = {name: pl.concat([self.header.columns[name], ends[name]]) for name in names}
        sample = replace(self.header, columns=joined, row_numbers=None)
        if 2 * sum(adding_up) > len(adding_up) or extra_rows.labelled_totals(sample):
            raise Id3genError(f"The last row of {self._path} is a totals row. {remedy}")

    def _refusal(self, cause: str) -> Id3genError:
        return Id3genError(
            f"DuckDB cannot count {self._path}: {cause}. "
            "Convert the file to Parquet, or read it whole with --count-in memory."
        )


def _ends(path: Path) -> tuple[bytes, bytes]:
    """Give some whole rows from the start of a file, and its last line."""
    try:
        with opened(path) as file:
            head = file.read(_SAMPLE_BYTES)
            size = file.seek(0, io.SEEK_END)
            file.seek(max(size - _SAMPLE_BYTES, 0))
            last_line = file.read().rstrip(b"\r\n").rpartition(b"\n")[2]
    except (OSError, EOFError, zlib.error) as error:
        raise Id3genError(f"Cannot read {path}: {error}.") from None
    if size > len(head):
        lines = head.split(b"\n")[:-1]
        quotes = accumulate(line.count(b'"') for line in lines)
        whole = max((number for number, seen in enumerate(quotes, 1) if seen % 2 == 0), default=0)
        head = b"\n".join([*lines[:whole], b""])
    return head.removeprefix(codecs.BOM_UTF8), last_line


def _trimmed(cells: pl.Series) -> pl.Series:
    return cells.str.strip_chars().fill_null("")
