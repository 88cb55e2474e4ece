"""What changes between two trees, by meaning rather than by text."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from ..errors import Id3genError, counted, listed
from ..outline import Answer
from ..tree import Task, Tree, Value
from ..tree_edits import with_names
from .layout import Result, aligned, paragraphs
from .options import check_table_options
from .overlap import Overlap, overlaps, overlaps_of
from .wording import Path, Wording, legend, number_text, percent, value_text

MOST_REGIONS = 50_000
REGIONS_SHOWN = 20
#: Probabilities nearer than this differ only by rounding.
_ROUNDING = 1e-12


class Change(Struct, frozen=True):
    """The rows that one old rule and one new rule share, where their answers differ."""

    when: Wording
    old: Value
    new: Value
    old_rule: int
    new_rule: int
    #: None without data.
    rows: int | None


class Flip(Struct, frozen=True):
    old: Value
    new: Value
    rows: int


class Difference(Result, frozen=True, kw_only=True):
    task: Task
    #: Whether the trees give the same answer for every possible row.
    same: bool
    #: False past `MOST_REGIONS`. `regions` then has those with rows, or without data a sample.
    complete: bool
    #: The rows of the data, and those of them whose answer changes. None without data.
    rows: int | None
    changed: int | None
    #: The changed rows by direction, most first. Empty in regression and without data.
    flips: tuple[Flip, ...]
    #: The most that any label's probability moves, for any possible row. None if not complete.
    probability_shift: float | None
    #: With data, those with most rows come first.
    regions: tuple[Change, ...]
    remarks: tuple[str, ...]

    def text(self, most: int | None = REGIONS_SHOWN) -> str:
        if self.same:
            lines = ["The trees give the same answer for every possible row."]
            if self.probability_shift and self.probability_shift > _ROUNDING:
                shift = number_text(100 * self.probability_shift)
                lines.append(f"Their probabilities differ, by up to {shift} percentage points.")
            return paragraphs(lines)
        extent = counted(len(self.regions), "region")
        if not self.complete:
            kept = "some" if self.rows is None else "those with rows"
            extent = f"more than {MOST_REGIONS:,} regions, of which only {kept} are listed"
        summary = [f"The trees answer differently in {extent}."]
        if self.rows and self.changed is not None:
            share = percent(self.changed / self.rows, 1)
            rows = counted(self.rows, "row")
            summary.append(f"The answer changes for {self.changed:,} of {rows} ({share}).")
        flips = [[f"  {way}", counted(rows, "row")] for way, rows in self._directions()[:most]]
        shown = self.regions[:most]
        table = [["" if self.rows is None else "rows", "change", "rules", "when"]]
        for each in shown:
            rows = "" if each.rows is None else f"{each.rows:,}"
            rules = f"{each.old_rule} → {each.new_rule}"
            table.append([rows, self._movement(each), rules, each.when.brief])
        lines = aligned(table, "><<<")
        if hidden := len(self.regions) - len(shown):
            lines.append(f"… and {hidden:,} more. --all lists them.")
        notes = legend([clause for each in shown for clause in each.when.clauses])
        return paragraphs(summary + aligned(flips, "<>"), lines, notes)

    def _directions(self) -> list[tuple[str, int]]:
        if self.task == "classification":
            return [(self._movement(flip), flip.rows) for flip in self.flips]
        moved: Counter[str] = Counter()
        for each in self.regions:
            moved["up" if float(each.new) > float(each.old) else "down"] += each.rows or 0
        return (+moved).most_common()

    def _movement(self, change: Change | Flip) -> str:
        old, new = value_text(change.old), value_text(change.new)
        if self.task == "regression":
            rounded = number_text(float(change.old)), number_text(float(change.new))
            old, new = rounded if rounded[0] != rounded[1] else (old, new)
        elif old == new:
            old, new = repr(change.old), repr(change.new)
        return f"{old} → {new}"


def compare_trees(
    old: Tree, new: Tree, data: object = None, *, tolerance: float = 0.0, **reading: Any
) -> Difference:
    """List where two trees differ. In regression, answers within `tolerance` count as the same."""
    check_table_options(data, reading, ["tolerance"])
    if old.task != new.task:
        raise Id3genError(f"The old tree is for {old.task} and the new one for {new.task}.")
    if not tolerance >= 0 or (tolerance and old.classes):
        raise Id3genError("A tolerance is a number from 0 up, and only for regression trees.")
    recased = _recased(old, new)
    new = with_names(new, recased)
    shared, remarks = (None, []) if data is None else _shared_rows(old, new, data, reading)
    if recased:
        remarks.append(f"Took the new tree's {listed(recased)} for {listed(recased.values())}.")
    if old.target != new.target:
        remarks.append(f"The old tree predicts {old.target!r} and the new one {new.target!r}.")
    if markers := set(old.missing_markers) ^ set(new.missing_markers):
        remarks.append(f"Only one of the trees reads {listed(sorted(markers))} as missing.")
    allowed = None if old.classes else tolerance
    found, shift = [], 0.0
    for ours, theirs, path in overlaps(old, new):
        shift = max(shift, _probability_shift(old, ours, new, theirs))
        if _differ(ours.label, theirs.label, allowed):
            found.append((ours, theirs, path))
        if len(found) > MOST_REGIONS:
            break
    complete = len(found) <= MOST_REGIONS
    if shared is not None and not complete:
        pairs = overlaps_of(old, new, shared)
        found = [each for each in pairs if _differ(each[0].label, each[1].label, allowed)]
    regions = _ranked(found if shared is not None else found[:MOST_REGIONS], shared)
    return Difference(
        task=old.task,
        same=complete and not regions,
        complete=complete,
        rows=None if shared is None else shared.total(),
        changed=None if shared is None else sum(each.rows or 0 for each in regions),
        flips=_flips(regions) if old.classes else (),
        probability_shift=shift if complete else None,
        regions=regions,
        remarks=tuple(remarks),
    )


def _recased(old: Tree, new: Tree) -> dict[str, str]:
    """Give the old name of each tested column that has only changed its letter case."""
    ours, theirs = ([each.name for each in tree.features] for tree in (old, new))
    repeats = Counter(name.casefold() for name in (*ours, *theirs))
    gone = {name.casefold(): name for name in set(ours).difference(theirs)}
    tested = {each.name.casefold() for tree in (old, new) for each in tree.tested_features()}
    keys = ((name, name.casefold()) for name in theirs)
    return {name: gone[k] for name, k in keys if k in gone and k in tested and repeats[k] == 2}


def _ranked(found: list[Overlap], shared: Counter[tuple[int, int]] | None) -> tuple[Change, ...]:
    """Put the fullest regions first, and last those that no row like training's can reach."""
    ranked = []
    for ours, theirs, path in found:
        rules = ours.rule, theirs.rule
        rows = None if shared is None else shared[rules]
        change = Change(Wording(path), ours.label, theirs.label, *rules, rows)
        ranked.append(((-(rows or 0), _is_hypothetical(path), rules), change))
    return tuple(change for _, change in sorted(ranked, key=lambda pair: pair[0]))


def _shared_rows(
    old: Tree, new: Tree, data: object, reading: dict[str, Any]
) -> tuple[Counter[tuple[int, int]], list[str]]:
    """Count the rows by their old and new rule."""
    from ..tables import read_table
    from .scoring import count_pairs, route

    rows = read_table(data, **reading)
    # Both trees must see the same values, or a row could fall in no region that they share.
    markers = tuple(sorted({*old.missing_markers, *new.missing_markers}))
    ours, our_table = route(replace(old, missing_markers=markers), rows)
    theirs, their_table = route(replace(new, missing_markers=markers), rows)
    old_rules, new_rules = old.rule_numbers(), new.rule_numbers()
    pairs = count_pairs(ours, theirs).items()
    shared = Counter({(old_rules[a], new_rules[b]): n for (a, b), n in pairs})
    return shared, list(dict.fromkeys((*our_table.remarks, *their_table.remarks)))


def _differ(old: Value, new: Value, tolerance: float | None) -> bool:
    if tolerance is None:
        return old != new or isinstance(old, bool) != isinstance(new, bool)
    return abs(float(old) - float(new)) > tolerance


def _probability_shift(old: Tree, ours: Answer, new: Tree, theirs: Answer) -> float:
    moves = dict(zip(old.classes, ours.probabilities, strict=True))
    for label, share in zip(new.classes, theirs.probabilities, strict=True):
        moves[label] = abs(share - moves.get(label, 0.0))
    return max(moves.values(), default=0.0)


def _is_hypothetical(path: Path) -> bool:
    """Whether a row needs a gap or a category that neither tree met in training."""
    for feature, region in path:
        unseen_only = bool(region.excluded) and len(region.excluded) >= len(feature.categories) > 0
        if (unseen_only or not region.present) and not (region.missing and feature.gaps):
            return True
    return False


def _flips(regions: Sequence[Change]) -> tuple[Flip, ...]:
    rows: Counter[tuple[Value, Value]] = Counter()
    for each in regions:
        rows[each.old, each.new] += each.rows or 0
    return tuple(Flip(old, new, n) for (old, new), n in (+rows).most_common())
