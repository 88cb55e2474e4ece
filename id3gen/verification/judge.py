"""Compares an engine's replies with the tree's."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, islice

from ..compiler import Reply, Row, Run, Trial
from ..outline import OUTPUTS
from ..tree import Tree
from .reference import Route, leaf_replies, routes_of
from .verdict import Disagreement, Verdict

_DISAGREEMENTS_KEPT = 5
_BATCH = 50_000


def judge(trial: Trial, run: Run, n_own: int, routes: Iterable[Route]) -> Verdict:
    """Give the verdict on a run, in which the first `n_own` rows were the user's.

    `routes` has one item for each of the trial's rows.
    """
    tree, problems = trial.tree, list(run.problems)
    tally, data_rows, data_rows_skipped = _Tally(tree, run.replies), 0, 0
    if len(run.replies) == len(trial.rows):
        cases = zip(trial.rows, run.replies, routes, strict=True)
        data_rows = tally.add(islice(cases, n_own), "data row {:,}")
        data_rows_skipped = tally.skipped
        tally.add(cases, "probe row")
    elif not problems:
        problems.append(f"The engine answered {len(run.replies):,} of {len(trial.rows):,} rows.")
    table_rows = tally.add(_routed(tree, run.fetched), "table row")
    if not tally.run and not problems:
        problems.append("The engine ran none of the rows.")
    return Verdict(
        trial.path,
        run.engine,
        outputs=tuple(compress(OUTPUTS, tally.outputs)),
        rows_run=tally.run,
        data_rows=data_rows,
        table_rows=table_rows,
        rows_skipped=tally.skipped,
        data_rows_skipped=data_rows_skipped,
        leaves_reached=sum(not tree.nodes[leaf].fallback for leaf in tally.reached),
        leaves=tree.n_leaves,
        n_disagreements=tally.wrong,
        disagreements=tuple(tally.first),
        problems=tuple(problems),
        remarks=tuple(run.remarks),
    )


def _routed(tree: Tree, fetched: Iterable[tuple[Row, Reply]]) -> Iterator[tuple[Row, Reply, Route]]:
    stream = iter(fetched)
    while batch := list(islice(stream, _BATCH)):
        rows, replies = zip(*batch, strict=True)
        yield from zip(rows, replies, routes_of(tree, rows), strict=True)


class _Tally:
    """Compares replies one by one, keeping only counts and the first disagreements."""

    def __init__(self, tree: Tree, replies: Sequence[Reply | None]) -> None:
        # An output that the code gives for one row is due for all. So is refusing the unseen.
        given = [reply for reply in replies if reply]
        probability = any(reply.probabilities is not None for reply in given)
        rule = any(reply.rule is not None for reply in given)
        label = any(reply.label is not None for reply in given) or not (probability or rule)
        self.outputs = label, probability, rule
        self._refuses = any(reply.refused for reply in given)
        self._right = {
            leaf: Reply(
                right.label if label else None,
                right.probabilities if probability else None,
                right.rule if rule else None,
            )
            for leaf, right in leaf_replies(tree).items()
        }
        self.run = self.skipped = self.wrong = 0
        self.reached: set[int] = set()
        self.first: list[Disagreement] = []

    def add(self, cases: Iterable[tuple[Row, Reply | None, Route]], origin: str) -> int:
        """Compare more replies, and say how many of their rows ran."""
        before = self.run
        for number, (row, reply, (leaf, novel)) in enumerate(cases, start=1):
            if reply is None:
                self.skipped += 1
                continue
            self.run += 1
            self.reached.add(leaf)
            expected = Reply(refused=True) if novel and self._refuses else self._right[leaf]
            if not _agree(expected, reply):
                self.wrong += 1
                if len(self.first) < _DISAGREEMENTS_KEPT:
                    self.first.append(Disagreement(row, expected, reply, origin.format(number)))
        return self.run - before


def _agree(expected: Reply, actual: Reply) -> bool:
    if expected.refused:
        return actual.refused
    # Python takes True for 1. JSON has one number type, so 1 may stand for 1.0.
    same_kind = isinstance(expected.label, bool) == isinstance(actual.label, bool)
    return same_kind and expected == actual
