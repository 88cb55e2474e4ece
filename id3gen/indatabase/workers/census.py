"""Finds out from the blocks what columns hold."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import polars as pl

from ...tables.values import EXACT_INTEGERS
from ..census import USUAL_LEVELS, Census, Levels, Profile
from ..fields import Field
from .blocks import Block, Blocks, required

_Profiles = tuple[int, list[Profile]]
#: For each field, its keys and their repeats, or None where they are too many.
_Listings = list[pl.DataFrame | None]


class BlockCensus(Census):
    def __init__(self, blocks: Blocks) -> None:
        super().__init__(blocks.rows)
        self._blocks = blocks

    def profiles(self, fields: Sequence[Field]) -> tuple[int, dict[Field, Profile]]:
        numbers = [field for field in fields if not field.textual]
        work = partial(_profiles, [field.kind == "number" for field in numbers])
        # One field is added to count the rows by.
        found = self._blocks.scan([*numbers, fields[0]], work, _merged_profiles)
        return (found[0], dict(zip(numbers, found[1], strict=True))) if found else (0, {})

    def levels(self, fields: Sequence[Field]) -> dict[Field, Levels | int]:
        """Fields with very many values are left to the engine, which can group them on disk."""
        work = partial(_listings, [field.output.type for field in fields])
        listings = required(self._blocks.scan(fields, work, _merged_listings)) if fields else []
        found = {
            field: Levels(field, *listing.sort("key").get_columns())
            for field, listing in zip(fields, listings, strict=True)
            if listing is not None
        }
        return {**found, **super().levels([field for field in fields if field not in found])}


def _profiles(may_have_fractions: list[bool], block: Block) -> _Profiles:
    found = []
    for column, fractions in enumerate(may_have_fractions):
        values = pl.Series(block.doubles(column), nan_to_null=True)
        broken = (values != values.floor()) & (values.abs() < EXACT_INTEGERS) if fractions else None
        fraction = None if broken is None else values.filter(broken).max()
        found.append(Profile(values.has_nulls(), *_doubles(values.min(), values.max(), fraction)))
    return len(block.columns[-1]), found


def _doubles(*values: object) -> list[float | None]:
    return [value if isinstance(value, float) else None for value in values]


def _merged_profiles(first: _Profiles, second: _Profiles) -> _Profiles:
    def present(*values: float | None) -> list[float]:
        return [value for value in values if value is not None]

    return first[0] + second[0], [
        Profile(
            one.gaps or other.gaps,
            min(present(one.low, other.low), default=None),
            max(present(one.high, other.high), default=None),
            max(present(one.fraction, other.fraction), default=None),
        )
        for one, other in zip(first[1], second[1], strict=True)
    ]


def _listings(types: list[type[pl.DataType]], block: Block) -> _Listings:
    listings = []
    for column, each in enumerate(types):
        keys, positions = block.coded(column)
        listing = {"key": pl.Series(keys, dtype=each), "repeats": np.bincount(positions)}
        listings.append(_unless_long(pl.DataFrame(listing)))
    return listings


def _merged_listings(first: _Listings, second: _Listings) -> _Listings:
    return [
        None
        if one is None or other is None
        else _unless_long(pl.concat((one, other)).group_by("key").sum())
        for one, other in zip(first, second, strict=True)
    ]


def _unless_long(listing: pl.DataFrame) -> pl.DataFrame | None:
    return listing if len(listing) < USUAL_LEVELS else None
