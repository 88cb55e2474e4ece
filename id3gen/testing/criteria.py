"""Checks that a criterion keeps the promises that the learner relies on."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ..criterion import Criterion, Splits
from ..errors import Id3genError
from ..information import Floats
from ..registry import PluginFiles, registry_for
from ..scorer import CriterionChoice, Scorer, scorer_for
from ..tree import Task, Value

__tracebackhide__ = True
_CANDIDATES = 24
_CLASSES = (("no", "yes"), ("high", "low", "middle"), (0, 1, 2, 3, 4))


def check_criterion(
    criterion: CriterionChoice,
    *,
    plugins: PluginFiles = (),
    task: Task | None = None,
    features: Sequence[str] = ("age", "colour", "height"),
    classes: Sequence[Value] | None = None,
) -> None:
    """Raise AssertionError, saying what is wrong, unless the criterion is fit to learn with.

    `criterion` is anything that `learn` takes. Give `task` for a bare regression function, and
    `features` or `classes` for a criterion that only works with certain ones.
    """
    registry = registry_for(plugins)
    if isinstance(criterion, str):
        task = task or registry.criterion(criterion.partition(":")[0].strip()).task
    elif isinstance(criterion, Criterion):
        task = task or criterion.task
    scorer = scorer_for(criterion, task or "classification", registry)
    class_sets = [()] if task == "regression" else [tuple(classes)] if classes else _CLASSES
    try:
        scored = [
            _check_batch(scorer, splits)
            for labels in class_sets
            for splits in _batches(tuple(features), labels)
        ]
        if not any(np.isfinite(scores).any() for scores in scored):
            raise scorer.fault("It vetoed every candidate, so no tree could grow.")
    except Id3genError as error:
        raise AssertionError(str(error)) from error.__cause__


def _batches(features: tuple[str, ...], classes: tuple[Value, ...]) -> Iterator[Splits]:
    """Yield ordinary and awkward candidates, as whole rows and as weights."""
    random = np.random.default_rng(0)
    for branches, scale in ((2, 1), (2, 0.37), (3, 1), (7, 100_000)):
        shape = _CANDIDATES, branches, len(classes) or 1
        counts: Floats = np.multiply(random.integers(1, 60, shape), scale, dtype=np.float64)
        counts[0, 0] = 0  # An empty branch.
        counts[1, 1:] = 0  # Every row in one branch.
        counts[2] = counts[2, 0]  # Branches that tell nothing.
        counts[3] = np.eye(*counts.shape[1:]) * scale  # Pure branches of one row.
        if len(classes) > 1:
            counts[4, 0, 1:] = 0  # One pure branch.
            counts[5, :, 0] = 0  # A class that the node lacks.
        sums = None if classes else counts[:, :, 0] * random.normal(0, 3, counts.shape[:2])
        feature_index = (np.arange(_CANDIDATES) % len(features)).astype(np.int32)
        totals, charge = counts.sum(axis=(0, 1)), random.uniform(0, 4, _CANDIDATES)
        yield Splits(counts, feature_index, features, classes, totals, sums, charge)


def _check_batch(scorer: Scorer, splits: Splits) -> Floats:
    def expect(other: Floats, change: str) -> None:
        if len(differ := np.flatnonzero(~np.isclose(other, scores, rtol=1e-7, atol=noise))):
            first = differ[0]
            raise scorer.fault(
                f"The score of the counts {splits.counts[first].tolist()} went from "
                f"{scores[first]:.9g} to {other[first]:.9g} {change}."
            )

    scores = _score(scorer, splits)
    noise = 1e-9 * np.abs(scores[np.isfinite(scores)]).max(initial=0)
    expect(_score(scorer, splits), "on a second call. Keep no state, and use no randomness")

    every = np.arange(_CANDIDATES)
    remedy = "Score each candidate from its own counts alone"
    alone = [_score(scorer, _candidates(splits, every[[each]])) for each in every]
    expect(np.concatenate(alone), f"in a batch of its own. {remedy}")
    backwards = _score(scorer, _candidates(splits, every[::-1]))[::-1]
    expect(backwards, f"when the batch was reversed. {remedy}")

    branches = np.arange(splits.counts.shape[1])
    for order in (branches[::-1], np.roll(branches, 1)):
        reordered = _score(scorer, _branches(splits, order))
        expect(reordered, "when the branches were reordered. Treat all branches alike")
    padded = _score(scorer, _branches(splits, np.append(branches, -1)))
    expect(padded, "when an empty branch was added. Give empty branches no say")
    return scores


def _candidates(splits: Splits, chosen: NDArray[np.intp]) -> Splits:
    sums = None if splits.sums is None else splits.sums[chosen]
    index, charge = splits.feature_index[chosen], np.take(splits.charge, chosen)
    counts = splits.counts[chosen]
    return replace(splits, counts=counts, feature_index=index, sums=sums, charge=charge)


def _branches(splits: Splits, order: NDArray[np.intp]) -> Splits:
    """Rearrange the branches. Position -1 stands for a new, empty one."""

    def arrange(array: Floats) -> Floats:
        return np.concatenate([array, np.zeros_like(array[:, :1])], axis=1)[:, order]

    sums = None if splits.sums is None else arrange(splits.sums)
    return replace(splits, counts=arrange(splits.counts), sums=sums)


def _score(scorer: Scorer, splits: Splits) -> Floats:
    """Score read-only copies, laid out in memory as the learner's are, and see them unchanged."""
    arrays = {name: a for name, a in vars(splits).items() if isinstance(a, np.ndarray)}
    copies = {name: array.copy(order="F") for name, array in arrays.items()}
    for copy in copies.values():
        copy.setflags(write=False)
    scores = scorer(replace(splits, **copies))  # type: ignore[arg-type]
    for name, array in arrays.items():
        if not np.array_equal(copies[name], array):
            raise scorer.fault(f"It changed splits.{name}. Work on a copy.")
    return scores
