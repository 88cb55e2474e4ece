"""Decides which test, if any, each open node gets."""

from math import log2
from typing import NamedTuple

import numpy as np

from ..criterion import Criterion, Splits
from ..information import bits_saved
from ..scorer import Scorer
from ..settings import Settings
from .measure import ClassMeasure, Measure
from .refine import refine
from .search import Finalists, Nodes, Search
from .source import Bins, Counts, Flags, Floats, Growth, Ints, Tests
from .split_kernels import TIE

_FREE_LEVEL_WIDTH = 32
# From C4.5: two branches need 2 rows, and a threshold a tenth of a class's mean size, up to 25.
_C45_BRANCH_ROWS = 2
_C45_THRESHOLD_ROWS = 25
# Smaller leaves only chase outliers, which pruning by squared error then mistakes for signal.
_ROWS_FOR_A_MEAN = 3


class Choice(NamedTuple):
    tests: Tests
    #: By test: the impurity that it removes, and the charge for its complexity.
    gains: Floats
    charges: Floats
    #: By (node, feature).
    scores: Floats


class Chooser:
    def __init__(
        self,
        settings: Settings,
        scorer: Scorer,
        measure: Measure,
        bins: Bins,
        names: tuple[str, ...],
    ) -> None:
        preset = settings.preset
        self._settings, self._scorer, self._measure = settings, scorer, measure
        self._coarse: Flags = np.logical_or.reduceat(bins.low < bins.high, bins.first[:-1])
        self._sizes_guarded = preset.safeguards and settings.pruned
        # These guards correct gain ratio's own bias, and would overrule any other criterion.
        name = scorer.criterion.name
        self._ratio_guarded = name == "gain_ratio" and (preset.safeguards or settings.pruned)
        # The presets' own criteria already rank a test that cannot pay its charge last.
        self._screened = settings.pruned and name not in preset.criteria.values()
        self._crosses_plateaus = preset.crosses_plateaus and isinstance(measure, ClassMeasure)
        few = _ROWS_FOR_A_MEAN if settings.pruned and not isinstance(measure, ClassMeasure) else 1
        least = measure.size_of(settings.min_samples_leaf or few)
        of_two = max(least, measure.size_of(_C45_BRANCH_ROWS)) if self._sizes_guarded else least
        within = Scorer(Criterion("gain", _gain), {}) if self._ratio_guarded else scorer
        self._search = Search(within, measure, names, bins.ordered, preset.multiway, least, of_two)
        to_split = settings.min_samples_split
        self._least_split = max(measure.size_of(to_split) if to_split > 2 else 0, 2 * of_two)

    def can_split(self, totals: Ints) -> Flags:
        return (self._measure.sizes(totals) >= self._least_split) & self._measure.mixed(totals)

    def choose(self, growth: Growth, counts: Counts, totals: Ints) -> Choice:
        search, n_features = self._search, len(self._coarse)
        nodes = Nodes(totals, self._least_ordered(totals))
        charges = self._charges(counts, totals)
        found = first_found = search.finalists(counts, nodes, charges)
        usual_gains = self._usual_gains(counts, found, charges, totals)
        scores, standing = self._rank(counts, found, charges, totals, usual_gains)
        if self._screened:
            (offered,) = (standing > -np.inf).nonzero()
            _, gains = self._divide(counts, offered, found, totals)
            standing[offered[gains < charges[offered]]] = -np.inf
        finer, finer_scores = counts, scores
        if self._coarse.any():
            kept, finer = refine(growth, counts, found, self._coarse, standing)
            charges = charges[kept]
            found = search.finalists(finer, nodes, charges)
            finer_scores, standing = self._rank(finer, found, charges, totals, usual_gains)
            scores[kept] = finer_scores
        winners = _first_best(finer.nodes, standing)
        if self._settings.min_gain is not None:
            winners = winners[finer_scores[winners] >= self._settings.min_gain]
        tests, gains = self._divide(finer, winners, found, totals)
        worthy = gains >= charges[winners] + self._crowd_charges(totals, tests.nodes)
        if not self._crosses_plateaus and not gains.all():
            # A criterion may prefer a test that gains nothing, but only while another test gains.
            barren = np.isin(counts.nodes, tests.nodes[gains <= 0]) & (first_found.scores > -np.inf)
            others, other_gains = self._divide(counts, barren.nonzero()[0], first_found, totals)
            worthy &= (gains > 0) | np.isin(tests.nodes, others.nodes[other_gains > 0])
        if not worthy.all():
            winners, gains = winners[worthy], gains[worthy]
            tests = search.divide(finer, winners, found.choices)
        return Choice(tests, gains, charges[winners], scores.reshape(-1, n_features))

    def _divide(
        self, counts: Counts, segments: Ints, found: Finalists, totals: Ints
    ) -> tuple[Tests, Floats]:
        tests = self._search.divide(counts, segments, found.choices)
        return tests, self._measure.gains(totals[tests.nodes], tests.totals, tests.first_child)

    def _charges(self, counts: Counts, totals: Ints) -> Floats:
        """Price each segment's freedom to fit noise: which threshold, or which categories."""
        if not self._settings.pruned:
            return np.zeros(len(counts.nodes))
        cuts = np.maximum(counts.stops - counts.starts - 1, 1)
        ordered = self._search.ordered[counts.features]
        bits = np.where(ordered, np.log2(cuts), 0 if self._search.multiway else cuts - 1)
        return bits * self._measure.bit_price(totals)[counts.nodes]

    def _crowd_charges(self, totals: Ints, nodes: Ints) -> Floats | float:
        """Among many nodes some find a test by luck, so each doubling of a level costs a bit."""
        if not self._settings.frugal or len(totals) <= _FREE_LEVEL_WIDTH:
            return 0.0
        return log2(len(totals) / _FREE_LEVEL_WIDTH) * self._measure.bit_price(totals[nodes])

    def _least_ordered(self, totals: Ints) -> Ints:
        least, measure = self._search.least_of_two, self._measure
        if not self._sizes_guarded:
            return np.full(len(totals), least)
        tenth = -(-measure.sizes(totals) // (10 * measure.sized))
        return np.maximum(np.minimum(tenth, measure.size_of(_C45_THRESHOLD_ROWS)), least)

    def _usual_gains(
        self, counts: Counts, found: Finalists, charges: Floats, totals: Ints
    ) -> Floats | None:
        """Give each node's mean gain over its features, where C4.5's guards need it."""
        if not self._ratio_guarded:
            return None
        net = self._net_gains(counts, found, charges, totals)
        useful = net >= 0
        nodes, size = counts.nodes[useful], len(totals)
        means: Floats = np.bincount(nodes, net[useful], size) / np.bincount(nodes, None, size).clip(
            1
        )
        return means

    def _net_gains(self, counts: Counts, found: Finalists, charges: Floats, totals: Ints) -> Floats:
        rows = self._measure.weighted(totals).sum(axis=1)[counts.nodes]
        return np.where(found.scores > -np.inf, found.scores.clip(min=0) - charges / rows, -np.inf)

    def _rank(
        self, counts: Counts, found: Finalists, charges: Floats, totals: Ints, usual: Floats | None
    ) -> tuple[Floats, Floats]:
        """Give each segment's score, and its standing among its node's features.

        The two differ only in C4.5, which picks each threshold by gain, takes its charge out of
        the ratio, and passes over features whose gain is below the node's mean.
        """
        if usual is None:
            return found.scores.copy(), found.scores.copy()
        net = self._net_gains(counts, found, charges, totals)
        (useful,) = (net > 0).nonzero()
        tests = self._search.divide(counts, useful, found.choices)
        scores = np.where(found.scores > -np.inf, 0.0, -np.inf)
        ratios = self._search.score_tests(tests, charges[useful], self._scorer)
        scores[useful] = ratios * net[useful] / found.scores[useful]
        return scores, np.where(net >= usual[counts.nodes] * (1 - TIE), scores, -np.inf)


def _first_best(nodes: Ints, standing: Floats) -> Ints:
    """Pick each node's best segment that is not vetoed. Of tied features the first column wins."""
    own = nodes - nodes[0]
    firsts = own.searchsorted(np.arange(own[-1] + 1))
    top = np.maximum.reduceat(standing, firsts)
    (tied,) = (standing >= (top - abs(top) * TIE)[own]).nonzero()
    winners: Ints = tied[tied.searchsorted(firsts)][top > -np.inf]
    return winners


def _gain(splits: Splits) -> Floats:
    gains: Floats = bits_saved(splits.counts) / splits.counts.sum(axis=(1, 2))
    return gains
