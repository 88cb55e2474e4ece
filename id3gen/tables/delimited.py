"""Cuts CSV and TSV text into cells, all of which stay text for now."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import numpy as np
import polars as pl

from ..errors import Id3genError, counted
from .layout import TOP_ROWS, grid_table, header_position, skipped_rows, without_rows
from .reading import Reading
from .table import Table, check_width
from .values import Rows

_SEPARATORS = "\t;,|"
_SEPARATOR_LINE = re.compile(rb'"?sep=([^\r\n"])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_LONE_RETURN = re.compile(rb"\r(?!\n)")
_LONGEST_CELL = 2**31 - 1


def delimited_table(text: bytes, source: str, reading: Reading) -> Table:
    csv.field_size_limit(_LONGEST_CELL)
    separator = reading.separator
    if (declared := _SEPARATOR_LINE.match(text)) and declared[1].isascii():
        separator = separator or declared[1].decode()
        text = text[declared.end() :]
    separator = separator or _likeliest_separator(text)
    top = list(islice(_rows(text, separator), TOP_ROWS + (reading.header_row or 0)))
    if _lacks_index_name(top):
        header, top[0] = 0, ["", *top[0]]
    else:
        header = header_position(top, source, reading)
    check_width(len(top[header]))
    frame, numbers = _regular_body(text, separator, top, header) or _irregular_body(
        text, separator, top[header], header, source, reading
    )
    if reading.skip_rows:
        unwanted = skipped_rows(reading, _last_row(text, separator), source)
        frame, numbers = without_rows(frame, numbers, unwanted)
    return grid_table(top, header, frame.get_columns(), numbers, source, reading, separator)


def _rows(text: bytes, separator: str, strict: bool = False) -> Iterator[list[str]]:
    lines = io.TextIOWrapper(io.BytesIO(text), "utf-8", newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _last_row(text: bytes, separator: str) -> int:
    rows = enumerate(_rows(text, separator), 1)
    return max(number for number, row in rows if "".join(row).strip())


def _likeliest_separator(text: bytes) -> str:
    """Pick the one that cuts the most rows into the same number of cells."""

    def regularity(separator: str) -> tuple[int, int]:
        rows = islice(_rows(start, separator), TOP_ROWS)
        widths = Counter(len(row) for row in rows if "".join(row).strip())
        best = max(((n, width) for width, n in widths.items() if width > 1), default=(0, 0))
        return best if 4 * best[0] > widths[1] else (0, 0)

    start = text[: 1 << 20].decode(errors="ignore").encode()
    scores = {separator: regularity(separator) for separator in _SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    return best if scores[best][0] else ","


def _lacks_index_name(top: list[list[str]]) -> bool:
    """Tell whether the header is one cell short over R's row numbers."""
    width, rows = len(top[0]), [row for row in top[1:] if row]
    return (
        width > 1
        and len(rows) > 1
        and all(len(row) == width + 1 and row[0] == str(n) for n, row in enumerate(rows, 1))
        and any(row[-1].strip() for row in rows)
    )


def _regular_body(
    text: bytes, separator: str, top: list[list[str]], header: int
) -> tuple[pl.DataFrame, Rows] | None:
    """Let Polars read the text as it stands, if every row turns out to have its full width."""
    mark, width = separator.encode(), len(top[header])
    quoted = b'"' in text
    if (quoted and mark + b' "' in text) or (b"\r" in text and _LONE_RETURN.search(text)):
        return None
    lines_above = header + 1 + "".join(map("".join, top[: header + 1])).count("\n")
    start, end = 0, len(text)
    for _ in range(lines_above):
        start = text.find(b"\n", start) + 1 or end
    while width > 1 and end > start and text[end - 1] in b"\r\n":
        end -= 1
    try:
        frame = _parse(text, separator, width, lines_above)
    except pl.exceptions.PolarsError:
        return None
    frame = frame.head(frame.height - max(text.count(b"\n", end) - 1, 0))
    if quoted and frame.to_series().str.contains(r'^ +"').any():
        return None
    if frame.to_series(-1).has_nulls():
        # Polars fills short rows with gaps, so only a count of the separators can reveal them.
        between = text.count(mark, start)
        if quoted:
            within = pl.all().str.count_matches(separator, literal=True).sum()
            between -= sum(frame.select(within).row(0))
        if between != frame.height * (width - 1):
            return None
    return frame, np.arange(header + 2, header + 2 + frame.height)


def _irregular_body(
    text: bytes, separator: str, names: list[str], header: int, source: str, reading: Reading
) -> tuple[pl.DataFrame, Rows]:
    """Go row by row, to even out line ends, quotes and blank lines, or to name a ragged row."""
    width = len(names)
    needed = max(column for column, name in enumerate(names, 1) if name.strip())
    skipped = skipped_rows(reading, _last_row(text, separator), source) if reading.skip_rows else ()
    tidy = io.StringIO()
    writer = csv.writer(tidy)
    numbers: list[int] = []
    number = 0
    try:
        for number, row in enumerate(_rows(_tight_quotes(text, separator), separator, True), 1):
            if number <= header + 1 or number in skipped:
                continue
            if len(row) != width:
                if width > 1 and not "".join(row).strip():
                    continue
                if 0 < len(row) < needed or "".join(row[width:]).strip():
                    raise Id3genError(
                        f"Row {number} of {source} is ragged: it has {counted(len(row), 'cell')} "
                        f"where the header has {needed}. Quote cells that hold {separator!r}, "
                        f"or leave the row out with --skip-row {number}."
                    )
                row = (row + [""] * width)[:width]
            writer.writerow(row)
            numbers.append(number)
    except csv.Error:
        raise Id3genError(
            f"Row {number + 1} of {source} has a quotation mark that is not closed where its "
            'cell ends. Close it, and write a mark within a quoted cell as "".'
        ) from None
    return _parse(tidy.getvalue().encode(), ",", width, 0), np.array(numbers, np.intp)


def _tight_quotes(text: bytes, separator: str) -> bytes:
    """Remove spaces after a closing quotation mark, which a strict reader refuses."""
    if separator == " " or b'" ' not in text:
        return text
    mark = re.escape(separator.encode())
    cell = rb'(?<![^\r\n%b]) *+("(?:[^"]++|"")*+") *+(?![^\r\n%b])' % (mark, mark)
    return re.sub(cell, rb"\1", text)


def _parse(text: bytes, separator: str, width: int, skip_lines: int) -> pl.DataFrame:
    return pl.read_csv(
        text,
        has_header=False,
        separator=separator,
        skip_lines=skip_lines,
        schema={f"column_{number}": pl.String for number in range(width)},
        raise_if_empty=False,
    )
