"""Generated code, beside that of m2cgen, orbital and c50py, and the time to make and check it."""

import sqlite3
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import pandas as pd
import peers
import tables
from timing import best_times, compared, heading, row, seconds

import id3gen


def python() -> None:
    import m2cgen

    heading("Generated Python, 4,454 records", "m2cgen gets", "id3gen", "m2cgen", "Lead")
    x, y = _credit()
    records = x.to_dict("records")
    for depth in (6, 12):
        ours = _defined(_ours(x, y, depth).compile("python"), "predict")
        pipeline = peers.one_hot_pipeline(x, max_depth=depth).fit(x, y)
        score = _defined(m2cgen.export_to_python(pipeline[-1]), "score")
        encode = _encoder(x, pipeline)
        labels = list(pipeline.classes_)

        def label(encoded: list[float], score: Callable = score, labels: list = labels) -> str:
            shares = score(encoded)
            return labels[shares.index(max(shares))]

        encoded = list(map(encode, records))
        pairs = (ours, records), (encode, records), (label, encoded), (score, encoded)
        own, encoding, labelling, scoring = best_times((partial(_each, *p) for p in pairs), 300)
        compared(f"raw records, depth {depth}", own, encoding + labelling)
        compared(f"encoded lists, depth {depth}", own, labelling)
        compared(f"the same, no label picked, depth {depth}", own, scoring)


def sql() -> None:
    import c50py
    import orbital
    from orbital import types

    heading("Generated SQL, 1M rows, depth 6", "Engine", "id3gen", "orbital", "c50py", "Lead")
    x, y = _credit()
    text = list(x.select_dtypes(exclude="number"))
    x = x.astype({name: float for name in x if name not in text})
    ours = _ours(x, y, 6)
    kinds = {n: types.StringColumnType() if n in text else types.DoubleColumnType() for n in x}
    pipeline = orbital.parse_pipeline(peers.one_hot_pipeline(x, max_depth=6).fit(x, y), kinds)
    c50 = c50py.C5Classifier(max_depth=6, pruning=False).fit(x, y)
    for dialect, run in _engines(x.sample(1_000_000, replace=True, random_state=0)):
        queries = [
            (ours.compile("sql", dialect=dialect, form="select", table="loans"), "prediction"),
            (orbital.export_sql("loans", pipeline, dialect=dialect), "output_label"),
            (c50.to_sql("loans"), "prediction"),
        ]
        times = best_times(
            partial(run, f"SELECT max({name}) FROM ({query.rstrip().rstrip(';')}\n) q")
            for query, name in queries
        )
        row(dialect, *map(seconds, times), f"{min(times[1:]) / times[0]:.2f}x")


def compiling() -> None:
    heading("Compile and verify Python, SQL and JSON", "Leaves", "Compile", "Verify")
    table = tables.synthetic(200_000)
    models = [
        id3gen.learn(table, "y", prune=False, max_leaves=n, max_depth=24) for n in (500, 5000)
    ]
    with tempfile.TemporaryDirectory() as folder:
        works = []
        for model in models:
            files = {to: Path(folder, f"{model.n_leaves}.{end}") for to, end in _TARGETS.items()}
            works += partial(_write, model, files), partial(_verify, model, files)
        times = best_times(works, 5)
    for model, *pair in zip(models, times[::2], times[1::2], strict=True):
        row(f"{model.n_leaves:,}", *map(seconds, pair))


_TARGETS = {"python": "py", "sql": "sql", "json": "json"}


def _write(model: id3gen.Model, files: dict[str, Path]) -> None:
    for to, path in files.items():
        path.write_text(model.compile(to), encoding="utf-8")


def _verify(model: id3gen.Model, files: dict[str, Path]) -> None:
    assert all(verdict.passed for verdict in model.verify(list(files.values())))


def _credit() -> tuple[pd.DataFrame, pd.Series]:
    """With the gaps filled, since the peers' code gives other answers on them."""
    table = pd.read_csv(tables.CREDIT).ffill().rename(columns=str.lower)
    return table.drop(columns="status"), table["status"]


def _ours(x: pd.DataFrame, y: pd.Series, depth: int) -> id3gen.Model:
    return id3gen.learn(x.assign(y=y), "y", max_depth=depth, prune=False)


def _defined(code: str, name: str) -> Callable:
    names: dict[str, Callable] = {}
    exec(code, names)
    return names[name]


def _encoder(x: pd.DataFrame, pipeline) -> Callable:
    """Write the one-hot step out in full, which is as fast as plain Python can do it."""
    _, encoder, text = pipeline[0].transformers_[0]
    pairs = zip(text, encoder.categories_, strict=True)
    cells = [f"row[{name!r}] == {value!r}" for name, values in pairs for value in values]
    cells += [f"row[{name!r}]" for name in x if name not in text]
    return _defined(f"def encode(row): return [{', '.join(cells)}]", "encode")


def _each(function: Callable, rows: list) -> list:
    return list(map(function, rows))


def _engines(rows: pd.DataFrame) -> Iterator[tuple[str, Callable[[str], object]]]:
    import duckdb

    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    import servers

    with duckdb.connect() as duck:
        duck.from_df(rows).create("loans")
        yield "duckdb", lambda query: duck.execute(query).fetchall()
    with closing(sqlite3.connect(":memory:")) as lite:
        rows.to_sql("loans", lite, index=False)
        yield "sqlite", lambda query: lite.execute(query).fetchall()
    with servers.postgres() as (_, postgres):
        kinds = (f"{name} {'float8' if rows[name].dtype == float else 'text'}" for name in rows)
        postgres.execute(f"CREATE TABLE loans ({', '.join(kinds)})")
        with postgres.cursor().copy("COPY loans FROM STDIN (FORMAT csv)") as copy:
            copy.write(rows.to_csv(index=False, header=False))
        postgres.execute("VACUUM ANALYZE loans")
        yield "postgres", lambda query: postgres.execute(query).fetchall()
