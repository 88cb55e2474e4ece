"""Reads the text cells of a file's column as numbers, dates, booleans or text."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..errors import Id3genError, counted, listed
from ..tree import Feature
from .dates import FIRST_YEAR, FULL_YEAR, read_dates
from .numbers import (
    LEADING_ZERO,
    POINT_IN_DOUBT,
    Ambiguous,
    is_number,
    plain_numbers,
    point_is_decimal,
)
from .table import Place, shown
from .values import (
    EXACT_INTEGERS,
    Coded,
    Ordered,
    Spelled,
    Typed,
    from_floats,
    from_moments,
    from_texts,
    largest_size,
)

#: In lower case. These are gaps among numbers, dates and booleans, and values among text.
GAP_WORDS = (
    *("", "na", "n/a", "n.a.", "nan", "-nan", "nat", "null", "none", "<na>", "\\n", "?", ".", "-"),
    *("--", "–", "—", "#n/a", "#na", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"),
)
_LIKELY_GAPS = {"na", "n/a", "nan", "null", "<na>", "\\n", "?", "#n/a"}
#: It names no column, so that a file with padding everywhere gets it once.
_TRIMMED = (
    "Spaces around text were passed over. Generated code matches text exactly, "
    "so trim what you pass to it."
)
_SAMPLE = 50
Mask = NDArray[np.bool_]


def as_numbers(spelled: Spelled, place: Place, remedy: str) -> Typed:
    """Read a column that has to hold numbers or, failing that, dates."""
    if numbers := clean_numbers(spelled.texts, place):
        return numbers
    cells = Cells(from_texts(spelled.texts), place)
    if not cells.numeric.any() and (dates := cells.dates()).is_not_null().any():
        return cells.as_dates(dates, remedy)
    return cells.as_numbers(remedy)


def as_feature(spelled: Spelled, place: Place, feature: Feature) -> Typed:
    """Read a column as a model typed it."""
    remedy = "The model needs one there: correct it, or name it as a gap with --missing"
    if feature.type in ("number", "integer"):
        numbers = clean_numbers(spelled.texts, place)
        return numbers or Cells(from_texts(spelled.texts), place).as_numbers(remedy)
    cells = Cells(from_texts(spelled.texts), place, trim=not spelled.quoted)
    if feature.type == "text":
        return cells.as_text(known=frozenset(feature.categories))
    if feature.type == "boolean":
        return cells.as_booleans(remedy)
    return cells.as_dates(cells.dates(), remedy)


def clean_numbers(texts: pl.Series, place: Place, codes: bool = False) -> Ordered | None:
    """The quick way, for numbers as programs write them. `codes` says that 007 may be a code."""
    for part in (texts.head(_SAMPLE), texts):
        numbers = part.cast(pl.Float64, strict=False)
        if numbers.null_count() > part.null_count():
            others = part.filter(numbers.is_null()).drop_nulls().unique()
            if not all(text in place.markers or text.lower() in GAP_WORDS for text in others):
                return None
    values = from_floats(numbers.to_numpy())
    if not largest_size(values.numbers) < EXACT_INTEGERS:
        return None
    doubts = [LEADING_ZERO] if codes else []
    if place.decimal == ",":
        doubts.append(r"\.")
    elif not point_is_decimal(place):
        pointed = texts.filter(texts.str.contains(".", literal=True))
        if len(pointed) and pointed.str.contains(POINT_IN_DOUBT).all():
            return None
    return None if doubts and texts.str.contains("|".join(doubts)).any() else values


@dataclass
class Cells:
    """A column's distinct texts, each of which is looked at once however often it occurs."""

    coded: Coded
    place: Place
    trim: bool = True

    @cached_property
    def texts(self) -> pl.Series:
        """Without the spaces around them, and null where they are blank or named as gaps."""
        texts = pl.Series(self.coded.levels, dtype=pl.String)
        gaps = list(self.place.markers)
        if self.trim:
            texts, gaps = texts.str.strip_chars(), ["", *(gap.strip() for gap in gaps)]
        return texts.set(texts.is_in(gaps), None) if gaps else texts

    @cached_property
    def values(self) -> pl.Series:
        """The texts, also without the words that usually mean a gap."""
        gaps = self.texts.str.to_lowercase().is_in(GAP_WORDS).fill_null(False)
        return self.texts.set(gaps, None)

    @cached_property
    def present(self) -> Mask:
        return mask_of(self.values.is_not_null())

    @cached_property
    def numeric(self) -> Mask:
        return mask_of(is_number(self.values, self.place))

    @cached_property
    def counts(self) -> NDArray[np.intp]:
        return self.coded.counts(self.place.table.repeats)

    def first(self, mask: Mask) -> tuple[int, str]:
        """The first row that holds one of these texts, and its text."""
        row = self.coded.first_row(np.flatnonzero(mask))
        return row, self.texts[int(self.coded.codes[row])]

    def as_text(self, known: frozenset[object] = frozenset(), remark: bool = False) -> Coded:
        if remark and (gaps := mask_of(self.texts.is_not_null()) & ~self.present).any():
            words = [w for w in self.texts.filter(gaps).sort() if w.lower() in _LIKELY_GAPS]
            if words:
                self.place.remarks.append(
                    f"{listed(dict.fromkeys(words))} in the text column {self.place.name!r} stays "
                    f"a value. If it means a gap, add --missing {_for_shell(words[0])}."
                )
        levels = self.texts.to_list()
        if levels == self.coded.levels:
            return self.coded
        pairs = list(zip(self.coded.levels, levels, strict=True))
        if any(text and text != raw and raw not in known for raw, text in pairs):
            self.place.remarks.append(_TRIMMED)
        return self.coded.renamed([raw if raw in known else text for raw, text in pairs])

    def as_booleans(self, remedy: str) -> Coded:
        truths = {"true": True, "false": False, "1": True, "0": False}
        words = self.values.str.to_lowercase()
        self._require(mask_of(words.is_in(list(truths))), "true or false", remedy)
        levels = [truths.get(word) for word in words]
        return Coded("boolean", levels, self.coded.codes).renamed(levels)

    def as_numbers(self, remedy: str) -> Typed:
        self._require(self.numeric, "a number", remedy)
        try:
            plain = plain_numbers(self.values, self.place)
        except Ambiguous as doubt:
            raise self._doubt(doubt) from None
        numbers = plain.cast(pl.Float64).to_numpy()
        if (np.abs(numbers) >= EXACT_INTEGERS).any():
            whole = plain.str.replace(r"\.0*$", "").cast(pl.Int128, strict=False)
            if whole.null_count() == plain.null_count():
                levels = whole.to_list()
                if max(abs(level or 0) for level in levels) > EXACT_INTEGERS:
                    return Coded("integer", levels, self.coded.codes).renamed(levels)
        return from_floats(np.append(numbers, np.nan).take(self.coded.codes))

    def dates(self) -> pl.Series:
        try:
            return read_dates(self.values, self.place.table.reading)
        except Ambiguous as doubt:
            raise self._doubt(doubt) from None

    def as_dates(self, dates: pl.Series, remedy: str) -> Ordered:
        self._require(mask_of(dates.is_not_null()), "a date", remedy)
        if (
            not self.place.table.reading.first_year
            and not self.values.str.contains(FULL_YEAR).all()
        ):
            self.place.remarks.append(
                f"The two-digit years in column {self.place.name!r} were read as "
                f"{FIRST_YEAR} and later. --first-year changes that."
            )
        moments = dates.extend_constant(None, 1).to_numpy().take(self.coded.codes)
        return from_moments(moments, utc=getattr(dates.dtype, "time_zone", None) is not None)

    def _require(self, fitting: Mask, kind: str, remedy: str) -> None:
        strays = self.present & ~fitting
        if not strays.any():
            return
        row, text = self.first(strays)
        n_strays = int(self.counts[strays].sum())
        if n_strays == 1 and row == 0 and self.place.table.header_row and len(self.coded.codes) > 1:
            number = self.place.table.row_number(row)
            remedy += f". If this is a second header row, leave it out with --skip-row {number}"
        more = f" (nor {counted(n_strays - 1, 'later cell')})" if n_strays > 1 else ""
        raise self.place.error(row, f"{shown(text)} is not {kind}{more}. {remedy}.")

    def _doubt(self, doubt: Ambiguous) -> Id3genError:
        return self.place.error(self.coded.first_row(doubt.position), str(doubt))


def mask_of(flags: pl.Series) -> Mask:
    return flags.fill_null(False).to_numpy()


def _for_shell(word: str) -> str:
    return word if re.fullmatch(r"[\w/]+", word) else f"'{word}'"
