"""Writes the CASE expressions that send a row to its node, or to its place among sorted values."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from math import ceil, inf
from typing import NamedTuple

from ..routing import threshold_number
from ..tree import CategoryTest, ThresholdTest, Tree
from .queries import NULL, Engine
from .variables import Variable

_ARMS_PER_SEARCH = 4


class Fork(NamedTuple):
    """A node's test. Its children have higher numbers than it has."""

    children: Sequence[int]
    #: Writes what is true of exactly the rows that take any of some branches, but not of all.
    condition: Callable[[Collection[int]], str]


class _Case(NamedTuple):
    #: Last arm first.
    arms: list[str]
    otherwise: str
    nesting: int

    def text(self) -> str:
        if not self.arms:
            return self.otherwise
        ending = "" if self.otherwise == NULL else f" ELSE {self.otherwise}"
        return f"CASE {' '.join(reversed(self.arms))}{ending} END"


def route(forks: Mapping[int, Fork], results: Mapping[int, object]) -> str:
    """Give `results[node]` for the rows that come to such a node from node 0, and else NULL.

    The deepest child's arms continue its parent's CASE. So nesting grows with the logarithm of
    the number of results, whatever the tree's depth, and a row meets only the tests on its path.
    """
    cases = {node: _Case([], str(result), 0) for node, result in results.items()}
    for node in sorted(forks.keys() - results.keys(), reverse=True):
        children, condition = forks[node]
        live = {branch: cases.pop(child) for branch, child in enumerate(children) if child in cases}
        if not live:
            continue
        dead = set(range(len(children))).difference(live)
        deepest = max(live, key=lambda branch: live[branch].nesting)
        if dead and not live[deepest].arms:
            arms, otherwise, nesting = _Case([], NULL, 0)
        else:
            arms, otherwise, nesting = live.pop(deepest)
            if dead:
                arms.append(f"WHEN {condition(dead)} THEN NULL")
        arms += (f"WHEN {condition([b])} THEN {case.text()}" for b, case in live.items())
        nesting = max([nesting, 1, *(case.nesting + 1 for case in live.values())])
        cases[node] = _Case(arms, otherwise, nesting)
    return cases[0].text()


def threshold_fork(
    engine: Engine, variable: Variable, children: Sequence[int], threshold: float, missing: int
) -> Fork:
    """An infinite threshold tests for gaps alone."""
    x = variable.field.sql

    def condition(branches: Collection[int]) -> str:
        (branch,) = branches
        if threshold == inf:
            return f"{x} IS {'' if branch else 'NOT '}NULL"
        test = f"{x} {'>' if branch else '<='} {engine.literal(threshold)}"
        return f"({test} OR {x} IS NULL)" if branch == missing else test

    return Fork(children, condition)


def category_fork(
    engine: Engine,
    variable: Variable,
    children: Sequence[int],
    branch_of: Mapping[int, int],
    missing: int,
) -> Fork:
    """`branch_of` has the branch of each code that can come to the node."""
    x = variable.field.sql
    keys: list[list[float | str]] = [[] for _ in children]
    for key, code in zip(variable.keys, variable.codes, strict=True):
        if code in branch_of:
            keys[branch_of[code]].append(key)
    n_keys = sum(map(len, keys))

    def condition(branches: Collection[int]) -> str:
        inside = [key for branch in branches for key in keys[branch]]
        tests = [engine.among(x, inside)] if inside else []
        if 2 * len(inside) > n_keys + 1:
            outside = [key for b, each in enumerate(keys) if b not in branches for key in each]
            tests = [f"NOT {engine.among(x, outside)}" if outside else f"{x} IS NOT NULL"]
        tests += [f"{x} IS NULL"] * (missing in branches)
        return f"({' OR '.join(tests) or '1 = 0'})"

    return Fork(children, condition)


def tree_forks(engine: Engine, tree: Tree, variables: Sequence[Variable]) -> dict[int, Fork]:
    """Give a finished tree's tests, by position in `tree.nodes`."""
    by_name = {variable.feature.name: variable for variable in variables}
    forks = {}
    for position, node in enumerate(tree.nodes):
        if (test := node.test) is None:
            continue
        variable = by_name[test.feature]
        cut = partial(threshold_fork, engine, variable, node.children)
        if isinstance(test, CategoryTest):
            taken = {value: branch for branch, group in enumerate(test.groups) for value in group}
            categories = enumerate(variable.feature.categories)
            branch_of = {code: taken.get(value, test.unseen) for code, value in categories}
            fork = category_fork(engine, variable, node.children, branch_of, test.missing)
        elif isinstance(test, ThresholdTest):
            fork = cut(threshold_number(variable.feature, test.threshold), test.missing)
        else:
            fork = cut(inf, 1)
        forks[position] = fork
    return forks


def search(sql: str, tops: Sequence[str], results: Sequence[object]) -> str:
    """Give the result at the first of the ascending `tops` that a value does not exceed."""
    parts = [(top, str(result)) for top, result in zip(tops, results, strict=True)]
    while len(parts) > 1:
        size = ceil(len(parts) / ceil(len(parts) / _ARMS_PER_SEARCH))
        groups = (parts[start : start + size] for start in range(0, len(parts), size))
        parts = [(group[-1][0], _first_within(sql, group)) for group in groups]
    return parts[0][1]


def _first_within(sql: str, parts: list[tuple[str, str]]) -> str:
    *tested, (_, last) = parts
    arms = [f"WHEN {sql} <= {top} THEN {result}" for top, result in reversed(tested)]
    return _Case(arms, last, 1).text()
