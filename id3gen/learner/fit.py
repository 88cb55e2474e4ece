"""From a source of counts to a finished tree."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from ..registry import registry_for
from ..scorer import Scorer, scorer_for
from ..settings import Settings
from ..tree import Training, Tree
from .assemble import assemble
from .grow import grow
from .prune import prune
from .source import Source
from .trace import trace_text

# Gain prepares for later tests. With this few leaves there may be none, so errors get a try too.
_TIGHT_BUDGET = 16


def fit(
    source: Source, settings: Settings, scorer: Scorer, trace: Callable[[str], object] | None = None
) -> Tree:
    attempts = []
    for each in _scorers(source, settings, scorer):
        grown = grow(source, settings, each, keep_scores=trace is not None)
        attempts.append((*prune(grown, settings, settings.prune_for or "label"), grown, each))
    kept, _, grown, scorer = max(attempts, key=lambda attempt: round(attempt[1], 6))
    if not kept and settings.prune_for is None and settings.pruned:
        # No test changes a label, as when one class is rare, but some may change probabilities.
        kept, _ = prune(grown, settings, "probability")
    nodes, origins = assemble(grown, kept, source.features, settings.preset.multiway)
    tested = {node.test.feature for node in nodes if node.test}
    features = tuple(
        feature if feature.name in tested else replace(feature, categories=())
        for feature in source.features
    )
    training = Training(settings.algorithm, scorer.criterion.name, scorer.parameters)
    target = source.overview.target
    tree = Tree(target.name, features, target.categories, nodes, training)
    if trace:
        trace(trace_text(tree, grown, origins))
    return tree


def _scorers(source: Source, settings: Settings, scorer: Scorer) -> Iterator[Scorer]:
    yield scorer
    left_to_us = settings.criterion is None and settings.min_gain is None and settings.preset.frugal
    for_labels = source.overview.target.categorical and settings.prune_for != "probability"
    if left_to_us and for_labels and 1 < (settings.max_leaves or 0) <= _TIGHT_BUDGET:
        yield scorer_for("fewest_errors", "classification", registry_for())
