"""Finds every pair of rules, one from each of two trees, that some row can satisfy at once."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from ..conditions import Region
from ..errors import Id3genError
from ..outline import Answer, Decision, Step, outline
from ..tree import Feature, Tree
from .branches import branches, leaf_paths
from .wording import Path

#: An old rule, a new rule, and the rows that they share.
Overlap = tuple[Answer, Answer, Path]
_Box = dict[str, Region]
_ANY = Region()


def overlaps(old: Tree, new: Tree) -> Iterator[Overlap]:
    """Yield the pairs with the rows that they share. Every possible row is in exactly one."""
    features = _shared_features(old, new)
    pending: list[tuple[Step, Step, _Box]] = [(outline(old), outline(new), {})]
    while pending:
        ours, theirs, box = pending.pop()
        # Passing the tests that the box has settled keeps two like trees in step.
        while len(ways := _ways(theirs, box, features)) == 1:
            theirs = ways[0][0]
        if isinstance(ours, Decision):
            ways = _ways(ours, box, features)
            pending += [(step, theirs, box | {ours.feature.name: part}) for step, part in ways]
        elif isinstance(theirs, Decision):
            pending += [(ours, step, box | {theirs.feature.name: part}) for step, part in ways]
        else:
            yield ours, theirs, [(features[name], region) for name, region in box.items()]


def overlaps_of(old: Tree, new: Tree, pairs: Iterable[tuple[int, int]]) -> Iterator[Overlap]:
    """Yield only these pairs of rule numbers, each of which some row is known to satisfy."""
    features = _shared_features(old, new)
    old_rules, new_rules = (
        {leaf.first_rule: (leaf.answer, path) for leaf, path in leaf_paths(branches(tree)[0])}
        for tree in (old, new)
    )
    for old_rule, new_rule in pairs:
        (ours, our_path), (theirs, their_path) = old_rules[old_rule], new_rules[new_rule]
        box: _Box = {}
        for feature, region in (*our_path, *their_path):
            box[feature.name] = _possible(feature, box.get(feature.name, _ANY) & region)
        yield ours, theirs, [(features[name], region) for name, region in box.items()]


def _ways(step: Step, box: _Box, features: dict[str, Feature]) -> list[tuple[Step, Region]]:
    """Give the branches that a row in the box can take, each with the values that take it."""
    if isinstance(step, Answer):
        return []
    feature = features[step.feature.name]
    reach = box.get(feature.name, _ANY)
    parts = [_possible(feature, reach & region) for region in step.regions]
    return [(each, part) for each, part in zip(step.branches, parts, strict=True) if not part.empty]


def _possible(feature: Feature, region: Region) -> Region:
    """Settle what `&` leaves open, because it knows neither types nor sets that meet bounds."""
    only = region.only
    if feature.type == "boolean" and region.excluded:
        only = frozenset({False, True}) - region.excluded
    if only is None:
        return region
    if region.above is not None:
        only = frozenset(value for value in only if value > region.above)  # type: ignore[operator]
    if region.at_most is not None:
        only = frozenset(value for value in only if value <= region.at_most)  # type: ignore[operator]
    return Region(region.missing, only=only) if only else Region(region.missing, present=False)


def _shared_features(old: Tree, new: Tree) -> dict[str, Feature]:
    features = {feature.name: feature for feature in old.tested_features()}
    for theirs in new.tested_features():
        ours = features.setdefault(theirs.name, theirs)
        if _kind(ours) != _kind(theirs):
            raise Id3genError(
                f"The trees cannot read the same rows: {ours.name!r} is {_kind(ours)} in the old "
                f"one and {_kind(theirs)} in the new. Learn both with the column typed alike."
            )
        categories = tuple(sorted({*ours.categories, *theirs.categories}))
        features[ours.name] = replace(ours, categories=categories, gaps=ours.gaps or theirs.gaps)
    return features


def _kind(feature: Feature) -> str:
    if feature.type == "text":
        return "text"
    kind = "number" if feature.type == "integer" else feature.type
    return f"a {kind} in UTC" if feature.utc else f"a {kind}"
