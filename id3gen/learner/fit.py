"""From a source of counts to a finished tree."""

from collections.abc import Callable

from msgspec.structs import replace

from ..scorer import Scorer
from ..settings import Settings
from ..tree import Training, Tree
from .assemble import assemble
from .grow import grow
from .prune import prune
from .source import Source
from .trace import trace_text


def fit(
    source: Source, settings: Settings, scorer: Scorer, trace: Callable[[str], object] | None = None
) -> Tree:
    grown = grow(source, settings, scorer, keep_scores=trace is not None)
    kept = prune(grown, settings, settings.prune_for or "label")
    if not kept and settings.prune_for is None and settings.pruned:
        # No test changes a label, as when one class is rare, but some may change probabilities.
        kept = prune(grown, settings, "probability")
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
