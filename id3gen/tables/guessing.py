"""Works out the type of a file's column, for learning."""

import numpy as np

from ..errors import Id3genError
from .cells import Cells, Mask, clean_numbers, mask_of
from .dates import MAYBE_DATE
from .numbers import LEADING_ZERO, LEDGER_NEGATIVE, WITH_UNIT
from .table import Place, shown
from .values import Coded, Spelled, Typed, from_texts

#: Up to this many distinct values may well be categories, whatever they look like.
_FEW = 10


def guess(
    spelled: Spelled, place: Place, *, lenient: bool, remedy: str, labels: bool = False
) -> Typed:
    """Type a column for learning. In doubt, stop; or if `lenient`, keep it as text."""
    numbers = None if spelled.quoted else clean_numbers(spelled.texts, place, codes=True)
    if numbers and (not lenient or numbers.type == "integer"):
        return numbers
    cells = Cells(from_texts(spelled.texts), place, trim=not spelled.quoted)
    if labels and len(cells.counts) <= _FEW and (cells.present & ~cells.numeric).any():
        # Grades such as 1, 2, 3 and U are labels, unless one is so rare that it may be a slip.
        lenient = lenient or bool((cells.counts[cells.present] > 1).all())
    try:
        typed = _guess(cells, lenient, remedy)
    except Id3genError:
        if not lenient:
            raise
        typed = None
    return typed or cells.as_text(remark=True)


def _guess(cells: Cells, lenient: bool, remedy: str) -> Typed | None:
    if not cells.present.any():
        return None
    if cells.trim:
        truths = mask_of(cells.values.str.to_lowercase().is_in(["true", "false"]))
        if (truths == cells.present).all():
            return cells.as_booleans(remedy)
    if not cells.values.str.contains(r"\d").any():
        return None
    if cells.trim and (typed := _guess_numbers(cells, lenient, remedy)):
        return typed
    if not cells.trim and not lenient and (cells.numeric == cells.present).all():
        cells.place.remarks.append(
            f"Column {cells.place.name!r} stays text, because its numbers are in quotes. "
            "--numeric reads it as numbers."
        )
    if _mostly(cells, mask_of(cells.values.str.contains(MAYBE_DATE))):
        dates = cells.dates()
        if _mostly(cells, mask_of(dates.is_not_null())):
            return cells.as_dates(dates, remedy)
    return None


def _guess_numbers(cells: Cells, lenient: bool, remedy: str) -> Typed | None:
    place = cells.place
    codes = mask_of(cells.values.str.contains(LEADING_ZERO)) & cells.numeric
    if codes.any():
        if (cells.numeric == cells.present).all() and not lenient:
            place.remarks.append(
                f"Column {place.name!r} stays text, because {shown(cells.first(codes)[1])} has a "
                "leading zero. --numeric reads it as numbers."
            )
        return None
    if _mostly(cells, cells.numeric):
        typed = cells.as_numbers(remedy)
        if isinstance(typed, Coded):
            # No engine has an integer type for longer ones.
            return typed if max(map(abs, typed.levels)) < 2**63 else None
        if lenient and typed.type == "number":
            # As categories, versions such as 1.1 and 1.10 must stay apart.
            distinct = np.unique(typed.numbers[~typed.absent()])
            if len(distinct) < cells.values.drop_nulls().n_unique():
                return None
        return None if cells.values.str.contains("^[0-9]{39,}$").any() else typed
    if not lenient and _are_ledger_amounts(cells):
        row, text = cells.first(cells.present & ~cells.numeric)
        raise place.error(
            row, f"{shown(text)} looks like a negative number with no minus in front. {remedy}."
        )
    if not lenient and _have_one_unit(cells):
        row, text = cells.first(cells.present & ~cells.numeric)
        problem = f"{shown(text)} is a number with a unit, like most of the column"
        raise place.error(row, f"{problem}. Only bare numbers are read as numbers. {remedy}.")
    if lenient or not cells.numeric.any():
        return None
    if 2 * cells.counts[cells.numeric].sum() > cells.counts[cells.present].sum():
        row, text = cells.first(cells.present & ~cells.numeric)
        place.remarks.append(
            f"{place.at(row)}: {shown(text)} is not a number, so the column is read as text."
        )
    return None


def _mostly(cells: Cells, fitting: Mask) -> bool:
    """Tell whether the other texts are strays, rather than categories such as 2, 4 and "more"."""
    if not fitting.any():
        return False
    strays = cells.present & ~fitting
    n_fitting, n_strays = cells.counts[fitting].sum(), cells.counts[strays].sum()
    if n_fitting <= n_strays:
        return False
    few_words = fitting.sum() >= _FEW and strays.sum() <= 20
    return bool(n_strays <= 1 or 9 * n_strays <= n_fitting or few_words)


def _are_ledger_amounts(cells: Cells) -> bool:
    others = cells.values.filter(cells.present & ~cells.numeric)
    return bool(cells.numeric.any() and others.str.contains(LEDGER_NEGATIVE).all())


def _have_one_unit(cells: Cells) -> bool:
    texts = cells.values.filter(cells.present & ~cells.numeric).head(1000)
    # A few values that keep coming back, such as "36 months", serve well as categories.
    if len(texts) < 3 or (len(texts) < _FEW and 2 * len(texts) < cells.counts.sum()):
        return False
    parts = texts.str.extract_groups(WITH_UNIT).struct.unnest()
    units = parts["before"].fill_null(parts["after"]).str.strip_chars().drop_nulls()
    return len(units) > 0 and bool(units.unique_counts().to_numpy().max() >= 0.9 * len(texts))
