"""Reads numbers as people spell them: decimal commas and thousands separators."""

import polars as pl

from .table import Place, Table, shown

_EXPONENT = r"(?:[eE][-+]?[0-9]+)?"
_SPACES = " \u00a0\u202f\u2009'’"


def _pattern(decimal: str, thousands: str) -> str:
    groups = [rf"[1-9][0-9]{{0,2}}(?:[{marks}][0-9]{{3}})+" for marks in (thousands, _SPACES)]
    lakhs = r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" if thousands == "," else ""
    whole = f"(?:[0-9]+|{'|'.join(groups)}{lakhs})"
    digits = rf"(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+){_EXPONENT}"
    return rf"^[-+−]?(?:{digits}|(?i:inf|infinity))$"


#: By decimal mark, the spellings of a number.
_NUMBER = {".": _pattern(".", ","), ",": _pattern(",", ".")}
#: A number that a point may or may not divide into thousands.
POINT_IN_DOUBT = r"^[-+]?[1-9][0-9]{0,2}\.[0-9]{3}$"
#: Digits that are a code, since no one writes a quantity so.
LEADING_ZERO = r"^[-+]?0[0-9]"
#: A negative number as ledgers write it: (1,200.50) or 1200.50-.
LEDGER_NEGATIVE = r"^(?:\([0-9][0-9.,]*\)|[0-9][0-9.,]*-)$"
WITH_UNIT = r"^[-+(]?(?<before>[$€£¥₹￥] ?|[A-Z]{3} )?-?[0-9][0-9.,]*(?<after> ?[^0-9]{1,12})?$"
_EVIDENCE_ROWS = 1000


class Ambiguous(Exception):
    """A spelling with two meanings, at a position among the distinct texts."""

    def __init__(self, position: int, problem: str) -> None:
        super().__init__(problem)
        self.position = position


def is_number(texts: pl.Series, place: Place) -> pl.Series:
    """Tell which texts spell a number with some decimal mark that is allowed."""
    marks = place.decimal or _NUMBER
    return texts.str.contains("|".join(_NUMBER[mark] for mark in marks))


def point_is_decimal(place: Place) -> bool:
    """Tell whether 1.234 can be taken at face value, with no look at the other cells."""
    if place.decimal:
        return place.decimal == "."
    return place.table.separator == ","


def plain_numbers(texts: pl.Series, place: Place) -> pl.Series:
    """Respell numbers as a program would write them. All of `texts` are numbers or null."""
    mark = place.decimal or _decimal_mark(texts, place)
    bare = texts.str.replace_all(f"[{_SPACES}{'.' if mark == ',' else ','}]", "")
    return bare.str.replace_many([",", "−"], [".", "-"])


def _decimal_mark(texts: pl.Series, place: Place) -> str:
    fits = {mark: texts.str.contains(pattern).fill_null(True) for mark, pattern in _NUMBER.items()}
    possible = [mark for mark in fits if fits[mark].all()]
    if len(possible) == 1:
        return possible[0]
    if not possible:
        first, second = sorted((~fit).arg_true()[0] for fit in fits.values())
        raise Ambiguous(
            second,
            f"{shown(texts[second])} has another decimal mark than {shown(texts[first])}. "
            "Write them alike, or read the column as text with --categorical.",
        )
    marked = texts.str.contains("[.,]").arg_true()
    commas = texts.str.contains(",", literal=True).any()
    if marked.is_empty() or (not commas and point_is_decimal(place)):
        return "."
    elsewhere = _marks_in_use(place.table)
    if len(elsewhere) == 1:
        return elsewhere[0]
    if not commas and not elsewhere and place.table.separator != ";":
        return "."
    text = texts[marked[0]]
    raise Ambiguous(
        marked[0],
        f"{text!r} could mean {text.replace(',', '').replace('.', '')} or "
        f"{text.replace(',', '.')}. Name the decimal mark with --decimal . or --decimal ,",
    )


def _marks_in_use(table: Table) -> list[str]:
    """The decimal marks that other columns of numbers leave no doubt about."""
    marks: set[str] = set()
    for name, cells in table.columns.items():
        if isinstance(cells, pl.Series) and name not in table.number_cells:
            texts = cells.head(_EVIDENCE_ROWS).str.strip_chars()
            texts = texts.filter(texts.str.contains("[0-9]"))
            fitting = [mark for mark in _NUMBER if texts.str.contains(_NUMBER[mark]).all()]
            marks.update(fitting if len(fitting) == 1 else ())
    return sorted(marks)
