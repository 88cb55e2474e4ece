"""Seeded random trees and tables, through every target that runs and every engine.

ID3GEN_ANSWERS sets how many answers each must give. docs/sql.md records a long run.
"""

import os
from itertools import count
from pathlib import Path
from random import Random

import pytest
from scoring import sql_for, tree_replies

from id3gen import Id3genError
from id3gen.compiler import compile_tree
from id3gen.registry import registry_for
from id3gen.testing.trees import random_tree
from id3gen.verification import probe_rows, verify

ANSWERS = int(os.environ.get("ID3GEN_ANSWERS", "2500"))
ROWS_PER_TREE = max(500, ANSWERS // 100)
TARGETS = {n: t for n, t in registry_for().targets().items() if t.runner and n != "sql"}


def random_cases(first_seed):
    """Yield trees, each with rows that mix the values on and around its tests at random."""
    for seed in count(first_seed):
        tree, random = random_tree(seed, leaves=(12, 60)[seed % 2]), Random(seed)
        probes, names = probe_rows(tree), [feature.name for feature in tree.tested_features()]
        rows = [{n: random.choice(probes)[n] for n in names} for _ in range(ROWS_PER_TREE)]
        yield seed, tree, rows


def test_sql(engine, report_answers):
    """The rows go into a real table through the driver, and the SQL runs as it was compiled."""
    answers = 0
    for seed, tree, rows in random_cases(sum(engine.name.encode()) * 10_000):
        features = tree.tested_features()
        rows = [row for row in rows if engine.can_hold(features, row)]
        table, replies = engine.load(features, rows), tree_replies(tree, rows)
        if seed % 3:
            query = f"SELECT id, {sql_for(engine, tree)} FROM {table}"
            wanted = [(reply.label,) for reply in replies]
        else:
            output = "label,probability,rule" if tree.classes else "label,rule"
            query = sql_for(engine, tree, table=table, output=output)
            wanted = [(reply.label, *(reply.probabilities or ()), reply.rule) for reply in replies]
        given = {row[0]: row[-len(wanted[0]) :] for row in engine.rows(query)}
        wrong = [
            (rows[n], given.get(n), want) for n, want in enumerate(wanted) if given.get(n) != want
        ]
        assert not wrong, f"seed {seed}"
        engine.execute(f"DROP TABLE {table}")
        if (answers := answers + len(rows)) >= ANSWERS:
            break
    report_answers(engine.connection.engine, answers)


@pytest.mark.parametrize("name", TARGETS)
def test_other_targets(name, tmp_path, monkeypatch, report_answers):
    monkeypatch.setenv("NODE_PATH", str(Path(__file__).parents[2] / "node_modules"))
    answers, path = 0, tmp_path / f"rules{TARGETS[name].extension}"
    for seed, tree, rows in random_cases(0):
        try:
            path.write_bytes(compile_tree(tree, name).encode())
        except Id3genError:
            # JsonLogic, for one, has no dates.
            assert seed < 20 or answers, "The target refuses every tree."
            continue
        (verdict,) = verify(tree, path, data=rows if rows[0] else None, to=name)
        if verdict.not_run:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(verdict.not_run)
        assert verdict.passed, f"seed {seed}: {verdict.report()}"
        if (answers := answers + verdict.rows_run) >= ANSWERS:
            break
    report_answers(f"{name} in {verdict.engine}", answers)


@pytest.fixture
def report_answers(capsys):
    def report(where, answers):
        if "ID3GEN_ANSWERS" in os.environ:
            with capsys.disabled():
                print(f"\n{where}: {answers:,} answers, 0 disagreements")

    return report
