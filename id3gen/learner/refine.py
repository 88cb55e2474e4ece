"""Makes thresholds exact: where bins hold several values, counts those near the best cut."""

import numpy as np

from . import split_kernels as kernels
from .native import offsets
from .search import Finalists
from .source import Counts, Flags, Floats, Growth, Ints, Windows

# Besides each node's best coarse feature, this many rivals are refined if they are this close.
_RIVALS = 2
_RIVAL_MARGIN = 0.02


def refine(
    growth: Growth, counts: Counts, found: Finalists, coarse: Flags, standing: Floats
) -> tuple[Ints, Counts]:
    """Pick the segments that may still win, and give them again with finer entries."""
    standing = standing.reshape(-1, len(coarse))
    scores = np.where(coarse, standing, -np.inf)
    nodes = np.arange(len(scores))
    wanted = np.zeros(scores.shape, np.bool_)
    best = scores.max(axis=1)
    for _ in range(1 + _RIVALS):
        rival = scores.argmax(axis=1)
        wanted[nodes, rival] |= scores[nodes, rival] >= best - abs(best) * _RIVAL_MARGIN
        scores[nodes, rival] = -np.inf
    present = counts.stops - counts.starts - np.isnan(counts.low[counts.bins[counts.stops - 1]])
    # With no cut between bins to start from, all of a node's values are looked at.
    uncut = (present == 1) | np.isneginf(found.scores)
    (zoomed,) = ((wanted | uncut.reshape(wanted.shape)) & coarse).ravel().nonzero()

    choices, starts, present = found.choices[zoomed], counts.starts[zoomed], present[zoomed]
    cuts = (choices & kernels.CUT_MASK) - (choices >> kernels.ORDERING_SHIFT)
    firsts = starts + np.where(uncut[zoomed], 0, cuts - 1)
    stops = starts + np.where(uncut[zoomed], present, np.minimum(cuts + 1, present))
    first_bins, last_bins = counts.bins[firsts], counts.bins[np.maximum(stops - 1, firsts)]
    wide = np.cumsum(counts.low < counts.high)
    useful = wide[last_bins] - wide[first_bins] + (counts.low < counts.high)[first_bins] > 0
    zoomed, firsts, stops = zoomed[useful], firsts[useful], stops[useful]

    segments = np.union1d(zoomed, nodes * len(coarse) + standing.argmax(axis=1))
    if not len(zoomed):
        return segments, _rows_of(counts, segments)
    bins = first_bins[useful].astype(np.int64), last_bins[useful].astype(np.int64)
    values = growth.values(Windows(counts.nodes[zoomed], counts.features[zoomed], *bins))
    window_of = np.full(len(segments), -1)
    window_of[segments.searchsorted(zoomed)] = np.arange(len(zoomed))
    sizes = (counts.stops - counts.starts)[segments]
    sizes[window_of >= 0] = values.stops - values.starts + 3
    room = int(sizes.sum())
    ends = offsets(sizes)
    stats, (low, high) = np.zeros((room, counts.stats.shape[1]), np.int64), np.empty((2, room))
    kernels.splice(
        segments, window_of, firsts, stops, *counts[2:], *values, ends[1:], stats, low, high
    )
    entries = np.arange(room, dtype=np.int32)
    finer = _rows_of(counts, segments)._replace(starts=ends[:-1], stops=ends[1:])
    return segments, finer._replace(bins=entries, stats=stats, low=low, high=high)


def _rows_of(counts: Counts, segments: Ints) -> Counts:
    return counts._replace(
        nodes=counts.nodes[segments],
        features=counts.features[segments],
        starts=counts.starts[segments],
        stops=counts.stops[segments],
    )
