"""The scans that add up statistics by node, feature, and bin or value, however rows are routed."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from ..learner.native import offsets
from ..learner.source import Bins, Floats, Ints, Scale, Values, Windows
from .fields import Field
from .levels import Histogram, check_size, value_entries
from .queries import NUMBER, ROWS, SLOT, Item, Output, Rows, channels, rows_changed
from .routes import Fork, route, search
from .variables import Variable

#: The column that holds a row's node.
NODE = "row_node"
_BASE = "row_base"
# Up to here a query lists a feature's categories, and groups by whole numbers alone.
_LISTED_CATEGORIES = 64


class Counter:
    """Counts one table, whose bins and scale are fixed."""

    def __init__(
        self,
        rows: Rows,
        target: Variable,
        weight: Field | None,
        variables: Sequence[Variable],
        bins: Bins,
        bin_sql: Mapping[int, str],
        scale: Scale,
    ) -> None:
        """Ordered features that `bin_sql` leaves out are grouped by value."""
        self.rows, self.target, self.weight = rows, target, weight
        self.variables, self.bins = variables, bins
        self.width = len(target.feature.categories) or 3
        self._amounts = self._amounts_sql(scale)
        self._labels = len(target.keys) + 1
        # Each feature has a run of digits, and each digit stands for a bin, or -1 for any.
        self._items: list[Item] = []
        digits: list[Ints] = []
        first = 0
        for number, variable in enumerate(variables):
            x, n_bins = variable.field.sql, bins.first[number + 1] - bins.first[number]
            if number in bin_sql:
                sql, own = bin_sql[number], np.arange(n_bins)
                if variable.feature.gaps:
                    sql = f"CASE WHEN {x} IS NULL THEN {n_bins - 1} ELSE {sql} END"
            elif variable.feature.categorical and len(variable.keys) <= _LISTED_CATEGORIES:
                sql, own = variable.position(rows.engine), variable.position_codes
            else:
                sql, own = "", np.array([-1 - bins.first[number]])
            self._items.append(Item(f"{first} + {sql}") if sql else variable.field.item(first))
            digits.append(own + bins.first[number])
            first += len(own)
        self._first_digit = offsets(np.array([len(each) for each in digits], np.int64))
        self._bin_of_digit = np.concatenate(digits)

    def by_bin(self, routed: str) -> Histogram:
        """Count the rows by the whole number that `routed` gives them, leaving out NULL."""
        n_digits = len(self._bin_of_digit)
        nodes, digits, values, labels, sums = self._scan(
            self.rows.keyed(NODE, routed), self._items, n_digits
        )
        bins = self._bin_of_digit[digits]
        (by_value,) = (bins < 0).nonzero()
        by_value = by_value[digits[by_value].argsort(kind="stable")]
        bounds = digits[by_value].searchsorted(self._first_digit)
        for number in np.flatnonzero(np.diff(bounds)).tolist():
            entries = by_value[bounds[number] : bounds[number + 1]]
            read = values[-1 if self.variables[number].field.textual else 0].gather(entries)
            bins[entries] = self.bins.first[number] + self._bins_of(number, read)
        keys, entries = np.unique(nodes * len(self.bins.low) + bins, return_inverse=True)
        return Histogram(keys, self._stats(entries, len(keys), labels, sums))

    def by_value(self, forks: Mapping[int, Fork], ids: Ints, windows: Windows) -> Values:
        """Count single values. The windows' nodes are positions in `ids`."""
        engine, n_features = self.rows.engine, len(self.variables)
        inside: dict[int, list[str]] = {}
        picked: dict[int, dict[int, str]] = {}
        lows, highs = self.bins.low[windows.first_bin], self.bins.high[windows.last_bin]
        columns = (each.tolist() for each in (windows.nodes, windows.features, lows, highs))
        for node, feature, low, high in sorted(zip(*columns, strict=True)):
            x = self.variables[feature].field.sql
            test = f"{x} BETWEEN {engine.literal(low)} AND {engine.literal(high)}"
            inside.setdefault(node, []).append(test)
            picked.setdefault(feature, {})[node] = (
                f"CASE WHEN {NODE} = {node} AND {test} THEN {x} END"
            )
        # Few rows are in any window, so the others are dropped before they are spread.
        results = {ids[n]: f"CASE WHEN {' OR '.join(t)} THEN {n} END" for n, t in inside.items()}
        items = [
            Item(str(feature), search(NODE, list(map(str, cases)), list(cases.values())))
            for feature, cases in picked.items()
        ]
        rows = self.rows.keyed(NODE, route(forks, results))
        nodes, features, (read,), labels, sums = self._scan(
            rows, items, n_features, f"{NUMBER} IS NOT NULL"
        )
        asked = windows.nodes * n_features + windows.features
        by_key = asked.argsort()
        window = by_key[asked[by_key].searchsorted(nodes * n_features + features)]
        values = read.to_numpy() + 0.0
        order, new = value_entries(window, values)
        window, values = window[order], values[order]
        stats = self._stats(new.cumsum() - 1, int(new.sum()), labels[order], sums[order])
        bounds = window[new].searchsorted(np.arange(len(asked) + 1))
        return Values(bounds[:-1].copy(), bounds[1:].copy(), values[new], stats)

    def _scan(
        self, rows: Rows, items: Sequence[Item], n_slots: int, only: str = ""
    ) -> tuple[Ints, Ints, list[pl.Series], Ints, Ints]:
        """Give each group's node, slot, values, class and sums. One number packs three of those."""
        engine = rows.engine
        node = engine.counting.as_integer.format(NODE)
        base = f"({node} * {self._labels} + {self.target.position(engine)}) * {n_slots}"
        spread = rows.adding(**{_BASE: base}, **self._amounts).spread(
            items, [_BASE, *self._amounts]
        )
        totals = [engine.counting.as_integer.format(f"sum({name})") for name in self._amounts]
        outputs = [Output(sql, pl.Int64) for sql in totals] or [ROWS]
        by = [Output(f"{_BASE} + {SLOT}", pl.Int64), *channels(items)]
        packed, *columns = (spread.where(only) if only else spread).select(outputs, by)
        if packed.has_nulls():
            raise rows_changed()
        rest, slots = np.divmod(packed.to_numpy(), n_slots)
        nodes, positions = np.divmod(rest, self._labels)
        if self.target.keys and not positions.all():
            raise rows_changed()
        sums = np.column_stack([each.to_numpy() for each in columns[len(by) - 1 :]])
        return nodes, slots, columns[: len(by) - 1], self.target.position_codes[positions], sums

    def _stats(self, entries: Ints, n_entries: int, labels: Ints, sums: Ints) -> Ints:
        check_size(n_entries, self.width)
        stats = np.zeros((n_entries, self.width), np.int64)
        for column in range(sums.shape[1]):
            np.add.at(stats.ravel(), entries * self.width + labels + column, sums[:, column])
        return stats

    def _bins_of(self, number: int, read: pl.Series) -> Ints:
        variable, first = self.variables[number], self.bins.first
        if variable.feature.categorical:
            return variable.codes_of(read)
        span = slice(first[number], first[number + 1])
        values: Floats = read.to_numpy()
        bins = self.bins.high[span].searchsorted(values)
        if not ((self.bins.low[span][bins] <= values) | np.isnan(values)).all():
            raise rows_changed()
        return bins

    def _amounts_sql(self, scale: Scale) -> dict[str, str]:
        """Give what each row adds to the statistics, as `Scale` defines it. None adds one."""
        engine, w = self.rows.engine, self.weight and self.weight.sql
        half = engine.literal(0.5)

        def rounded(factor: str, unit: float) -> str:
            return engine.counting.floor.format(f"({factor} * {engine.literal(unit)} + {half})")

        size = str(max(1, int(scale.weight + 0.5)))
        if w:
            light = f"{w} * {engine.literal(scale.weight)} < 1"
            size = f"CASE WHEN {light} THEN 1 ELSE {rounded(w, scale.weight)} END"
        if self.target.feature.categorical:
            return {"row_size": size} if w else {}
        offset = f"({self.target.field.sql} - {engine.literal(scale.origin)})"
        weighted = f"{w} * {offset}" if w else offset
        return {
            "row_size": size,
            "row_sum": rounded(weighted, scale.sum),
            "row_square": rounded(f"{weighted} * {offset}", scale.square),
        }
