"""Finds the best test of each feature at each node, by offering candidates to the criterion."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..scorer import Scorer
from . import split_kernels as kernels
from .measure import Measure
from .native import in_shares, offsets
from .source import Counts, Flags, Floats, Ints, Tests

# Candidates go to the criterion in blocks of about this many numbers, which stay in the cache.
_BLOCK_NUMBERS = 1 << 16


class Nodes(NamedTuple):
    """A level's open nodes."""

    totals: Ints
    #: The least size of a branch, where the test is on an ordered feature.
    least_ordered: Ints


class Finalists(NamedTuple):
    """By segment: the best candidate's score, or minus infinity, and which candidate it is."""

    scores: Floats
    choices: Ints


@dataclass(frozen=True)
class Search:
    scorer: Scorer
    measure: Measure
    names: tuple[str, ...]
    ordered: Flags
    multiway: bool
    #: The least size of a leaf.
    least: int
    #: The size that two of a multiway test's branches must reach.
    least_of_two: int

    def finalists(self, counts: Counts, nodes: Nodes, charges: Floats) -> Finalists:
        sizes = counts.stops - counts.starts
        found = Finalists(np.full(len(sizes), -np.inf), np.zeros(len(sizes), np.int64))
        two_way = sizes > 1
        if self.multiway:
            categorical = two_way & ~self.ordered[counts.features]
            two_way &= ~categorical
            self._score_multiway(counts, categorical.nonzero()[0], charges, found)
        (segments,) = two_way.nonzero()
        in_shares(
            lambda start, stop: self._score_two_way(
                counts, segments[start:stop], nodes, charges, found
            ),
            sizes[segments] * (10 * counts.stats.shape[1]),
        )
        return found

    def divide(self, counts: Counts, segments: Ints, choices: Ints) -> Tests:
        """Spell out the chosen candidate of each of the segments."""
        sizes = counts.stops[segments] - counts.starts[segments]
        n, entries = len(segments), int(sizes.sum())
        first_child, first_code = np.zeros((2, n + 1), np.int64)
        below, above = np.empty((2, n))
        codes, branches = np.empty((2, entries), np.int64)
        missing = np.empty(n, np.int64)
        totals = np.zeros((entries if self.multiway else 2 * n, counts.stats.shape[1]), np.int64)
        most = sizes.max(initial=1)
        kernels.divide(
            segments, choices, *counts[1:], self.ordered, self.least, self.measure.sized,
            first_child, below, above, missing, first_code, codes, branches, totals,
            np.empty((3, most), np.int64), np.empty(most),
        )  # fmt: skip
        used = slice(first_code[-1])
        return Tests(
            counts.nodes[segments], counts.features[segments], first_child, below, above, missing,
            first_code, codes[used].copy(), branches[used].copy(), totals[: first_child[-1]],
        )  # fmt: skip

    def score_tests(self, tests: Tests, charges: Floats, scorer: Scorer) -> Floats:
        """Score tests of any width, in blocks of like width so that little is padding."""
        widths = np.diff(tests.first_child)
        weighted = self.measure.weighted(tests.totals)
        scores = np.empty(len(widths))
        bands = np.frexp(widths - 1)[1]
        for band in np.unique(bands):
            (members,) = (bands == band).nonzero()
            sizes = widths[members]
            columns = np.arange(len(members)).repeat(sizes)
            branches = np.arange(len(columns)) - offsets(sizes)[columns]
            block = np.zeros((sizes.max(), weighted.shape[1], len(members)))
            block[branches, :, columns] = weighted[tests.first_child[members][columns] + branches]
            features = tests.features[members].astype(np.int32)
            scores[members] = scorer(
                self.measure.splits(block, features, self.names, charges[members])
            )
        return scores

    def _score_multiway(
        self, counts: Counts, segments: Ints, charges: Floats, found: Finalists
    ) -> None:
        if not len(segments):
            return
        found.choices[segments] = kernels.MULTIWAY
        tests = self.divide(counts, segments, found.choices)
        large = self.measure.sizes(tests.totals) >= self.least_of_two
        valid = np.add.reduceat(large, tests.first_child[:-1]) >= 2
        if not valid.all():
            segments = segments[valid]
            tests = self.divide(counts, segments, found.choices)
        found.scores[segments] = self.score_tests(tests, charges[segments], self.scorer)

    def _score_two_way(
        self, counts: Counts, segments: Ints, nodes: Nodes, charges: Floats, found: Finalists
    ) -> None:
        if not len(segments):
            return
        measure = self.measure
        sizes = counts.stops[segments] - counts.starts[segments]
        width = len(measure.factors)
        most_orderings = max(2, min(measure.sized, kernels.MOST_ORDERINGS))
        longest = max(int(sizes.max()), width)
        wanted = min(int(sizes.sum()) * most_orderings, max(_BLOCK_NUMBERS // (2 * width), 256))
        room = max(wanted, 2 * longest)
        if most_orderings > 2:
            categories = int(sizes.max(initial=0, where=~self.ordered[counts.features[segments]]))
            room = max(
                room, min(categories * most_orderings, kernels.MOST_ORDERING_NUMBERS // width)
            )
        block = np.empty((2, width, room))
        features: NDArray[np.int32] = np.empty(room, np.int32)
        choices, stops = np.empty(room, np.int64), np.zeros(room + 1, np.int64)
        work, keys = np.empty((4, longest), np.int64), np.empty(longest)
        while len(segments):
            done = kernels.offer_two_way(
                segments[:room], *counts[:-1], self.ordered, *nodes, self.least_of_two,
                measure.sized, measure.factors, block, features, choices, stops[1:], work, keys,
            )  # fmt: skip
            offered, segments = segments[:done], segments[done:]
            if n := stops[done]:
                charge = charges[offered].repeat(stops[1 : done + 1] - stops[:done])
                splits = measure.splits(block[:, :, :n], features[:n], self.names, charge)
                kernels.pick_best(offered, stops[1:], self.scorer(splits), choices, *found)
