"""A typed feature, tied to the SQL that reads it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..learner.source import Ints
from ..tables.columns import Column
from ..tree import Feature, Value
from .census import Levels, Profile
from .fields import Field
from .queries import Engine, rows_changed


@dataclass(frozen=True)
class Variable:
    feature: Feature
    field: Field
    #: For categories, the values that occur as the engine gives them, and the code of each.
    #: Several have one code where spellings were merged.
    keys: tuple[Any, ...] = ()
    codes: tuple[int, ...] = ()
    #: As in `Column`.
    spellings: Mapping[Value, list[Value]] | None = None
    #: How many categories there are, where they were too many to list.
    unlisted: int = 0

    def position(self, engine: Engine) -> str:
        """Give the SQL for a row's place among the keys, counted from 1. A gap gives 0."""
        literals = [engine.literal(key) for key in self.keys]
        if not literals:
            return "0"
        if pattern := engine.counting.position:
            return f"coalesce({pattern.format(self.field.sql, list=', '.join(literals))}, 0)"
        arms = (f"WHEN {literal} THEN {at}" for at, literal in enumerate(literals, 1))
        return f"CASE {self.field.sql} {' '.join(arms)} ELSE 0 END"

    @property
    def position_codes(self) -> Ints:
        """The code for each result of `position`."""
        return np.array([len(self.feature.categories), *self.codes], np.int64)

    def codes_of(self, read: Iterable[Any]) -> Ints:
        """Give the codes of values from the engine, where None is a gap."""
        try:
            return np.fromiter(map(self._code_by_key.__getitem__, read), np.int64)
        except KeyError:
            raise rows_changed() from None

    @cached_property
    def _code_by_key(self) -> dict[Any, int]:
        return dict(zip((None, *self.keys), self.position_codes.tolist(), strict=True))


def category_variable(levels: Levels, column: Column) -> Variable:
    """Pair distinct values with the codes that they were given in memory."""
    present = levels.keys.is_not_null()
    codes = column.values[present.to_numpy()].astype(np.int64)
    # The dict joins 0.0 and -0.0, which some engines group apart.
    by_key = dict(zip(levels.keys.filter(present), codes.tolist(), strict=True))
    keys = tuple(by_key)
    return Variable(column.feature, levels.field, keys, tuple(by_key.values()), column.spellings)


def ordered_variable(engine: Engine, feature: Feature, field: Field, profile: Profile) -> Variable:
    if field.kind in ("timestamp", "instant") and field.loses_digits((profile.low, profile.high)):
        field = replace(field, sql=_rounded_up(engine, str(field.exact)), exact=None)
    return Variable(feature, field)


def _rounded_up(engine: Engine, whole: str) -> str:
    """Give the least double that is not below a count of microseconds, as memory holds it."""
    arms = (
        f"WHEN abs({whole}) < {2**53 * step} THEN {whole} + ({step} - {whole} % {step}) % {step}"
        for step in (1, 2, 4, 8, 16, 32)
    )
    return engine.dialect.as_double.format(f"(CASE {' '.join(arms)} END)")
