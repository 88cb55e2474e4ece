"""Encodes categories for learning and for scoring."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import Any
from unicodedata import is_normalized, normalize

import numpy as np
import polars as pl

from ..markers import marked_values
from ..tree import Feature, Value
from .columns import Column, look_up, on_scale
from .table import Place, shown
from .values import Coded, Ordered, Typed, from_floats

_FIRST_ROWS = 4096
#: Codes are widened this many at a time, which keeps them in the cache.
_CHUNK = 65_536
_MANY_LEVELS = 10_000
#: With more categories than this, a column is free text, where case varies as a matter of course.
_FEW_CATEGORIES = 100


def without_markers(values: Typed, markers: Sequence[str]) -> Typed:
    """Turn the values that the user named into gaps, be they text or such as -999."""
    if not markers or not (marked := marked_values(markers, values.type)):
        return values
    if isinstance(values, Ordered):
        keys = values.numbers if values.exact is None else values.exact
        if not (found := np.isin(keys, list(map(on_scale, marked)))).any():
            return values
        numbers = np.where(found, np.nan, values.numbers)
        dated = values.type in ("date", "timestamp")
        return replace(values, numbers=numbers, gaps=True) if dated else from_floats(numbers)
    gaps = {each.isoformat() if isinstance(each, date) else each for each in marked}
    if gaps.isdisjoint(values.levels):
        return values
    return values.renamed([None if level in gaps else level for level in values.levels])


def learned_column(coded: Coded, name: str) -> Column:
    """Number the values that occur, in sorted order."""
    levels, codes = coded.levels, coded.codes
    seen = np.zeros(len(levels) + 1, np.bool_)
    seen[codes[:_FIRST_ROWS].astype(np.intp)] = True
    if len(codes) > _FIRST_ROWS:
        if seen[:-1].all():
            seen[-1] = codes.min() < 0
        else:
            for start in range(0, len(codes), _CHUNK):
                seen[codes[start : start + _CHUNK].astype(np.intp)] = True
    if len(levels) > _MANY_LEVELS and coded.type == "text":
        # UTF-8 bytes sort as code points do.
        texts = pl.Series(levels, dtype=pl.String)
        ranked = texts.arg_sort().to_numpy()
        order: Any = ranked[seen[ranked]]
        categories = tuple(texts.gather(order).to_list())
    else:
        order = sorted(seen[:-1].nonzero()[0].tolist(), key=levels.__getitem__)
        categories = tuple([levels[position] for position in order])
    by_level = np.full(len(levels) + 1, len(order), code_type(len(order)))
    by_level[order] = np.arange(len(order))
    feature = Feature(name, coded.type, True, categories, bool(seen[-1]), coded.utc)
    return Column(feature, look_up(by_level, codes))


def code_type(n_categories: int) -> type[np.unsignedinteger[Any]]:
    return np.uint8 if n_categories < 255 else np.uint16 if n_categories < 65_535 else np.uint32


def folded(text: str) -> str:
    """What is left of a text without the differences that people make by accident."""
    return normalize("NFKC", text).casefold().strip(" \t\r\n\0").removesuffix(".")


def settle_spellings(column: Column, place: Place, is_target: bool = False) -> Column:
    """Deal with categories such as "yes" and "Yes", as the `case` option says."""
    feature, choice = column.feature, place.table.reading.case
    if feature.type != "text" or choice == "keep":
        return column
    if len(feature.categories) > _MANY_LEVELS and choice is None:
        return column
    if place.table.source and not is_normalized("NFC", "\n".join(map(str, feature.categories))):
        place.remarks.append(
            f"Column {feature.name!r} has accents stored apart from their letters (NFD). The rules "
            "match that form only, so normalize it unless the scored data has it too."
        )
    keys = [folded(str(category)) for category in feature.categories]
    if len(set(keys)) == len(keys):
        return column
    codes = np.where(column.values == len(keys), -1, column.values.astype(np.int32))
    coded = Coded("text", feature.categories, codes)
    usual: dict[str, Any] = {}
    for position in np.argsort(-coded.counts(place.table.repeats), kind="stable"):
        usual.setdefault(keys[position], coded.levels[position])
    row = coded.first_row([at for at, key in enumerate(keys) if usual[key] != coded.levels[at]])
    odd, common = str(coded.levels[codes[row]]), usual[keys[codes[row]]]
    how = (
        "letter case" if odd.casefold() == common.casefold() else "case, spacing or character form"
    )
    if normalize("NFC", odd) == normalize("NFC", common):
        problem = f"{odd!a} and {common!a} differ only in how their accents are encoded."
    else:
        problem = f"{shown(odd)} and {shown(common)} differ only in {how}."
    if choice == "merge":
        outcome = f"are the label {shown(common)}" if is_target else "take the same branch"
        place.remarks.append(f"{place.at(row)}: {problem} They were merged, so both {outcome}.")
        spellings: dict[Value, list[Value]] = {}
        for key, category in zip(keys, feature.categories, strict=True):
            spellings.setdefault(usual[key], []).append(category)
        merged = learned_column(coded.renamed([usual[key] for key in keys]), feature.name)
        return Column(merged.feature, merged.values, spellings)
    if not place.table.typed and (is_target or len(keys) <= _FEW_CATEGORIES):
        advice = "Make them one value with --case merge, or keep them apart with --case keep."
        raise place.error(row, f"{problem} {advice}")
    place.remarks.append(f"{place.at(row)}: {problem} They are kept apart.")
    return column
