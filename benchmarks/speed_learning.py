"""Learning and predicting in one process, beside the peers."""

import re
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import pandas as pd
import peers
import tables
from timing import best_times, compared, heading, race, row, seconds

import id3gen

_MAIN_TABLES = list(tables.LARGE)[:3]


def fit() -> None:
    ours = {
        "id3gen": partial(peers.ours, prune=True),
        "unpruned": peers.ours,
        # Squared error on a label of 0 or 1, which the peers minimise, is Gini impurity.
        "unpruned, Gini": partial(peers.ours, criterion="gini"),
    }
    boosters = {"LightGBM": peers.lightgbm, "XGBoost": peers.xgboost}
    learners = {**ours, **boosters, "scikit-learn": peers.scikit_learn}
    heading("Fit", "Table", "Depth", *learners, "Lead")
    leads = []
    for name, make in tables.LARGE.items():
        table = make()
        train, test = table[: len(table) * 4 // 5].copy(), table[len(table) * 4 // 5 :]
        del table
        depths = (6, 12) if name in _MAIN_TABLES else (8,)
        for depth in depths + (None,) * (name in ("1M x 20 mixed", "100k x 20 mixed")):
            left_out = {"unpruned, Gini"} if train["y"].dtype.kind == "f" else set()
            left_out |= set() if depth and name in _MAIN_TABLES else {"scikit-learn"}
            times, cells = {}, dict.fromkeys(learners, "")
            works = {n: partial(f, train, depth) for n, f in learners.items() if n not in left_out}
            for who, (time, predict) in zip(works, race(works.values(), 7), strict=True):
                times[who] = time
                cells[who] = f"{seconds(time)}, {_score(predict(test), test['y'].to_numpy())}"
            leads.append(min(map(times.get, boosters)) / max(times.get(who, 0) for who in ours))
            row(name, depth or "any", *cells.values(), f"{leads[-1]:.1f}x")
    print(f"\nThe geometric mean of the leads is {geometric_mean(leads):.1f}x.")


def memory() -> None:
    heading("Peak memory of the whole process, depth 12", "Table", "id3gen", "LightGBM")
    for name in _MAIN_TABLES:
        with tempfile.NamedTemporaryFile() as file:
            table = tables.LARGE[name]()
            table[: len(table) * 4 // 5].to_pickle(file.name)
            commands = ([sys.executable, __file__, file.name, who] for who in ("ours", "lightgbm"))
            row(name, *(subprocess.check_output(each, text=True).strip() for each in commands))


def small() -> None:
    heading("Fit with defaults, warm", "Table", "id3gen", "scikit-learn, one-hot", "Lead")
    credit = pd.read_csv(tables.CREDIT).rename(columns={"Status": "y"})
    cases = {f"credit, {rows:,} rows": credit[:rows] for rows in (500, 1000, len(credit))}
    cases |= {f"mixed, {rows:,} rows": tables.synthetic(rows, text=True) for rows in (500, 5000)}
    for name, table in cases.items():
        x = table.drop(columns="y")
        theirs = partial(peers.one_hot_pipeline(x).fit, x, table["y"])
        compared(name, *best_times([partial(id3gen.learn, table, "y"), theirs], 100))


def criterion() -> None:
    def own_gain(splits: id3gen.Splits) -> np.ndarray:
        def bits(counts: np.ndarray) -> np.ndarray:
            shares = counts / counts.sum(axis=-1, keepdims=True).clip(min=1e-12)
            return -(counts * np.log2(shares.clip(min=1e-12))).sum(axis=-1)

        node = splits.counts.sum(axis=1)
        return (bits(node) - bits(splits.counts).sum(axis=1)) / node.sum(axis=1)

    heading("A custom criterion on 1M x 20 mixed", "Depth", "Built in", "Custom", "Cost")
    table = tables.synthetic(1_000_000)
    for depth in (6, 12):
        choices = "information_gain", own_gain
        times = best_times(partial(peers.ours, table, depth, criterion=c) for c in choices)
        compared(str(depth), *times)


def predict() -> None:
    heading("Predict 1M rows, depth 12", "Table", "id3gen", "scikit-learn, one-hot", "Lead")
    for name, text in (("mixed", False), ("text columns", True)):
        table = tables.synthetic(1_000_000, text=text)
        x, train = table.drop(columns="y"), table[:100_000]
        pipeline = peers.one_hot_pipeline(x, max_depth=12, min_samples_leaf=peers.LEAF_ROWS)
        models = peers.ours(train, 12), pipeline.fit(x[:100_000], train["y"]).predict
        compared(name, *best_times(partial(model, x) for model in models))


def _score(predicted: np.ndarray, actual: np.ndarray) -> str:
    if actual.dtype.kind == "f":
        return f"R² {1 - ((predicted - actual) ** 2).mean() / actual.var():.3f}"
    return f"{(predicted == actual).mean():.1%}"


if __name__ == "__main__":
    getattr(peers, sys.argv[2])(pd.read_pickle(sys.argv[1]), 12)
    peak = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    print(f"{int(peak[1]) // 1024} MiB")
