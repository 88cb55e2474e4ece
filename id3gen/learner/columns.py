"""Leaves out columns that identify rows rather than describe them."""

import re

from ..errors import Id3genError, listed
from ..limits import MAX_CATEGORIES
from ..tree import Feature
from .source import Extent, Source

# In fewer rows than this, any column may happen to have no repeats.
_FEWEST_ROWS = 30
_DISTINCT_SHARE = 0.5
_KEY_WORDS = re.compile("ids?|u?uid|guid|key|pk|index|idx|row(id|names?|num)?|unnamed")
_KEY_ENDINGS = ("编号", "序号", "番号")


def usable_columns(source: Source, declared: frozenset[str]) -> tuple[Source, list[str]]:
    """Give the source without its identifiers, and a remark that names them."""
    features, rows = source.features, source.overview.rows
    numbers = any(f.type == "integer" and not f.categorical for f in features)
    extents = source.extents() if numbers and rows >= _FEWEST_ROWS else {}
    suspects = [
        i
        for i, feature in enumerate(features)
        if feature.categorical or (i in extents and _may_number_rows(feature, extents[i], rows))
    ]
    distinct = dict(zip(suspects, source.count_distinct(suspects), strict=True))
    dropped = [
        i
        for i, values in distinct.items()
        if rows >= _FEWEST_ROWS
        and features[i].name not in declared
        and _identifies(features[i], values, rows, alone=len(features) == 1)
    ]
    names = listed(features[i].name for i in dropped)
    remedy = "To keep one, name it in --categorical or --numeric."
    if len(dropped) == len(features):
        cause = (
            f"{names} only identify rows. {remedy}" if dropped else "The target is the only one."
        )
        raise Id3genError(f"There is no column to learn from. {cause}")
    for i, values in distinct.items():
        if i not in dropped and features[i].categorical and values > MAX_CATEGORIES:
            raise Id3genError(
                f"Column {features[i].name!r} has {values:,} categories, and the limit is "
                f"{MAX_CATEGORIES:,}. Leave it out with --ignore, or group its values."
            )
    remarks = [f"Left out as identifying rows: {names}. {remedy}"] if dropped else []
    return source.keep(sorted(set(range(len(features))).difference(dropped))), remarks


def _may_number_rows(feature: Feature, extent: Extent, rows: int) -> bool:
    """Tell whether an ordered column is worth a count of its distinct values."""
    span = extent.high - extent.low + 1
    if feature.type != "integer" or span < rows * _DISTINCT_SHARE:
        return False
    return _named_as_key(feature.name) or span == rows


def _identifies(feature: Feature, values: int, rows: int, *, alone: bool) -> bool:
    if feature.type == "text" or (feature.type == "integer" and _named_as_key(feature.name)):
        return values > rows * _DISTINCT_SHARE
    return feature.type == "integer" and values == rows and not alone


def _named_as_key(name: str) -> bool:
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]
    if len(words) > 1 and words[-1] in ("no", "nr", "num", "number"):
        return True
    ends = {*words[:1], *words[-1:]} - ({"index"} if len(words) > 1 else set())
    return any(map(_KEY_WORDS.fullmatch, ends)) or name.endswith(_KEY_ENDINGS)
